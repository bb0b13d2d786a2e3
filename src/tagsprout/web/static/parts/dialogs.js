// The search box, the menu and the list of keys.

import { get, post, projectPage } from "../api.js";
import { listCommands } from "../keys.js";
import { act, app, click, show } from "../store.js";
import { hop, setQueue } from "../views/hopping.js";
import { QUEUES } from "./sidebar.js";
import { Button, classes, follow, html, Key, number, Tags, Word } from "./ui.js";

export const close = { keys: ["Escape"], run: () => (app.dialog = null) };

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
    claims: (key) => /^(.|\P{ASCII}+|Backspace)$/u.test(key),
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
    <input type="search" dir="auto" aria-label="Find a word" placeholder="Find a word. *ing finds an ending."
      value=${found.query} onInput=${typed} />
    <ul class="list">${found.words.map(row)}</ul>
    ${found.query && !found.words.length && html`<p class="muted">No word matches.</p>`}
  </div>`;
  const enter = () => found.words.length > 0 && show("words", found.words[found.cursor].name);
  return { title: "Find a word", View, picker, commands: () => [close, { keys: ["Enter"], run: enter }, ...listCommands(found, found.words.length)] };
}

async function finish() {
  if (projectPage("downloads")) location.assign(projectPage("downloads"));
  else app.finished = await post("finish");
}

// A dialog that is a form. `send` gets its fields, and the dialog stays open to show why that failed.
export function formDialog({ title, heading = title, verb = title, Fields, send }) {
  let problem = null;

  function submit(event) {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target));
    act(async () => {
      if (app.dialog !== dialog) return; // It was sent twice.
      try {
        await send(fields);
        app.dialog = null;
      } catch (error) {
        if (error.stale) throw error;
        problem = error.message;
      }
    });
  }

  const View = () => html`<form onSubmit=${submit}>
    <h2>${heading}</h2>
    <${Fields} />
    ${problem && html`<p class="warning" role="alert">${problem}</p>`}
    <button class="primary">${app.saving ? "Saving…" : verb}</button>
  </form>`;
  const dialog = { title, View, commands: () => [close] };
  return dialog;
}

const closing = (command) => ({ ...command, terse: false, run: () => (close.run(), command.run()) });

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
  const passed = [...app.view.commands(), ...globalCommands].filter(({ keys }) => /^[^\w ]$/.test(keys[0])).map(closing);
  const column = (title, commands) => html`<div><h2>${title}</h2>${commands.map((one) => html`<${Button} command=${one} />`)}</div>`;
  const View = () => html`<div class="columns">
    ${column("Go to", [...places, quit])}${column("Queue", [...queues, singletons])}
  </div>`;
  return { title: "Menu", View, commands: () => [close, ...places, ...queues, singletons, quit, ...passed] };
}

export function keyHelp(globalCommands) {
  const typing = [
    { keys: ["a–z"], label: "Type the start of a tag's name" },
    { keys: ["ArrowRight"], label: "While typing: the next match" },
    { keys: [" "], label: "While typing: keep it, and add another" },
    { keys: ["1–6"], label: "Take a suggestion" },
  ];
  const column = (title, commands) => html`<div><h2>${title}</h2>
    ${commands.filter(({ label }) => label).map((one) => (one.run
      ? html`<${Button} command=${closing(one)} />` : html`<p><${Key} name=${one.keys[0]} />${one.label}</p>`))}
  </div>`;
  const View = () => html`<div class="columns">
    <div class="many">${column("Here", app.view.commands())}</div>
    <div>${column("Tags", typing)}${column("Everywhere", globalCommands)}</div>
  </div>`;
  return { title: "Keys", View, commands: () => [close, { ...close, keys: ["?", "Enter"] }] };
}
