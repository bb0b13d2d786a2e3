// The main view: all the uses of one word and the suggestions for it, or a question about some of them.

import { Kwic } from "../parts/kwic.js";
import { Notes } from "../parts/notes.js";
import { TagEntry } from "../parts/picker.js";
import { Suggestions, Why } from "../parts/question.js";
import { Button, classes, Empty, html, Key, Line, Marked, plural, Tag, Tags, Word } from "../parts/ui.js";
import { act, app, click } from "../store.js";
import {
  commands, currentToken, defaultTag, drafted, exceptionOf, exceptions, fetchWord, fold, hop, named, offered, openWord, ORDERS,
  picker, pickRow, secondTag, sortCommand, targets,
} from "./hopping.js";
import * as uses from "./uses.js";

function Heading({ word }) {
  return html`<header class="heading">
    <h1><${Word} text=${word.name} /></h1>
    <span class="muted">${plural(word.count, "use")}</span>
    ${word.answer && html`<span class="muted">${word.answer.source} <${Tags} names=${word.answer.tags} /></span>`}
    ${word.votes.map(([who, tags]) => html`<span class="vote"><bdi>${who}</bdi> <${Tags} names=${tags} /></span>`)}
    ${hop.overtaken && html`<button class="vote" onClick=${click(reload)}>Changed elsewhere. Show it.</button>`}
    <span class="segments" role="group" aria-label="Order of the lines">
      ${Object.keys(ORDERS).map((order) => html`<${Button} command=${sortCommand(order)} active=${order === hop.order} />`)}
    </span>
  </header>`;
}

function tagOf(line) {
  if (!hop.byLine) return { name: line.tag, guess: line.guess };
  if (exceptionOf(line.token)) return { name: exceptionOf(line.token) };
  return line.fixed ? { name: line.tag } : { name: defaultTag(), guess: true };
}

// Of the line under the cursor, or else of the first below it.
function Translation() {
  const row = Math.max(0, hop.cursor);
  const { marked } = hop.lines.get(hop.rows[row]) ?? hop.lines.get(hop.rows[row + 1]) ?? {};
  return html`<p class="translation" dir="auto" tabindex="0"><${Marked} parts=${marked} /></p>`;
}

function SecondTag({ second: { key, tags, count, lines } }) {
  return html`<section class="second" aria-label="A second tag">
    <div>
      <p>${plural(count, "use")} behave like <${Tag} name=${tags.at(-1)} guess /></p>
      <button class="suggestion" onClick=${click(secondTag().run)}><${Key} name=${key} />Give it <${Tags} names=${tags} /></button>
    </div>
    <div>${lines.map((line) => html`<div>
      <${Line} line=${line} tag=${tags.at(-1)} />${app.project.glossed && html`<span class="gloss" dir="auto">${line.gloss}</span>`}
    </div>`)}</div>
  </section>`;
}

function Draft() {
  const counts = new Map();
  const rest = defaultTag();
  exceptions().forEach(([, tag]) => tag !== rest && counts.set(tag, (counts.get(tag) ?? 0) + 1));
  return html`<span class="draft">
    ${[...counts].sort().map(([tag, count]) => html`<span>${plural(count, "line")} <${Tag} name=${tag} /></span>`)}
    <button class=${classes({ active: !targets().length })} title=${named.rest.label} onClick=${click(named.rest.run)}>
      ${counts.size ? "the rest" : "every line"} <${Tag} name=${rest} />
    </button>
  </span>`;
}

function prompt() {
  if (!hop.byLine) return "Type a tag for every use. Space adds another.";
  const count = targets().length;
  return count ? `Type the tag of ${plural(count, "line")}` : "Type the default tag, or choose a line";
}

function acceptLabel() {
  if (hop.byLine) return picker.active ? "Apply" : "Save all lines";
  if (hop.word.byToken || drafted()) return `Replace its lines${picker.active ? "" : ` with ${offered().join(" ")}`}`;
  return picker.active ? "Save" : `${hop.word.again ? "Keep" : "Accept"} ${offered().join(" ")}`;
}

function AnswerBar({ word }) {
  const buttons = (...some) => some.filter(Boolean).map((one) => html`<${Button} command=${{ ...one, terse: hop.byLine }} />`);
  const foldable = hop.arrangement.groups.some(({ sample, size }) => sample.length < size);
  return html`<footer class="answer">
    <${Suggestions} word=${word} picker=${picker} usual=${(!word.answer || word.again) && !hop.byLine} />
    <div class="bar">
      <${TagEntry} picker=${picker} prompt=${prompt()} />
      <button class="primary" onClick=${click(named.accept.run)}><${Key} name="Enter" />${acceptLabel()}</button>
    </div>
    <div class="actions">
      <${Button} command=${named.mode} active=${hop.byLine} />
      ${hop.byLine ? html`<${Draft} />` : buttons(named.similar)}
      ${hop.byLine && buttons(targets().some(exceptionOf) && named.clear)}
      <span class="gap" />
      ${buttons(foldable && !hop.byLine && named.fold, hop.cursor >= 0 && named.inText, named.mend, named.note)}
      ${!hop.byLine && buttons(named.unsure, named.skip)}
    </div>
  </footer>`;
}

// The keys stay in the tag's box, so a screen reader is told of each word and line.
function Spoken({ word }) {
  const line = hop.lines.get(currentToken());
  return html`<p class="spoken" role="status">${line ? `${line.before} ${line.word} ${line.after}: ${tagOf(line).name}` : word.name}</p>`;
}

function View() {
  const { word } = hop;
  if (word?.kind === "uses") return html`<${uses.View} />`;
  if (!word && hop.lagging) return html`<${Empty} title="Working out the next question…" />`;
  if (!word) {
    return html`<${Empty} title="This queue is done">
      <p>Choose another queue, read the text, or check the accuracy: press <${Key} name="Escape" /> for the menu.</p>
    <//>`;
  }
  return html`
    <${Heading} word=${word} />
    <${Why} word=${word} />
    <${Kwic} rows=${hop.rows} lines=${hop.lines} cursor=${hop.cursor} selected=${hop.selected}
      notes=${word.notes} tagOf=${tagOf} onPick=${pickRow} onFold=${fold} />
    ${app.project.translated && html`<${Translation} />`}
    ${secondTag() && html`<${SecondTag} second=${word.second} />`}
    <${Notes} notes=${word.notes} word=${word.name} token=${currentToken()} />
    <${Spoken} word=${word} />
    <${AnswerBar} word=${word} />`;
}

let resumed;

const aboutUses = () => hop.word?.kind === "uses";

// A question about uses, or a second look, is the queue's to ask again.
const place = () => (aboutUses() || hop.word?.again ? undefined : hop.word?.name);

// The word may be gone, if it was mended or its text was removed.
function reload() {
  const name = hop.word ? place() : resumed;
  resumed = undefined;
  return openWord(name).catch(() => openWord());
}

// Coming back from another view finds the word as it was left, unless this tab has saved since.
function open(name, reply) {
  if (app.view === app.views.words && aboutUses() && uses.hasPart(reply)) return uses.follow(reply);
  if (name !== undefined || app.view === app.views.words) return openWord(name, reply);
  return hop.word && hop.turn === app.turn ? null : reload();
}

// Nothing changes under the user's finger: the page only says that there is something new.
async function refresh() {
  const { word } = hop;
  if (!word && (hop.lagging || hop.queue === "gain")) return act(() => hop.word || openWord());
  if (!word || aboutUses() || word.seen >= app.status.position || hop.overtaken) return;
  const now = await fetchWord(word.name);
  if (hop.word === word) hop.overtaken = now.basis.join() !== word.basis.join();
}

export default {
  title: "Words",
  key: "w",
  get picker() {
    return aboutUses() ? uses.picker : picker;
  },
  commands: () => (aboutUses() ? uses.commands() : commands()),
  View,
  open,
  reload,
  refresh,
  focus: () => (aboutUses() ? uses.usualTag() : hop.word && (hop.byLine ? defaultTag() : offered()[0])),
  seen: () => hop.word?.seen,
  place,
  better: () => !hop.byLine && hop.word?.better,
  resume: (name) => (resumed = name),
};
