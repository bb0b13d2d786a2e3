// The main view: all the uses of one word, and the suggestions for it.

import { Kwic } from "../parts/kwic.js";
import { TagEntry } from "../parts/picker.js";
import { Button, classes, Empty, html, Key, percent, plural, Tag, Tags, Word } from "../parts/ui.js";
import { app, click } from "../store.js";
import {
  commands, fold, hop, named, offered, openWord, ORDERS, picker, pickRow, sortCommand, suggestionCommand, targets,
} from "./hopping.js";

function Heading({ word }) {
  return html`<header class="heading">
    <h1><${Word} text=${word.name} /></h1>
    <span class="muted">${plural(word.count, "use")}</span>
    ${word.answer && html`<span class="muted">${word.answer.source} <${Tags} names=${word.answer.tags} /></span>`}
    ${word.votes.map(([who, tags]) => html`<span class="vote"><bdi>${who}</bdi> <${Tags} names=${tags} /></span>`)}
    <span class="segments" role="group" aria-label="Order of the lines">
      ${Object.keys(ORDERS).map((order) => html`<${Button} command=${sortCommand(order)} active=${order === hop.order} />`)}
    </span>
  </header>`;
}

function tagOf(line) {
  const { draft } = hop;
  if (!draft) return { name: line.tag, guess: line.source === "Model" };
  if (draft.exceptions.has(line.token)) return { name: draft.exceptions.get(line.token) };
  return line.fixed ? { name: line.tag } : { name: draft.tag, guess: true };
}

// Of the line under the cursor, or else of the first below it.
function Translation() {
  const row = Math.max(0, hop.cursor);
  const { translation } = hop.lines.get(hop.rows[row]) ?? hop.lines.get(hop.rows[row + 1]) ?? {};
  return html`<p class="translation" dir="auto">${translation && html`<q>${translation}</q>`}</p>`;
}

function Suggestion({ suggestion }) {
  const { key, tags, chances, why } = suggestion;
  const first = key === "1" && !hop.word.answer && !hop.draft && !picker.active;
  return html`<button class=${classes({ suggestion: true, first })} title=${why}
      onClick=${click(suggestionCommand(suggestion).run)}>
    <${Key} name=${key} />
    ${tags.map((name, at) => html`<${Tag} name=${name} />${chances[at] && html`<small>${percent(chances[at])}</small>`}`)}
  </button>`;
}

function Suggestions({ suggestions }) {
  const sources = [...new Set(suggestions.map(({ source }) => source))];
  return html`<div class="suggestions">${sources.map((source) => html`<div role="group" aria-label=${source}>
    <small>${source}</small>
    ${suggestions.filter((one) => one.source === source).map((one) => html`<${Suggestion} suggestion=${one} />`)}
  </div>`)}</div>`;
}

function Draft({ draft }) {
  const counts = new Map();
  draft.exceptions.forEach((tag) => tag !== draft.tag && counts.set(tag, (counts.get(tag) ?? 0) + 1));
  return html`<span class="draft">
    ${[...counts].map(([tag, count]) => html`<span>${plural(count, "line")} <${Tag} name=${tag} /></span>`)}
    <span>${counts.size ? "the rest" : "every line"} <${Tag} name=${draft.tag} /></span>
  </span>`;
}

function prompt() {
  if (!hop.draft) return "Type a tag. Space adds another.";
  const count = targets().length;
  return count ? `Type the tag of ${plural(count, "line")}` : "Type the default tag, or go down to a line";
}

function AnswerBar({ word }) {
  const accept = html`<button class="primary" onClick=${click(() => (picker.active ? picker.press("Enter") : named.accept.run()))}>
    <${Key} name="Enter" />
    ${picker.active ? (hop.draft ? "Apply" : "Save") : hop.draft ? "Save all lines" : `Accept ${offered().join(" ")}`}
  </button>`;
  return html`<footer class="answer">
    <${Suggestions} suggestions=${word.suggestions} />
    <div class="bar"><${TagEntry} picker=${picker} prompt=${prompt()} />${accept}</div>
    <div class="actions">
      <${Button} command=${named.mode} active=${Boolean(hop.draft)} />
      ${hop.draft ? html`<${Draft} draft=${hop.draft} />` : html`<${Button} command=${named.similar} />`}
      <span class="gap" />
      ${hop.arrangement.groups.some(({ sample, size }) => sample.length < size) && html`<${Button} command=${named.fold} />`}
      ${!hop.draft && html`<${Button} command=${named.unsure} /><${Button} command=${named.skip} />`}
    </div>
  </footer>`;
}

function View() {
  const { word } = hop;
  if (!word) {
    return html`<${Empty} title="This queue is done">
      <p>Choose another queue, read the text, or check the accuracy: press <${Key} name="Escape" /> for the menu.</p>
    <//>`;
  }
  return html`
    <${Heading} word=${word} />
    <${Kwic} rows=${hop.rows} lines=${hop.lines} cursor=${hop.cursor} selected=${hop.selected}
      tagOf=${tagOf} onPick=${pickRow} onFold=${fold} />
    ${app.project.translated && html`<${Translation} />`}
    <${AnswerBar} word=${word} />`;
}

export default {
  title: "Words",
  key: "w",
  picker,
  commands,
  View,
  focus: () => hop.word && (hop.draft?.tag ?? offered()[0]),
  // Coming back from another view finds the word as it was left.
  open: (name) => (name !== undefined || !hop.word || app.view === app.views.words ? openWord(name) : null),
};
