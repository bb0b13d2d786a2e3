// Histogram hopping: the word on screen, the answer being put together, and the ways to move on.

import { get } from "../api.js";
import { listCommands } from "../keys.js";
import { rowsOf, tokensOf } from "../parts/kwic.js";
import { Picker } from "../parts/picker.js";
import { save, show } from "../store.js";

export const ORDERS = { similar: ["=", "Similar"], before: ["<", "Before"], after: [">", "After"], text: ["#", "Text"] };

export const hop = {
  queue: "gain",
  singletons: true,
  order: "similar",
  word: null, // As the server describes it. Its suggestions never change under the user's finger.
  arrangement: null, // Its tokens and groups in the chosen order.
  unfolded: new Set(),
  rows: [],
  lines: new Map(),
  cursor: -1, // Above the first row, a tag is the default for all lines.
  selected: new Set(),
  draft: null, // In token mode: { tag, exceptions }, with the exceptions' tags by token.
};

// Token answers in the making, kept while the user looks at other words.
const drafts = new Map();

export const picker = new Picker(applyTags, () => !hop.draft);

const queueQuery = () => ({ queue: hop.queue, singletons: hop.singletons, order: hop.order });

// With no word named, the queue's next.
export async function openWord(name) {
  const { word } = await get("word", name === undefined ? queueQuery() : { ...queueQuery(), name });
  Object.assign(hop, { word, cursor: -1, selected: new Set(), draft: null });
  picker.reset(word?.likely ?? []);
  if (!word) return;
  arrange(word);
  hop.draft = drafts.get(word.name) ?? (word.byToken ? newDraft() : null);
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
  arrange((await get("word", { ...queueQuery(), name: hop.word.name })).word);
  hop.cursor = -1;
}

export const offered = () => hop.word.answer?.tags ?? hop.word.suggestions[0].tags;

function newDraft() {
  const given = hop.word.exceptions.flatMap(([tag, tokens]) => tokens.map((token) => [token, tag]));
  return { tag: offered()[0], exceptions: new Map(given) };
}

function setMode(byToken) {
  if (byToken === Boolean(hop.draft)) return;
  hop.draft = byToken ? drafts.get(hop.word.name) ?? newDraft() : null;
  if (byToken && picker.chosen.length) hop.draft.tag = picker.chosen[0];
  hop.selected.clear();
  picker.reset();
}

// The lines that a tag would go to: those selected, or else those under the cursor.
export function targets() {
  return hop.selected.size || hop.cursor < 0 ? [...hop.selected] : tokensOf(hop.rows[hop.cursor]);
}

async function applyTags(tags) {
  if (!hop.draft) return answer("answer/words", { words: [[hop.word.name, tags]] });
  const tokens = targets();
  if (!tokens.length) hop.draft.tag = tags[0];
  tokens.forEach((token) => hop.draft.exceptions.set(token, tags[0]));
  drafts.set(hop.word.name, hop.draft);
  return hop.selected.clear();
}

async function answer(path, body) {
  await save(path, body);
  if (path !== "aside") drafts.delete(hop.word.name);
  await openWord();
}

function accept() {
  const { word, draft } = hop;
  if (!draft) return applyTags(offered());
  return answer("answer/lines", { word: word.name, tag: draft.tag, exceptions: [...draft.exceptions] });
}

// Choosing lines only makes sense in token mode, so it switches to that.
function select(rows, on) {
  setMode(true);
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

export function pickRow(row, extending) {
  if (extending) return extendTo(row);
  hop.cursor = row;
  return hop.draft && toggle();
}

function jumpToGroup(step) {
  const heads = hop.rows.flatMap((row, at) => (row.tokens && (at - hop.cursor) * step > 0 ? [at] : []));
  hop.cursor = (step > 0 ? heads[0] : heads.at(-1)) ?? hop.cursor;
}

function clearExceptions() {
  targets().forEach((token) => hop.draft?.exceptions.delete(token));
  hop.selected.clear();
}

export async function setQueue(change) {
  Object.assign(hop, change);
  await openWord();
  await show("words");
}

const setAside = (kind) => () => answer("aside", { word: hop.word.name, kind });

export const named = {
  skip: { keys: ["ArrowRight"], label: "Skip", run: setAside("skip") },
  unsure: { keys: [","], label: "Not sure", run: setAside("unsure") },
  similar: { keys: ["+"], label: "Similar words", run: () => show("similar", picker.chosen[0] ?? offered()[0]) },
  mode: { keys: ["*"], label: "Tag line by line", run: () => setMode(!hop.draft) },
  fold: { keys: ["."], label: "Unfold or fold", run: () => fold(hop.cursor) },
  accept: { keys: ["Enter"], label: "Save", run: accept },
};

export const sortCommand = (order) => ({ keys: [ORDERS[order][0]], label: ORDERS[order][1], run: () => sortBy(order) });

export const suggestionCommand = ({ key, tags }) => ({ keys: [key], run: () => picker.finish(...tags) });

export function commands() {
  if (!hop.word) return [];
  const inText = () => show("read", { token: tokensOf(hop.rows[Math.max(0, hop.cursor)])[0] });
  return [
    ...Object.values(named),
    ...hop.word.suggestions.map(suggestionCommand),
    ...Object.keys(ORDERS).map(sortCommand).map((sort) => ({ ...sort, label: `Order: ${sort.label.toLowerCase()}` })),
    ...listCommands(hop, hop.rows.length, -1),
    { keys: ["Ctrl+ArrowDown", "]"], label: "Next group", run: () => jumpToGroup(1) },
    { keys: ["Ctrl+ArrowUp", "["], label: "Previous group", run: () => jumpToGroup(-1) },
    { keys: [" "], label: "Choose this line or group", run: toggle },
    { keys: ["Shift+ArrowDown"], label: "Choose lines downwards", run: () => extendTo(hop.cursor + 1) },
    { keys: ["Shift+ArrowUp"], run: () => extendTo(hop.cursor - 1) },
    { keys: ["Backspace", "Delete"], label: "Back to the default tag", run: clearExceptions },
    { keys: ["Shift+Enter"], label: "See this line in its text", run: inText },
  ];
}
