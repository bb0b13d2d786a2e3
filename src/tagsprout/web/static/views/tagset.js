// The tagset with this project's examples, and the form that adds, renames, merges and splits tags.

import { get, post } from "../api.js";
import { listCommands } from "../keys.js";
import { Button, classes, follow, html, percent, Tag, Word } from "../parts/ui.js";
import { act, app, click, refreshStatus } from "../store.js";
import { openWord } from "./hopping.js";

const list = { cursor: 0 };

const ACTIONS = {
  add: { key: "a", label: "Add a tag", field: "Its name" },
  describe: { key: "d", label: "Describe" },
  rename: { key: "r", label: "Rename", field: "Its new name" },
  merge: { key: "m", label: "Merge", field: "The tag to merge it into" },
  split: { key: "s", label: "Split", field: "The tags to split it into, with spaces between" },
};

function dialog(action) {
  const { label, field } = ACTIONS[action];
  const tag = action === "add" ? null : app.project.tags[list.cursor];
  let problem = null;

  async function send(fields) {
    const names = [...(tag ? [tag.name] : []), ...(fields.names ?? "").split(/\s+/).filter(Boolean)];
    try {
      await post("tagset", { action, names, description: fields.description, upos: fields.upos });
    } catch (error) {
      problem = error.message;
      return;
    }
    await refreshStatus();
    await openWord();
    await open();
    app.dialog = null;
  }

  function submit(event) {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target));
    act(() => send(fields));
  }

  const View = () => html`<form onSubmit=${submit}>
    <h2>${label} ${tag && html`<${Tag} name=${tag.name} />`}</h2>
    ${field && html`<label>${field}<input name="names" required autocomplete="off" /></label>`}
    ${(action === "add" || action === "describe") && html`
      <label>What it means, in plain words<input name="description" defaultValue=${tag?.description} autocomplete="off" /></label>
      <label>The nearest Universal Dependencies tag
        <select name="upos">
          <option value="">None</option>
          ${app.project.upos.map((name) => html`<option selected=${name === tag?.upos}>${name}</option>`)}
        </select>
      </label>`}
    ${problem && html`<p class="warning" role="alert">${problem}</p>`}
    <button class="primary">${label}</button>
  </form>`;
  return { View, commands: () => [{ keys: ["Escape"], run: () => (app.dialog = null) }] };
}

const actions = Object.entries(ACTIONS).map(([action, { key, label }]) => (
  { keys: [key], label, run: () => (app.dialog = dialog(action)) }));

async function open() {
  app.examples = await get("examples");
  list.cursor = Math.min(list.cursor, app.project.tags.length - 1);
}

function View() {
  const row = (tag, at) => {
    const { share = 0, words = [] } = app.examples.find(({ name }) => name === tag.name) ?? {};
    return html`<li class=${classes({ row: true, cursor: at === list.cursor })}
        ref=${at === list.cursor ? follow : null} onClick=${click(() => (list.cursor = at))}>
      <span><${Tag} name=${tag.name} /></span>
      <span class="count">${percent(share)}</span>
      <span dir="auto">${tag.description} ${tag.upos && tag.upos !== tag.name && html`<span class="muted">(${tag.upos})</span>`}</span>
      <span class="examples">${words.map(({ name }) => html`<${Word} text=${name} />`)}</span>
    </li>`;
  };
  return html`
    <header class="heading"><h1>Tags</h1><span class="muted">Earlier answers follow every change.</span></header>
    <ul class="list tagset">${app.project.tags.map(row)}</ul>
    <footer class="answer"><div class="actions">${actions.map((one) => html`<${Button} command=${one} />`)}</div></footer>`;
}

export default {
  title: "Tags",
  key: "t",
  View,
  open,
  commands: () => [...actions, ...listCommands(list, app.project.tags.length)],
  focus: () => app.project.tags[list.cursor]?.name,
};
