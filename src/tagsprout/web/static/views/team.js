// Several annotators: how far they agree, and their disagreements to settle.

import { get } from "../api.js";
import { listCommands } from "../keys.js";
import { Button, classes, Empty, follow, html, Key, Line, number, percent, plural, Tags } from "../parts/ui.js";
import { click, revisit, save } from "../store.js";

const team = { pairs: [], disputes: [], total: 0, cursor: 0, seen: 0 };

// The cursor stays on its disagreement, however many come in above it.
async function open() {
  const found = await get("team");
  const key = (dispute) => JSON.stringify([dispute?.word, dispute?.token, dispute?.blind]);
  const kept = found.disputes.map(key).indexOf(key(team.disputes[team.cursor]));
  Object.assign(team, found);
  team.cursor = kept >= 0 ? kept : Math.max(0, Math.min(team.cursor, team.disputes.length - 1));
}

async function settle({ word, token, votes, blind }, vote) {
  const [, tags] = votes[vote];
  if (token === null) await save("settle", { word, tags });
  else await (blind ? save("check", { token, tag: tags[0], settles: true }) : save("answer/token", { token, tag: tags[0] }));
  await open();
}

const inspect = {
  keys: ["Enter"],
  label: "Look at its uses",
  run: () => team.disputes[team.cursor] && revisit(team.disputes[team.cursor]),
};

function commands() {
  const dispute = team.disputes[team.cursor];
  const sides = (dispute?.votes ?? []).map((_, at) => ({ keys: [`${at + 1}`], run: () => settle(dispute, at) }));
  return [inspect, ...sides, ...listCommands(team, team.disputes.length)];
}

const Pair = ({ pair }) => html`<p>
  <bdi>${pair.first}</bdi> and <bdi>${pair.second}</bdi> agree on <b>${percent(pair.agreement)}</b>
  ${` of ${plural(pair.items, pair.level.slice(0, -1))}: kappa `}<b>${pair.kappa.toFixed(2)}</b>
</p>`;

function View() {
  if (!team.pairs.length && !team.total) {
    return html`<${Empty} title="There are no answers to compare">
      <p>Merge a colleague's copy of the project, and your agreements and disagreements show here.
        Within one copy, a later answer replaces an earlier one, whoever gave it.</p>
    <//>`;
  }
  const row = (dispute, at) => html`<li class=${classes({ row: true, cursor: at === team.cursor })}
      ref=${at === team.cursor ? follow : null} onClick=${click(() => (team.cursor = at))}>
    <span class="count">${dispute.token === null ? `${number(dispute.count)}×` : dispute.blind ? "check" : "token"}</span>
    <${Line} line=${dispute.line} tag="" />
    ${dispute.votes.map(([who, tags], vote) => html`<button onClick=${click(() => settle(dispute, vote))}>
      <${Key} name=${`${vote + 1}`} /><bdi>${who}</bdi><${Tags} names=${tags} />
    </button>`)}
  </li>`;
  return html`
    <header class="heading">
      <h1>Disagreements</h1>
      <span class="muted">${number(team.total)} open. Until one is settled, the model learns from each side in part.</span>
    </header>
    <div class="pairs">${team.pairs.map((pair) => html`<${Pair} pair=${pair} />`)}</div>
    <ul class="list disputes" tabindex="0">${team.disputes.map(row)}</ul>
    <footer class="answer"><div class="actions">
      <${Button} command=${inspect} /><span class="muted">A number takes that annotator's side.</span>
    </div></footer>`;
}

export default { title: "Team", key: "d", commands, View, open, reload: open, refresh: open, seen: () => team.seen };
