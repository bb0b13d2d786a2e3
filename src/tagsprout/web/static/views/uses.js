// A question about some of a word's uses. Lines that differ are saved at once, and then one tag goes to the rest.

import { post } from "../api.js";
import { listCommands } from "../keys.js";
import { mendDialog } from "../parts/mending.js";
import { hasNote, NoteMark, Notes } from "../parts/notes.js";
import { Picker, TagEntry } from "../parts/picker.js";
import { Suggestions, Why } from "../parts/question.js";
import { Button, classes, follow as keepInSight, html, Key, Line, Marked, number, plural, Tag, Tags, Word } from "../parts/ui.js";
import { app, click, save, show } from "../store.js";
import { hop, named as forWords, note, openWord } from "./hopping.js";

export const picker = new Picker(([tag]) => give(() => tag));

// `parts` are the answers given so far, by id, each with its tokens. `seen` are the lines that were in sight.
let sheet = { word: null };

function current() {
  if (sheet.word !== hop.word) {
    sheet = { word: hop.word, cursor: -1, selected: new Set(), seen: new Set(), parts: new Map() };
    picker.reset(hop.word.likely);
  }
  return sheet;
}

export const usualTag = () => hop.word.suggestions[0].tags[0];

const answered = () => new Set([...current().parts.values()].flatMap(({ tokens, counts }) => (counts ? tokens : [])));
const rest = (done = answered()) => hop.word.lines.filter(({ token }) => !done.has(token));
const lineAtCursor = () => hop.word.lines[current().cursor];

// Returns whether more lines have come into sight.
function look() {
  const list = document.querySelector(".uses");
  const { seen } = current();
  const before = seen.size;
  if (!list) return false;
  const box = list.getBoundingClientRect();
  [...list.querySelectorAll(".line")].forEach((element, at) => {
    const { top, bottom } = element.getBoundingClientRect();
    if (top >= Math.max(box.top, 0) - 2 && bottom <= Math.min(box.bottom, innerHeight) + 2) seen.add(hop.word.lines[at].token);
  });
  return seen.size > before;
}

const lookAgain = () => hop.word?.kind === "uses" && !app.busy && look() && app.render();
addEventListener("scroll", lookAgain, { capture: true });

// The lines that a tag would go to: those selected, or else the rest that have been in sight.
function targets() {
  const { selected, seen } = current();
  if (selected.size) return hop.word.lines.filter(({ token }) => selected.has(token));
  return rest().filter(({ token }) => seen.has(token));
}

const isPartial = () => current().selected.size > 0;
const shownTag = (line) => (line.fixed ? line.tag : usualTag());

async function fetchLines() {
  hop.word.lines = await post("lines", { tokens: hop.word.lines.map(({ token }) => token) });
}

async function give(tagOf) {
  look();
  const { name, group, again } = hop.word;
  const [lines, partial] = [targets(), isPartial()];
  if (!lines.length) throw new Error("No line is in sight. Scroll to the lines, and then give their tag.");
  const body = { word: name, lines: lines.map((line) => [line.token, tagOf(line)]), group, again, continues: answered().size > 0 };
  const { id, position } = await save("answer/uses", body);
  sheet.parts.set(id, { tokens: lines.map(({ token }) => token), counts: true });
  if (!partial || !rest().length) return openWord();
  return carryOn(position);
}

async function carryOn(seen) {
  sheet.selected.clear();
  hop.word.seen = seen;
  hop.turn = app.turn;
  await fetchLines();
}

export const hasPart = (id) => current().parts.has(id);

// One of this question's answers was undone or redone.
export function follow(id) {
  const { answer, verb } = app.receipt;
  sheet.parts.get(id).counts = verb === "Redone";
  return carryOn(answer.position);
}

function toggle(row) {
  const { selected } = current();
  const { token } = hop.word.lines[row] ?? {};
  if (token !== undefined && !selected.delete(token)) selected.add(token);
  sheet.cursor = row;
}

const setAside = (kind) => async () => {
  const { name, group, again } = hop.word;
  await save("aside/uses", { word: name, tokens: rest().map(({ token }) => token), kind, group, again });
  await openWord();
};

const someToken = () => (lineAtCursor() ?? hop.word.lines[0]).token;

const named = () => ({
  accept: { ...forWords.accept, run: () => (picker.active ? picker.finish(...picker.tags) : give(shownTag)) },
  choose: { keys: [" "], label: "Choose a line that differs", run: () => toggle(Math.max(0, current().cursor)) },
  all: { keys: ["*"], label: "All its uses", run: () => show("words", hop.word.name) },
  inText: { ...forWords.inText, run: () => show("read", { token: someToken() }) },
  mend: { ...forWords.mend, run: async () => (app.dialog = await mendDialog(someToken(), false)) },
  note: { ...forWords.note, run: () => note(someToken()) },
  unsure: { ...forWords.unsure, run: setAside("unsure") },
  skip: { ...forWords.skip, run: setAside("skip") },
});

export const commands = () => [
  ...Object.values(named()),
  ...hop.word.suggestions.map(({ key, tags }) => ({ keys: [key], run: () => picker.finish(...tags) })),
  ...listCommands(current(), hop.word.lines.length, -1),
];

function Row({ line, at, done }) {
  const { cursor, selected, word } = current();
  const chosen = selected.has(line.token);
  return html`<li class=${classes({ row: true, cursor: at === cursor, chosen })} role="option" aria-selected=${chosen} aria-current=${at === cursor}
      title=${`${line.document}, ${line.reference}`} ref=${at === cursor ? keepInSight : null} onClick=${click(() => toggle(at))}>
    ${app.project.glossed && html`<span class="gloss" dir="auto">${line.gloss}</span>`}
    <${Line} line=${line} tag=${shownTag(line)} />
    <span class="verdict">${hasNote(word.notes, line.token) && html`<${NoteMark} />`}<${Tag} name=${shownTag(line)} guess=${!line.fixed && !done} /></span>
    <span class="meaning"><${Marked} parts=${line.marked} /></span>
  </li>`;
}

function AnswerBar({ word }) {
  const { accept, choose, all, inText, mend, note: leaveNote, unsure, skip } = named();
  const lines = plural(targets().length, isPartial() ? "chosen line" : "line");
  const unseen = isPartial() ? 0 : rest().length - targets().length;
  const tags = [...new Set(targets().map(shownTag))].join(" ");
  const buttons = (...some) => some.filter(Boolean).map((one) => html`<${Button} command=${one} />`);
  return html`<footer class="answer">
    <${Suggestions} word=${word} picker=${picker} usual />
    <div class="bar">
      <${TagEntry} picker=${picker} prompt=${`Type the tag of ${lines}${unseen ? `. Scroll to include ${number(unseen)} more.` : ""}`} />
      <button class="primary" onClick=${click(accept.run)}>
        <${Key} name="Enter" />${picker.active ? "Save" : `${word.again ? "Keep" : "Accept"} ${tags}`} for ${lines}</button>
    </div>
    <div class="actions">
      ${buttons(word.lines.length > 1 && choose, all)}<span class="gap" />${buttons(inText, mend, leaveNote, unsure, skip)}
    </div>
  </footer>`;
}

export function View() {
  const { word } = current();
  const [done, line] = [answered(), lineAtCursor()];
  requestAnimationFrame(lookAgain);
  return html`
    <header class="heading">
      <h1><${Word} text=${word.name} /></h1>
      <span class="muted">${number(word.lines.length)} of ${plural(word.count, "use")}</span>
      ${word.answer && html`<span class="muted">${word.answer.source} <${Tags} names=${word.answer.tags} /></span>`}
    </header>
    <${Why} word=${word} />
    <ul class="list uses" key=${word.lines[0].token} role="listbox" aria-label="The uses in question" aria-multiselectable="true" tabindex="0">
      ${word.lines.map((one, at) => html`<${Row} line=${one} at=${at} done=${done.has(one.token)} />`)}
    </ul>
    <${Notes} notes=${word.notes} word=${word.name} token=${someToken()} />
    <p class="spoken" role="status">${line ? `${line.before} ${line.word} ${line.after}: ${shownTag(line)}` : `${word.name}: ${word.why.join("")}`}</p>
    <${AnswerBar} word=${word} />`;
}
