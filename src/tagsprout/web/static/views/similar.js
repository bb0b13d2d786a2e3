// A screen of similar words, accepted together.

import { get } from "../api.js";
import { listCommands } from "../keys.js";
import { Picker, TagEntry } from "../parts/picker.js";
import { Button, classes, follow, html, Key, Line, number, plural, Tag, Word } from "../parts/ui.js";
import { click, save, show } from "../store.js";
import { hop, openWord } from "./hopping.js";

const screen = { words: [], cursor: -1 };

const picker = new Picker(([tag]) => {
  const changed = screen.cursor < 0 ? screen.words : [screen.words[screen.cursor]];
  changed.forEach((word) => Object.assign(word, { tag, left: word.left && screen.cursor < 0 }));
});

// The screen holds no more words than fit, so that none is accepted unseen.
async function open(tag) {
  const limit = Math.max(3, Math.floor((innerHeight - 240) / 34));
  const words = await get("similar", { name: hop.word.name, tag, limit, singletons: hop.singletons });
  Object.assign(screen, { words, cursor: -1 });
  picker.reset(hop.word.likely);
}

const kept = () => screen.words.filter((word) => !word.left);

async function accept() {
  if (kept().length) await save("answer/words", { words: kept().map((word) => [word.name, [word.tag]]) });
  await openWord();
  await show("words");
}

function toggle(row) {
  screen.cursor = row;
  if (row >= 0) screen.words[row].left = !screen.words[row].left;
}

const leave = { keys: [" "], label: "Leave this word out", run: () => toggle(screen.cursor) };
const back = { keys: ["Escape", "+"], label: "Back", run: () => show("words") };
const commands = () => [
  { keys: ["Enter"], label: "Accept the ticked words", run: accept },
  leave,
  back,
  ...listCommands(screen, screen.words.length, -1),
];

function View() {
  const current = screen.words[screen.cursor];
  const row = (word, at) => html`<li key=${word.name} ref=${at === screen.cursor ? follow : null}
      class=${classes({ row: true, cursor: at === screen.cursor, left: word.left })} onClick=${click(() => toggle(at))}>
    <span class="tick" role="checkbox" aria-checked=${!word.left}>${word.left ? "" : "✓"}</span>
    <span class="count">${number(word.count)}×</span>
    <${Line} line=${word.line} tag=${word.tag} />
    <span class="verdict"><${Tag} name=${word.tag} guess=${word.left} /></span>
  </li>`;
  return html`
    <header class="heading"><h1>Words like <${Word} text=${screen.words[0].name} /></h1></header>
    <ul class="list similar">${screen.words.map(row)}</ul>
    <footer class="answer">
      <div class="bar">
        <${TagEntry} picker=${picker}
          prompt=${current ? "Type another tag for this word" : "Type another tag for all, or go down to a word"} />
        <button class="primary" onClick=${click(accept)}><${Key} name="Enter" />Accept ${plural(kept().length, "word")}</button>
      </div>
      <div class="actions"><${Button} command=${leave} /><span class="gap" /><${Button} command=${back} /></div>
    </footer>`;
}

export default { picker, commands, View, open, focus: () => screen.words[Math.max(0, screen.cursor)].tag };
