// Every answer so far, to revise or take back, and those that no longer fit the texts.

import { get } from "../api.js";
import { listCommands } from "../keys.js";
import { Button, classes, Empty, follow, html, Line, number, Summary } from "../parts/ui.js";
import { click, revisit, undo } from "../store.js";

const list = { answers: [], total: 0, misfits: 0, start: 0, cursor: 0, only: "all" };
const PAGE = 100;

async function load(change) {
  const { start, only } = { ...list, ...change };
  Object.assign(list, change, await get("answers", { start, limit: PAGE, only }));
  list.cursor = Math.max(0, Math.min(list.cursor, list.answers.length - 1));
}

const current = () => list.answers[list.cursor];
const turn = (step) => () => {
  const start = list.start + step * PAGE;
  return start >= 0 && start < list.total && load({ start, cursor: 0 });
};

// A blind check is revised by taking it back, which makes it the next to be asked.
async function revise(answer) {
  if (!answer?.findable) return;
  if (answer.kind === "check") await undo(answer.id);
  await revisit(answer);
}

async function remove() {
  if (!current() || current().kind === "retag") return;
  if (current().shared) throw new Error("This is one part of a larger answer. Revise that, or take it back, under All.");
  await undo(current().id);
  await load({});
}

const filter = (only, key, label) => ({ keys: [key], label, only, run: () => load({ only, start: 0, cursor: 0 }) });
const filters = () => [filter("all", "1", "All"), filter("misfits", "2", `No longer fit (${number(list.misfits)})`)];
const actions = [
  { keys: ["Enter"], label: "Revise", run: () => revise(current()) },
  { keys: ["Delete", "Backspace"], label: "Take back", run: remove },
  { keys: ["ArrowLeft"], label: "Newer", run: turn(-1) },
  { keys: ["ArrowRight"], label: "Older", run: turn(1) },
];

const when = (time) => new Date(1000 * time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function View() {
  const row = (answer, at) => html`<li class=${classes({ row: true, cursor: at === list.cursor })}
      ref=${at === list.cursor ? follow : null} onClick=${click(() => (list.cursor = at))}
      onDblClick=${click(() => revise(answer))}>
    <${Summary} answer=${answer} />
    ${answer.line ? html`<${Line} line=${answer.line} tag=${answer.tags[0]} />` : html`<span class="gap" />`}
    <span class="muted note">${answer.reason ?? html`<bdi>${answer.annotator}</bdi> ${when(answer.time)}`}</span>
  </li>`;
  return html`
    <header class="heading">
      <h1>Answers</h1>
      ${list.total > PAGE && html`<span class="muted">
        ${number(list.start + 1)} to ${number(list.start + list.answers.length)} of ${number(list.total)}</span>`}
      <span class="segments">${filters().map((one) => html`<${Button} command=${one} active=${one.only === list.only} />`)}</span>
    </header>
    ${list.total ? html`<ul class="list answers">${list.answers.map(row)}</ul>` : html`<${Empty} title="None so far" />`}
    <footer class="answer"><div class="actions">${actions.map((one) => html`<${Button} command=${one} />`)}</div></footer>`;
}

export default {
  title: "Answers",
  key: "a",
  View,
  commands: () => [...actions, ...filters(), ...listCommands(list, list.answers.length)],
  open: (only = "all") => load({ only, start: 0, cursor: 0 }),
};
