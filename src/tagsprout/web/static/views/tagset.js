// The tagset with this project's examples, and the form that adds, renames, merges and splits tags.

import { get } from "../api.js";
import { listCommands } from "../keys.js";
import { formDialog } from "../parts/dialogs.js";
import { Button, classes, follow, html, percent, Tag, Word } from "../parts/ui.js";
import { app, click, save } from "../store.js";

const list = { cursor: 0 };

const ACTIONS = {
  add: { key: "a", label: "Add a tag", field: "Its name" },
  describe: { key: "d", label: "Describe" },
  rename: { key: "r", label: "Rename", field: "Its new name" },
  merge: { key: "m", label: "Merge" },
  split: { key: "s", label: "Split", field: "The tags to split it into, with spaces between" },
};

function dialog(action) {
  const { label, field } = ACTIONS[action];
  const tag = action === "add" ? null : app.project.tags[list.cursor];
  const others = app.project.tags.filter((other) => other !== tag);

  function send({ names = "", description, upos }) {
    return save("tagset", { action, names: [...(tag ? [tag.name] : []), ...names.split(/\s+/).filter(Boolean)], description, upos });
  }

  const Fields = () => html`
    ${field && html`<label>${field}<input name="names" dir="auto" required autocomplete="off" /></label>`}
    ${action === "merge" && html`<label>The tag to merge it into
      <select name="names" required><option value="">Choose one</option>${others.map(({ name }) => html`<option>${name}</option>`)}</select>
    </label>`}
    ${(action === "add" || action === "describe") && html`
      <label>What it means, in plain words<input name="description" dir="auto" defaultValue=${tag?.description} autocomplete="off" /></label>
      <label>The nearest Universal Dependencies tag
        <select name="upos">
          <option value="">None</option>
          ${app.project.upos.map((name) => html`<option defaultSelected=${name === tag?.upos}>${name}</option>`)}
        </select>
      </label>`}`;
  return formDialog({ title: label, heading: html`${label} ${tag && html`<${Tag} name=${tag.name} />`}`, Fields, send });
}

const actions = Object.entries(ACTIONS).map(([action, { key, label }]) => (
  { keys: [key], label, run: () => (app.dialog = dialog(action)) }));

async function open() {
  list.cursor = Math.min(list.cursor, app.project.tags.length - 1);
  app.examples = await get("examples");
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
    <header class="heading"><h1>Tags</h1><span class="muted">Earlier answers follow every change, and Undo takes it back.</span></header>
    <ul class="list tagset" tabindex="0">${app.project.tags.map(row)}</ul>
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
