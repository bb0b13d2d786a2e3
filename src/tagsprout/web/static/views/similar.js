// A screen of similar words, accepted together.

import { get } from "../api.js";
import { listCommands } from "../keys.js";
import { Picker, TagEntry } from "../parts/picker.js";
import { Button, classes, follow, html, Key, Line, number, plural, Tags, Word } from "../parts/ui.js";
import { app, click, remember, save, show } from "../store.js";
import { defaultTag, drafted, hop, offered, openWord } from "./hopping.js";

// Above the first word, a tag is for all of them. A word that `stays` has an answer or a draft already.
const screen = { words: [], cursor: -1, clicked: false, seen: 0 };

function change(changed) {
  const before = screen.words;
  screen.words = before.map((word, at) => (word.stays ? word : { ...word, ...changed(at) }));
  remember({ screen: { before, after: screen.words } });
}

const picker = new Picker((tags) => {
  change((at) => (screen.cursor < 0 ? { tags } : at === screen.cursor && { tags, left: false }));
  if (screen.clicked) choose(-1);
}, () => true);

// `typed` are tags for the word itself. The screen holds no more words than fit, so none is accepted unseen.
async function open(typed = []) {
  const limit = Math.max(3, Math.floor((innerHeight - 280) / 34));
  const own = typed.length && !hop.byLine ? typed : offered();
  const tag = typed[0] ?? (hop.byLine ? defaultTag() : own[0]);
  const found = await get("similar", { name: hop.word.name, tag, limit, singletons: hop.singletons });
  const words = found.words.map((word) => ({ ...word, tags: [tag] }));
  const kept = drafted() ? "its draft" : hop.word.answer && (hop.word.byToken || !typed.length) && "its answer";
  Object.assign(words[0], { tags: drafted() ? [defaultTag()] : own, stays: kept, left: Boolean(kept) });
  Object.assign(screen, { words, cursor: -1, clicked: false, seen: Math.min(found.seen, hop.word.seen) });
  picker.reset(hop.word.likely);
}

const ticked = () => screen.words.filter((word) => !word.left);

async function accept() {
  if (picker.active) await picker.finish(...picker.tags);
  if (ticked().length) await save("answer/words", { words: ticked().map(({ name, tags }) => [name, tags]) });
  await openWord();
  await show("words");
}

function toggle(row) {
  const left = row < 0 ? ticked().length > 0 : !screen.words[row].left;
  change((at) => (row < 0 || at === row) && { left });
}

// A word chosen with the mouse is let go once it has its tag.
const choose = (cursor) => Object.assign(screen, { cursor, clicked: cursor >= 0 });

const leave = { keys: [" "], label: "Leave this word out", run: () => screen.cursor >= 0 && toggle(screen.cursor) };
const back = { keys: ["Escape", "+"], label: "Back", run: () => show("words") };
const commands = () => [
  { keys: ["Enter"], label: "Accept the ticked words", run: accept },
  leave,
  back,
  ...listCommands(screen, screen.words.length, -1).map((move) => ({ ...move, run: () => ((screen.clicked = false), move.run()) })),
];

const only = (action) => (event) => (event.stopPropagation(), click(action)());

const Tick = ({ on, label, onClick }) => html`<span class=${classes({ tick: true, on })} role="checkbox" aria-checked=${on}
  aria-label=${label} onClick=${onClick}>${on ? "✓" : ""}</span>`;

function View() {
  const current = screen.words[screen.cursor];
  const row = (word, at) => html`<li key=${word.name} ref=${at === screen.cursor ? follow : null} aria-current=${at === screen.cursor}
      class=${classes({ row: true, cursor: at === screen.cursor, left: word.left })} onClick=${click(() => word.stays || toggle(at))}>
    <${Tick} on=${!word.left} label=${word.name} />
    <span class="count">${number(word.count)}×</span>
    <${Line} line=${word.line} tag=${word.tags[0]} />
    <span class="verdict"><${Tags} names=${word.tags} guess=${word.left} /></span>
    <span class="own">${word.stays ? html`<span class="muted">keeps ${word.stays}</span>`
      : html`<button class="link" tabindex="-1" onClick=${only(() => choose(at === screen.cursor ? -1 : at))}>Another tag</button>`}</span>
  </li>`;
  return html`
    <header class="heading"><h1>Words like <${Word} text=${screen.words[0].name} /></h1></header>
    <ul class="list similar" tabindex="0">
      <li class=${classes({ row: true, all: true, cursor: screen.cursor < 0 })} onClick=${click(() => choose(-1))}>
        <${Tick} on=${ticked().length > 0} label="All the words" onClick=${only(() => toggle(-1))} />All the words
      </li>
      ${screen.words.map(row)}
    </ul>
    <footer class="answer">
      <div class="bar">
        <${TagEntry} picker=${picker} prompt=${current ? `Give “${current.name}” another tag` : "Give all the words another tag"} />
        <button class="primary" onClick=${click(accept)}>
          ${!picker.active && html`<${Key} name="Enter" />`}Accept ${plural(ticked().length, "word")}
        </button>
      </div>
      <div class="actions">
        ${current ? html`<${Button} command=${leave} />` : html`<span class="muted">Click a word to leave it out.</span>`}
        <span class="gap" /><${Button} command=${back} />
      </div>
    </footer>`;
}

export default {
  picker,
  commands,
  View,
  open,
  focus: () => screen.words[Math.max(0, screen.cursor)].tags[0],
  seen: () => screen.seen,
  restore: (words) => (screen.words = words),
  reload: () => show("words"),
  close: () => ["done", "undone"].forEach((steps) => (app[steps] = app[steps].filter((step) => !step.screen))),
};
