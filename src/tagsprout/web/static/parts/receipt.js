// What was last saved, what else it changed, and the offer to change a word that corrections put in doubt.

import { get } from "../api.js";
import { app, click, save, show } from "../store.js";
import { Button, html, plural, Summary, Tag, Word } from "./ui.js";

const BEHIND = 100; // Entries of the log, after which an effect is old news.

// The tagger learns in the background. Until it has, the last thing that it learned is told.
function effect() {
  const { kind, position } = app.receipt?.answer ?? {};
  const { effects, trained } = app.status;
  if (kind !== "answer") return null;
  const own = effects.find(({ start, end }) => start < position && position <= end);
  if (own) return own.latest;
  if (position <= trained) return null;
  const earlier = effects.at(-1);
  if (!earlier || earlier.end < position - BEHIND) return "Counting what else it changed…";
  return earlier.earlier;
}

export function Receipt() {
  const { saving, receipt } = app;
  return html`<span class="receipts" role="status">
    <span class="receipt">
      ${saving ? "Saving…" : receipt && html`<b>${receipt.verb}</b>${receipt.text}${receipt.answer && html`<${Summary} answer=${receipt.answer} />`}`}
    </span>
    <span class="effect" title=${effect()}>${!saving && effect()}</span>
  </span>`;
}

// The server may know better once it has learned from the correction.
export async function followReceipt() {
  const answer = app.receipt?.answer;
  if (answer?.corrected) answer.better = (await get("better", { name: answer.corrected })).better;
}

const declined = new Set();
const nameOf = ({ word, tags, corrections }) => JSON.stringify([word, tags, corrections]);

// The blind check must show no tag of the model's.
const offered = () => app.view !== app.views.check
  && [app.view.better?.(), app.receipt?.answer?.better].find((one) => one && !declined.has(nameOf(one)));

async function change(better, tags) {
  await save("answer/words", { words: [[better.word, tags]] });
  await (app.view.better?.() === better ? show("words") : app.view.refresh?.());
}

export function betterCommands() {
  const better = offered();
  if (!better) return [];
  const { tags, both } = better;
  const replace = { keys: ["%"], label: `Make it ${tags.join(" ")}`, run: () => change(better, tags) };
  return both.length === tags.length ? [replace] : [replace, { keys: ["$"], label: "It has both", run: () => change(better, both) }];
}

export function BetterTag() {
  const better = offered();
  return better && html`<div class="better" role="status">
    <p>${plural(better.corrections, "use")} of <${Word} text=${better.word} /> ${better.corrections > 1 ? "were" : "was"} corrected
      to <${Tag} name=${better.tags[0]} />. Is that its main tag, and not <${Tag} name=${better.standing} guess />?</p>
    <div>${betterCommands().map((one) => html`<${Button} command=${one} />`)}
      <button onClick=${click(() => declined.add(nameOf(better)))}>Leave it</button></div>
  </div>`;
}
