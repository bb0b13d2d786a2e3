// Every answer and note so far, to search, open, revise or take back.

import { get } from "../api.js";
import { withdraw } from "../history.js";
import { listCommands } from "../keys.js";
import { Button, classes, Empty, follow, html, Key, Line, number, Summary } from "../parts/ui.js";
import { act, app, click, revisit } from "../store.js";

const PAGE = 100;
const FILTERS = {
  all: "All", words: "Words", tokens: "Tokens", checks: "Checks", aside: "Set aside", notes: "Notes", mends: "Mended",
  retags: "Tag changes", replaced: "Replaced", undone: "Taken back", misfits: "No longer fit",
};

// `opened` is a bulk answer whose parts are listed, with the place in the list that it came from.
const list = { answers: [], total: 0, start: 0, cursor: 0, only: "all", text: "", opened: null };

let asked = 0;

async function load(change = {}) {
  const { start, only, opened, text } = { ...list, ...change };
  const mine = (asked += 1);
  const query = { start, limit: PAGE, text };
  const found = await (opened ? get("parts", { ...query, id: opened.answer.id }) : get("answers", { ...query, only }));
  if (mine !== asked) return;
  // The cursor stays on its answer, however many come in above it.
  const kept = found.answers.findIndex(({ id, shared }) => !shared && id === current()?.id);
  Object.assign(list, kept >= 0 && { cursor: kept }, change, found);
  list.cursor = Math.max(0, Math.min(list.cursor, list.answers.length - 1));
}

const TOP = { start: 0, cursor: 0 };
const current = () => list.answers[list.cursor];
const turn = (step) => () => {
  const start = list.start + step * PAGE;
  return start >= 0 && start < list.total && load({ start, cursor: 0 });
};

const isBulk = (answer) => answer?.words > 1 || answer?.lines > 1;

function openBulk(answer) {
  const { start, cursor, text } = list;
  return isBulk(answer) && load({ ...TOP, text: "", opened: { answer, from: { start, cursor, text } } });
}

// A blind check is revised by taking it back, which makes it the next to be asked.
async function revise(answer) {
  if (answer?.parts > 1) return openBulk(answer);
  if (!answer?.findable) return undefined;
  if (answer.kind === "check") await withdraw(answer.id);
  return revisit(answer);
}

async function remove() {
  if (!current()) return;
  if (current().shared) throw new Error("This is one part of a larger answer. Revise it, or take back the whole under All.");
  await withdraw(current().id, list.only === "undone");
  await load();
}

const filter = (only) => load({ ...TOP, only, opened: null });
const nextFilter = (step) => () => {
  const names = Object.keys(FILTERS);
  return filter(names.at((names.indexOf(list.only) + step) % names.length));
};

function actions() {
  const bulk = isBulk(current());
  return [
    list.opened && { keys: ["Escape"], label: "Back to the list", run: () => load({ ...list.opened.from, opened: null }) },
    { keys: ["Enter"], label: current()?.parts > 1 ? "Open" : "Revise", run: () => revise(current()) },
    bulk && current().parts === 1 && { keys: [" "], label: "Open its lines", run: () => openBulk(current()) },
    !list.opened && { keys: ["Delete", "Backspace"], label: list.only === "undone" ? "Restore" : "Take back", run: remove },
    list.total > PAGE && { keys: ["ArrowLeft"], label: "Previous page", run: turn(-1), repeats: true },
    list.total > PAGE && { keys: ["ArrowRight"], label: "Next page", run: turn(1), repeats: true },
  ].filter(Boolean);
}

const commands = () => [
  ...actions(),
  { keys: [" "], run: () => openBulk(current()) },
  { keys: ["f"], label: "Search the answers", run: () => document.querySelector(".filter input").select() },
  { keys: ["]"], label: "Next filter", run: nextFilter(1) },
  { keys: ["["], label: "Previous filter", run: nextFilter(-1) },
  ...listCommands(list, list.answers.length),
];

const when = (time) => new Date(1000 * time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function Replaced({ answer: { replaced, parts } }) {
  return replaced > 0 && html`<span class="badge">${replaced < parts ? `${number(replaced)} of ${number(parts)} replaced` : "replaced"}</span>`;
}

const Misfits = ({ answer: { misfits, parts } }) => misfits > 0
  && html`<span class="badge">${parts > 1 && `${number(misfits)} `}no longer ${misfits > 1 ? "fit" : "fits"}</span>`;

function Row({ answer, at }) {
  const said = answer.text ? html`<span class="said" dir="auto" title=${answer.text}>${answer.text}</span>`
    : answer.line ? html`<${Line} line=${answer.line} tag=${answer.tags[0]} />` : html`<span class="gap" />`;
  return html`<li class=${classes({ row: true, cursor: at === list.cursor, replaced: answer.replaced > 0 && answer.replaced === answer.parts })}
      aria-current=${at === list.cursor} ref=${at === list.cursor ? follow : null}
      onClick=${click(() => (list.cursor = at))} onDblClick=${click(() => revise(answer))}>
    <${Summary} answer=${answer} />${said}<${Replaced} answer=${answer} /><${Misfits} answer=${answer} />
    <span class="muted note">${answer.reason ?? (answer.time ? html`<bdi>${answer.annotator}</bdi> ${when(answer.time)}` : answer.line?.reference)}</span>
  </li>`;
}

function Search() {
  const typed = ({ target }) => {
    list.text = target.value;
    act(() => load(TOP));
  };
  const leave = (event) => (event.preventDefault(), document.activeElement.blur());
  return html`<form class="filter" role="search" onSubmit=${leave} onKeyDown=${(event) => event.key === "ArrowDown" && leave(event)}>
    <${Key} name="f" />
    <input type="search" dir="auto" aria-label="Search the answers" placeholder="A word, tag, name or note" value=${list.text} onInput=${typed} />
  </form>`;
}

function View() {
  const { misfits } = app.status;
  const chip = ([only, label]) => html`<button class=${classes({ active: only === list.only })} aria-pressed=${only === list.only}
    onClick=${click(() => filter(only))}>${label}${only === "misfits" && misfits > 0 && ` (${number(misfits)})`}</button>`;
  return html`
    <header class="heading">
      <h1>Answers</h1>
      ${list.opened && html`<${Summary} answer=${list.opened.answer} />`}
      <span class="muted" role="status">
        ${list.total > PAGE && `${number(list.start + 1)} to ${number(list.start + list.answers.length)} of `}${number(list.total)} listed</span>
      <${Search} />
    </header>
    <div class="filters" role="group" aria-label="Filter"><${Key} name="[" />${Object.entries(FILTERS).map(chip)}<${Key} name="]" /></div>
    ${list.total ? html`<ul class="list answers" tabindex="0">${list.answers.map((answer, at) => html`<${Row} answer=${answer} at=${at} />`)}</ul>`
      : html`<${Empty} title=${list.text ? "Nothing matches" : "None so far"} />`}
    <footer class="answer"><div class="actions">${actions().map((one) => html`<${Button} command=${one} />`)}</div></footer>`;
}

export default {
  title: "Answers",
  key: "a",
  View,
  commands,
  open: (only = "all") => load({ ...TOP, only, text: "", opened: null }),
  reload: () => load(),
  refresh: () => load(),
};
