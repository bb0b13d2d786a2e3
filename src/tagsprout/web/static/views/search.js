// Corpus queries: a concordance whose chosen matches can be retagged together, or counts.

import { post } from "../api.js";
import { listCommands } from "../keys.js";
import { Picker, TagEntry } from "../parts/picker.js";
import { Button, classes, follow, html, number, plural, Tag, textOf, Word } from "../parts/ui.js";
import { act, app, click, save, show } from "../store.js";

const PAGE = 50;
const SHOWN_AS = { "": "Lines", form: "By form", tag: "By tag", document: "By document" };
const EXAMPLES = [
  ['[tag="ADJ"] [tag="NOUN"]', "One tag, and then another"],
  ['[word=".*a" & tag!="NOUN"]', "A word that ends in a, and is no noun"],
  ['[tag="VERB"] []{0,2} [tag="NOUN"]', "With up to two words between"],
  ['[tag="DET"]? [tag="ADJ"]* [tag="NOUN|PROPN"]+', "Perhaps one, any number, and at least one"],
  ['<s> [tag="VERB"]', "At the start of a sentence"],
  ['[gloss=".*PL.*"]', "By gloss"],
  ['[source="Model" & tag="VERB"]', "Tags that no person has given"],
];

// The matches stay as they were found, so that a line does not vanish when it is retagged.
const found = { typed: "", query: null, by: "", fault: null, total: 0, spans: [], counts: [], hints: [], kinds: 0, layout: null };
const list = { cursor: 0, start: 0, lines: [], chosen: new Set(), target: 0, wantsBox: true };
const picker = new Picker(([tag]) => retag(tag));

async function run(query = found.typed, by = found.by) {
  if (!query.trim()) return Object.assign(found, { query: null, fault: null });
  const reply = await post("query", { query, by: by || null }).catch((error) => {
    found.query = null;
    throw error;
  });
  Object.assign(found, { fault: null, total: 0, spans: [], counts: [] }, reply, { typed: query, query, by, layout: app.project.layout });
  Object.assign(list, { cursor: 0, chosen: new Set(), target: 0, wantsBox: Boolean(found.fault) });
  app.failure = null;
  await load();
  if (!found.fault) document.activeElement.blur();
}

async function load() {
  const start = list.cursor - (list.cursor % PAGE);
  Object.assign(list, { start, lines: await post("query/lines", { spans: found.spans.slice(start, start + PAGE) }) });
}

const refresh = () => found.query && (found.layout === app.project.layout ? load() : run(found.query));
const listing = () => found.query && !found.by && found.spans.length > 0;

// The places in a match that a new tag goes to.
function targets([start, end]) {
  if (list.target === "all") return Array.from({ length: end - start }, (_, at) => start + at);
  const token = list.target === "last" ? end - 1 : start + list.target;
  return token < end ? [token] : [];
}

async function retag(tag) {
  // Never the line under the cursor: a new query, typed too soon, must not become an answer.
  if (!list.chosen.size) throw new Error("First tick the lines that should get the tag.");
  await save("answer/tokens", { tokens: [...new Set([...list.chosen].flatMap((row) => targets(found.spans[row])))], tag });
  list.chosen = new Set();
  await load();
}

function toggle(row, stretch) {
  const choose = !list.chosen.has(row);
  const from = stretch ? list.cursor : row;
  for (let at = Math.min(from, row); at <= Math.max(from, row); at += 1) list.chosen[choose ? "add" : "delete"](at);
  list.cursor = row;
}

async function moveTo(row) {
  list.cursor = Math.max(0, Math.min(found.spans.length - 1, row));
  if (list.cursor < list.start || list.cursor >= list.start + PAGE) await load();
}

const named = () => ({
  edit: { keys: ["Backspace"], label: "Change the query", run: () => (list.wantsBox = true) },
  choose: { keys: [" "], label: "Choose", run: () => toggle(list.cursor) },
  all: {
    keys: ["*"],
    label: list.chosen.size ? "Choose none" : `Choose all ${number(found.spans.length)}`,
    run: () => (list.chosen = new Set(list.chosen.size ? [] : found.spans.keys())),
  },
  read: { keys: ["Shift+Enter"], label: "Read there", run: () => show("read", { token: found.spans[list.cursor][0] }) },
  earlier: { keys: ["ArrowLeft"], label: "Earlier", repeats: true, run: () => moveTo(list.start - PAGE) },
  later: { keys: ["ArrowRight"], label: "Later", repeats: true, run: () => moveTo(list.start + PAGE) },
});
const ways = () => Object.entries(SHOWN_AS).map(([by, label], at) => ({ keys: [`${at + 1}`], label, by, run: () => run(found.query, by) }));
const exporting = {
  keys: ["5"],
  label: "Spreadsheet",
  run: async () => (app.receipt = { verb: `Downloaded ${await post("query/export", { query: found.query, by: found.by || null })}` }),
};

function commands() {
  const { edit, ...onLines } = named();
  if (!found.query || found.fault) return [edit];
  const moves = listCommands(list, found.spans.length).map((move) => ({ ...move, run: () => moveTo(move.run()) }));
  return [edit, ...ways(), exporting, ...(listing() ? [...Object.values(onLines), ...moves] : [])];
}

function Query() {
  const focus = (box) => {
    if (!box || !list.wantsBox || app.dialog) return;
    list.wantsBox = false;
    box.focus();
    if (found.fault) box.setSelectionRange(...[0, 1].map((more) => [...found.query].slice(0, found.fault.at + more).join("").length));
  };
  const submit = (event) => (event.preventDefault(), act(() => run()));
  const append = (event) => {
    const token = event.target.form.token.value;
    act(() => Object.assign(found, { typed: `${found.typed} ${token}`.trim() }));
  };
  const literally = (text) => text.replace(/[\\"^$.*+?()[\]{}|]/g, "\\$&");
  return html`<form class="query" role="search" onSubmit=${submit}>
    <input aria-label="Query" dir=${/["[]/.test(found.typed) ? "ltr" : "auto"} value=${found.typed} autocomplete="off" spellcheck=${false}
      placeholder='A phrase, or a pattern such as [tag="ADJ"] [tag="NOUN"]' aria-invalid=${Boolean(found.fault)}
      ref=${(box) => queueMicrotask(() => focus(box))} onInput=${({ target }) => ((found.typed = target.value), app.render())} />
    <button class="primary">Search</button>
    <select name="token" aria-label="A token to add to the query">
      ${app.project.tags.map(({ name }) => html`<option value=${`[tag="${literally(name)}"]`}>${name}</option>`)}
      <option value="[]">Any word</option>
    </select>
    <button type="button" onClick=${append}>Add</button>
    <button type="button" onClick=${click(() => run((found.typed = "")))}>Clear</button>
  </form>`;
}

function Fault() {
  const [letters, { at, message }] = [[...found.query], found.fault];
  return html`<div class="list fault" role="alert">
    <p dir="ltr"><bdi>${letters.slice(0, at).join("")}</bdi><mark>${letters[at] ?? " "}</mark><bdi>${letters.slice(at + 1).join("")}</bdi></p>
    <p><b>The query goes wrong at character ${at + 1}.</b> ${message}</p>
  </div>`;
}

function Examples() {
  const isUniversal = app.project.tags.some(({ name }) => name === "NOUN");
  const fitted = EXAMPLES.map(([query, meaning]) => [isUniversal ? query : query.replaceAll("tag", "upos"), meaning]);
  return html`<div class="list patterns">
    <p class="muted">Type some words to find them, or describe each word between square brackets, by its word, tag, upos, lemma, gloss or source. Click an example to try it.</p>
    ${fitted.map(([query, meaning]) => html`<p><button class="link" onClick=${click(() => run(query))}><code>${query}</code></button>${meaning}</p>`)}
  </div>`;
}

function Hit({ line, row }) {
  const [start] = found.spans[row];
  const [chosen, cursor] = [list.chosen.has(row), row === list.cursor];
  const aimed = chosen && line.tokens.length > 1 ? targets(found.spans[row]) : [];
  const clicked = (event) => act(() => toggle(row, event.shiftKey));
  return html`<li class=${classes({ row: true, hit: true, cursor, chosen })} data-repeats ref=${cursor ? follow : null} onClick=${clicked}>
    <input type="checkbox" tabindex="-1" checked=${chosen} aria-label=${`Choose match ${row + 1}`} onMouseDown=${(event) => event.preventDefault()} />
    <span class="cited" title=${`${line.document}, ${line.reference}`}><bdi>${line.reference}</bdi><bdi>${textOf(start).title || line.document}</bdi></span>
    <div>
      <span class="line" dir=${app.project.direction}>
        <span class="before"><span>${line.before}</span></span>
        <mark>${line.tokens.map(({ word, tag, guess }, at) => html`<span class=${classes({ aimed: aimed.includes(start + at) })}>
          <${Word} text=${word} /><${Tag} name=${tag} guess=${guess} /></span>`)}</mark>
        <span class="after"><span>${line.after}</span></span>
      </span>
      ${(line.gloss || line.translation) && html`<p><span class="gloss" dir="auto">${line.gloss}</span>
        ${line.translation && html`<q dir="auto">${line.translation}</q>`}</p>`}
    </div>
  </li>`;
}

function Counts() {
  const cell = (text) => (found.by === "tag" ? text.split(" ").map((name) => html`<${Tag} name=${name} />`) : html`<${Word} text=${text} />`);
  return html`<ul class="list counts" tabindex="0" aria-label="Counts">
    ${found.counts.map(([text, count]) => html`<li class="row">
      <span class="count">${number(count)}</span>
      <span class="meter"><div style=${{ width: `${(100 * count) / found.counts[0][1]}%` }} /></span>
      <span class="tags">${cell(text)}</span>
    </li>`)}
    ${found.kinds > found.counts.length && html`<li class="row muted">The spreadsheet has all ${number(found.kinds)}.</li>`}
  </ul>`;
}

function Retagging() {
  const longest = found.spans.reduce((most, [start, end]) => Math.max(most, end - start), 0);
  const places = [...Array(Math.min(longest, 9)).keys()].map((at) => [at, `Word ${at + 1}`]);
  const aim = ({ target: { value } }) => act(() => (list.target = /\d/.test(value) ? Number(value) : value));
  const { choose, all, read, earlier, later } = named();
  const paging = found.spans.length > PAGE;
  return html`<footer class="answer">
    <div class="bar">
      <b>${list.chosen.size ? `Retag ${number(list.chosen.size)} chosen` : "Tick lines to retag"}</b>
      ${longest > 1 && html`<select aria-label="The word of each match to retag" value=${list.target} onChange=${aim}>
        ${[...places, ["last", "The last word"], ["all", "Every word"]].map(([value, label]) => html`<option value=${value}>${label}</option>`)}
      </select>`}
      <${TagEntry} picker=${picker} prompt="Type the right tag, or click it" />
    </div>
    <div class="actions">${[choose, all, read].map((one) => html`<${Button} command=${one} />`)}<span class="gap" />
      ${paging && html`<${Button} command=${earlier} />
        <span class="muted">${number(list.start + 1)} to ${number(list.start + list.lines.length)}</span><${Button} command=${later} />`}
    </div>
  </footer>`;
}

function Results() {
  const { total, spans, by } = found;
  return html`
    <div class="actions outcome">
      <b role="status">${number(total)} ${total === 1 ? "match" : "matches"}</b>
      ${total > spans.length && !by && html`<span class="muted">The first ${plural(spans.length, "line")} are listed.</span>`}
      <span class="segments">${[...ways(), exporting].map((one) => html`<${Button} command=${one} active=${one.by === undefined ? undefined : one.by === by} />`)}</span>
    </div>
    ${found.hints.map((hint) => html`<p class="hint" role="status">${hint}</p>`)}
    ${!total ? html`<${Examples} />` : by ? html`<${Counts} />` : html`
      <ul class="list" tabindex="0" aria-label="Matches">${list.lines.map((line, at) => html`<${Hit} key=${list.start + at} line=${line} row=${list.start + at} />`)}</ul>
      <${Retagging} />`}`;
}

const View = () => html`
  <header class="heading"><h1>Search</h1><${Query} /></header>
  ${found.fault ? html`<${Fault} />` : found.query ? html`<${Results} />` : html`<${Examples} />`}`;

export default {
  title: "Search",
  key: "f",
  View,
  commands,
  refresh,
  reload: refresh,
  place: () => found.query,
  resume: (query) => Object.assign(found, { query, typed: query ?? "" }),
  get picker() {
    return listing() ? picker : undefined;
  },
  async open() {
    await refresh();
    list.wantsBox = !listing();
  },
};
