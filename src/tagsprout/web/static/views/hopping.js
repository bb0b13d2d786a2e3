// Histogram hopping: the word on screen, the answer being put together, and the ways to move on.

import { get } from "../api.js";
import { listCommands } from "../keys.js";
import { rowsOf, tokensOf } from "../parts/kwic.js";
import { mendDialog } from "../parts/mending.js";
import { noteDialog } from "../parts/notes.js";
import { Picker } from "../parts/picker.js";
import { app, remember, save, show, write } from "../store.js";

export const ORDERS = { similar: ["=", "Similar"], before: ["<", "Before"], after: [">", "After"], text: ["#", "Text"] };

export const hop = {
  queue: "gain",
  singletons: true,
  order: "similar",
  lagging: false, // The server was still working out the questions when it had none.
  word: null, // The question, as the server describes it. Its suggestions never change under the user's finger.
  arrangement: null, // Its tokens and groups in the chosen order.
  unfolded: new Set(),
  rows: [],
  lines: new Map(),
  cursor: -1, // Above the first row, a tag is the default for all lines.
  selected: new Set(),
  byLine: false, // Token mode.
  given: new Map(), // The lines that the word's answer tags apart from its default.
  draft: { tag: null, lines: new Map() }, // Changes to those, which the server keeps. "" is the default.
  overtaken: false, // The word's answer was changed from elsewhere while it was on screen.
  turn: 0,
};

export const picker = new Picker(applyTags, () => !hop.byLine);

const queueQuery = () => ({ queue: hop.queue, singletons: hop.singletons, order: hop.order });

const ask = (query) => get("word", { ...queueQuery(), ...query });
export const fetchWord = async (name) => (await ask({ name })).word;

// With no word named, the queue's next question. `reply` is an event, to have its question again.
export async function openWord(name, reply = "") {
  let { word, lagging } = await ask(name === undefined ? {} : { name, reply });
  if (!word && hop.queue === "drafts") {
    hop.queue = app.project.queue;
    ({ word, lagging } = await ask({}));
  }
  Object.assign(hop, { word, lagging, cursor: -1, selected: new Set(), byLine: false, overtaken: false, turn: app.turn });
  picker.reset(word?.likely ?? []);
  if (word?.kind !== "word") return;
  arrange(word);
  hop.given = new Map(word.exceptions.flatMap(([tag, tokens]) => tokens.map((token) => [token, tag])));
  hop.draft = { tag: word.draft.tag, lines: new Map(word.draft.lines) };
  hop.byLine = word.byToken || drafted();
}

function arrange(word) {
  Object.assign(hop, { arrangement: word, unfolded: new Set(), rows: rowsOf(word, new Set()) });
  hop.lines = new Map(word.lines.map((line) => [line.token, line]));
}

// The group that holds the row or, above the first row, every group.
export function fold(row) {
  const groups = hop.rows.filter((one) => one.tokens);
  const group = hop.rows.slice(0, row + 1).findLast((one) => one.tokens);
  const chosen = group ? [group] : groups;
  const unfolding = chosen.some(({ folded }) => folded);
  chosen.forEach(({ index }) => (unfolding ? hop.unfolded.add(index) : hop.unfolded.delete(index)));
  hop.rows = rowsOf(hop.arrangement, hop.unfolded);
  if (group) hop.cursor = hop.rows.findIndex((one) => one.index === group.index);
}

async function sortBy(order) {
  hop.order = order;
  arrange(await fetchWord(hop.word.name));
  hop.cursor = -1;
}

export const offered = () => hop.word.answer?.tags ?? hop.word.suggestions[0].tags;

export const drafted = () => hop.draft.tag !== null || hop.draft.lines.size > 0;
export const defaultTag = () => hop.draft.tag ?? offered()[0];
export const exceptionOf = (token) => hop.draft.lines.get(token) ?? hop.given.get(token);
export const exceptions = () => [...new Map([...hop.given, ...hop.draft.lines])].filter(([, tag]) => tag);

function changeDraft({ tag, lines }) {
  hop.draft.tag = tag;
  lines.forEach(([token, name]) => (name === null ? hop.draft.lines.delete(token) : hop.draft.lines.set(token, name)));
}

// The step of the history that gives the draft this default and these lines.
function draftStep(tag, lines) {
  const before = { tag: hop.draft.tag, lines: lines.map(([token]) => [token, hop.draft.lines.get(token) ?? null]) };
  return { word: hop.word.name, layout: app.project.layout, before, after: { tag, lines } };
}

// It shows at once, and goes back if it cannot be kept.
async function editDraft(tag, lines) {
  const draft = draftStep(tag, lines);
  changeDraft(draft.after);
  app.render();
  try {
    await write("draft", { word: draft.word, ...draft.after });
  } catch (error) {
    changeDraft(draft.before);
    throw error;
  }
  remember({ draft });
  app.receipt = { verb: "Draft kept" };
  hop.selected.clear();
}

export async function restoreDraft({ word, layout, ...sides }, side) {
  if (layout !== app.project.layout) return; // Its tokens have other numbers now.
  await write("draft", { word, ...sides[side] });
  if (app.view !== app.views.words || hop.word?.name !== word || hop.word.kind !== "word" || hop.turn !== app.turn) await show("words", word);
  else changeDraft(sides[side]);
  hop.byLine = hop.word.byToken || drafted();
  hop.selected.clear();
}

async function setMode(byLine) {
  if (byLine === hop.byLine) return;
  const [typed] = byLine ? picker.tags : [];
  if (typed) await editDraft(typed, []);
  hop.byLine = byLine;
  hop.selected.clear();
  picker.reset();
}

// The lines that a tag would go to: those selected, or else those under the cursor.
export function targets() {
  return hop.selected.size || hop.cursor < 0 ? [...hop.selected] : tokensOf(hop.rows[hop.cursor]);
}

function applyTags(tags) {
  if (!hop.byLine) return answer("answer/words", { words: [[hop.word.name, tags]] });
  const tokens = targets();
  return editDraft(tokens.length ? defaultTag() : tags[0], tokens.map((token) => [token, tags[0]]));
}

// An answer uses up the word's draft, and its undo gives the draft back.
async function answer(path, body) {
  const draft = (hop.byLine || drafted()) && draftStep(null, [...hop.draft.lines.keys()].map((token) => [token, null]));
  if (hop.byLine) draft.before.tag = defaultTag();
  await save(path, { ...body, again: hop.word.again }, draft ? { draft } : {});
  if (drafted()) await write("draft", { word: draft.word, ...draft.after }).catch(() => {}); // It is only a leftover.
  await openWord();
}

function accept() {
  if (picker.active) return picker.finish(...picker.tags);
  if (!hop.byLine) return applyTags(offered());
  return answer("answer/lines", { word: hop.word.name, tag: defaultTag(), exceptions: exceptions() });
}

// Choosing lines only makes sense in token mode, so it switches to that.
function select(rows, on) {
  if (!hop.byLine) Object.assign(picker, { typed: picker.typed || (picker.chosen[0] ?? ""), chosen: [] });
  hop.byLine = true;
  rows.flatMap(tokensOf).forEach((token) => (on ? hop.selected.add(token) : hop.selected.delete(token)));
}

function toggle() {
  const row = hop.rows[hop.cursor];
  if (row !== undefined) select([row], !tokensOf(row).every((token) => hop.selected.has(token)));
}

function extendTo(row) {
  const to = Math.max(0, Math.min(hop.rows.length - 1, row));
  const from = hop.cursor < 0 ? to : hop.cursor;
  select(hop.rows.slice(Math.min(from, to), Math.max(from, to) + 1).filter((one) => !one.tokens), true);
  hop.cursor = to;
}

function chooseDefault() {
  hop.selected.clear();
  hop.cursor = -1;
}

// A click chooses a line, so the next tag goes to it alone. A second click lets go of it.
export function pickRow(row, extending) {
  if (extending) return extendTo(row);
  hop.cursor = row;
  toggle();
  if (hop.selected.size) return undefined;
  hop.byLine = hop.word.byToken || drafted();
  return chooseDefault();
}

function jumpToGroup(step) {
  const heads = hop.rows.flatMap((row, at) => (row.tokens && (at - hop.cursor) * step > 0 ? [at] : []));
  hop.cursor = (step > 0 ? heads[0] : heads.at(-1)) ?? hop.cursor;
}

function clearExceptions() {
  const tokens = hop.byLine ? targets().filter(exceptionOf) : [];
  return tokens.length ? editDraft(defaultTag(), tokens.map((token) => [token, ""])) : hop.selected.clear();
}

// The token under the cursor, if that is on a line.
export const currentToken = () => (hop.rows[hop.cursor]?.tokens ? undefined : hop.rows[hop.cursor]);

export function note(token) {
  const { name, notes } = hop.word;
  const saved = async () => Object.assign(hop.word, { notes: (await fetchWord(name)).notes });
  app.dialog = noteDialog(name, [name, token].filter((about) => about !== undefined), notes, saved);
}

export async function setQueue(change) {
  Object.assign(hop, change);
  await openWord();
  await show("words");
}

const setAside = (kind) => async () => {
  await save("aside", { word: hop.word.name, kind });
  await openWord();
};

const firstToken = () => tokensOf(hop.rows[Math.max(0, hop.cursor)])[0];
const inText = () => show("read", { token: firstToken() });

export const named = {
  skip: { keys: ["ArrowRight"], label: "Skip", run: setAside("skip") },
  unsure: { keys: [","], label: "Not sure", run: setAside("unsure") },
  similar: { keys: ["+"], label: "Similar words", run: () => show("similar", picker.tags) },
  mode: { keys: ["*"], label: "Tag line by line", run: () => setMode(!hop.byLine) },
  fold: { keys: ["."], label: "Unfold or fold", run: () => fold(hop.cursor) },
  accept: { keys: ["Enter"], label: "Save", run: accept },
  rest: { keys: ["Home"], label: "Change the default tag", run: chooseDefault },
  clear: { keys: ["Backspace", "Delete"], label: "Back to the default", run: clearExceptions },
  inText: { keys: ["Shift+Enter"], label: "In its text", run: inText },
  note: { keys: ["!"], label: "Note", run: () => note(currentToken()) },
  mend: { keys: ["&"], label: "Mend", run: async () => (app.dialog = await mendDialog(firstToken(), currentToken() === undefined)) },
};

export const sortCommand = (order) => ({ keys: [ORDERS[order][0]], label: ORDERS[order][1], run: () => sortBy(order) });

export const suggestionCommand = ({ key, tags }) => ({ keys: [key], run: () => picker.finish(...tags) });

// It stands for all the word's tags, so it is not offered for single lines.
export const secondTag = () => !hop.byLine && hop.word.second
  && { keys: [hop.word.second.key], label: "Add the second tag", run: () => answer("answer/words", { words: [[hop.word.name, hop.word.second.tags]] }) };

export function commands() {
  if (!hop.word) return [];
  return [
    ...Object.values(named),
    ...hop.word.suggestions.map(suggestionCommand),
    ...[secondTag()].filter(Boolean),
    ...Object.keys(ORDERS).map(sortCommand).map((sort) => ({ ...sort, label: `Order: ${sort.label.toLowerCase()}` })),
    ...listCommands(hop, hop.rows.length, -1),
    { keys: ["Ctrl+ArrowDown", "]"], label: "Next group", run: () => jumpToGroup(1) },
    { keys: ["Ctrl+ArrowUp", "["], label: "Previous group", run: () => jumpToGroup(-1) },
    { keys: [" "], label: "Choose this line or group", run: toggle },
    { keys: ["Shift+ArrowDown"], label: "Choose lines downwards", run: () => extendTo(hop.cursor + 1) },
    { keys: ["Shift+ArrowUp"], run: () => extendTo(hop.cursor - 1) },
  ];
}
