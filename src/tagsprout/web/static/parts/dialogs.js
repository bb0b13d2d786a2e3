// The search box, the menu and the list of keys.

import { get, post } from "../api.js";
import { listCommands } from "../keys.js";
import { act, app, click, show } from "../store.js";
import { hop, setQueue } from "../views/hopping.js";
import { QUEUES } from "./sidebar.js";
import { Button, classes, follow, html, Key, number, Tags, Word } from "./ui.js";

const close = { keys: ["Escape"], run: () => (app.dialog = null) };

export function search() {
  const found = { words: [], cursor: 0, query: "", searched: "" };

  async function look() {
    if (found.searched === found.query) return;
    const text = found.query;
    Object.assign(found, { words: await get("search", { text }), searched: text, cursor: 0 });
  }

  function typed({ target }) {
    found.query = target.value;
    act(look);
  }

  // Keys that were typed before the box could take them.
  const picker = {
    claims: (key) => key.length === 1 || key === "Backspace",
    press(key) {
      if (this.claims(key)) found.query = key === "Backspace" ? found.query.slice(0, -1) : found.query + key;
      return look();
    },
  };

  const row = (word, at) => html`<li class=${classes({ row: true, cursor: at === found.cursor })}
      ref=${at === found.cursor ? follow : null} onClick=${click(() => show("words", word.name))}>
    <${Word} text=${word.name} /><span class="gap" />
    <${Tags} names=${word.tags} guess=${!word.given} /><span class="count">${number(word.count)}×</span>
  </li>`;
  const View = () => html`<div class="search">
    <input type="search" dir="auto" aria-label="Search" placeholder="Find a word. *ing finds an ending."
      value=${found.query} onInput=${typed} />
    <ul class="list">${found.words.map(row)}</ul>
    ${found.query && !found.words.length && html`<p class="muted">No word matches.</p>`}
  </div>`;
  const enter = () => found.words.length > 0 && show("words", found.words[found.cursor].name);
  return { View, picker, commands: () => [close, { keys: ["Enter"], run: enter }, ...listCommands(found, found.words.length)] };
}

async function finish() {
  await post("finish");
  app.finished = true;
}

export function menu(globalCommands) {
  const places = Object.entries(app.views).filter(([, view]) => view.key)
    .map(([name, view]) => ({ keys: [view.key], label: view.title, run: () => show(name) }));
  const queues = Object.entries(QUEUES)
    .map(([queue, label], at) => ({ keys: [`${at + 1}`], label, run: () => setQueue({ queue }) }));
  const singletons = {
    keys: ["s"],
    label: hop.singletons ? "Skip singletons" : "Include singletons",
    run: () => setQueue({ singletons: !hop.singletons }),
  };
  const quit = { keys: ["q"], label: "Finish, and write the results", run: finish };
  // A tagset may use a command's own key for a tag, so every command is here too.
  const passed = [...globalCommands, ...app.view.commands()].filter(({ keys }) => /^[^\w ]$/.test(keys[0]))
    .map((command) => ({ ...command, run: () => (close.run(), command.run()) }));
  const column = (title, commands) => html`<div><h2>${title}</h2>${commands.map((one) => html`<${Button} command=${one} />`)}</div>`;
  const View = () => html`<div class="columns">
    ${column("Go to", [...places, quit])}${column("Queue", [...queues, singletons])}
  </div>`;
  return { View, commands: () => [close, ...places, ...queues, singletons, quit, ...passed] };
}

export function keyHelp(globalCommands) {
  const typing = [
    { keys: ["a–z"], label: "Type the start of a tag's name" },
    { keys: ["ArrowRight"], label: "While typing: the next match" },
    { keys: [" "], label: "While typing: keep it, and add another" },
    { keys: ["1–5"], label: "Take a suggestion" },
  ];
  const column = (title, commands) => html`<div><h2>${title}</h2>
    ${commands.filter(({ label }) => label).map(({ keys, label }) => html`<p><${Key} name=${keys[0]} />${label}</p>`)}
  </div>`;
  const View = () => html`<div class="columns">
    ${column("Here", app.view.commands())}
    <div>${column("Tags", typing)}${column("Everywhere", globalCommands)}</div>
  </div>`;
  return { View, commands: () => [close, { ...close, keys: ["?", "Enter"] }] };
}
