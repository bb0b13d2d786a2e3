// The blind sample. Nothing here may hint at the model's tag.

import { get } from "../api.js";
import { Picker, TagEntry } from "../parts/picker.js";
import { Button, Empty, html } from "../parts/ui.js";
import { app, save } from "../store.js";

let line = null;
let seen = 0;

const picker = new Picker(([tag]) => check(tag));

async function open() {
  ({ line, seen } = await get("check"));
  picker.reset();
}

async function check(tag) {
  if (!line) return;
  await save("check", { token: line.token, tag });
  await open();
}

const unsure = { keys: [","], label: "Not sure", run: () => check(null) };

function View() {
  if (!line) return html`<${Empty} title="There is nothing left to check" />`;
  return html`
    <header class="heading">
      <h1>Blind check</h1>
      <span class="muted">Tag random tokens, with no suggestions. The model never learns from these.</span>
    </header>
    <div class="list blind" tabindex="0" aria-live="polite">
      <p class="word" dir=${app.project.direction}>${line.before} <mark>${line.word}</mark> ${line.after}</p>
      ${line.gloss && html`<p class="gloss" dir="auto">${line.gloss}</p>`}
      ${line.translation && html`<q dir="auto">${line.translation}</q>`}
    </div>
    <footer class="answer">
      <div class="bar"><${TagEntry} picker=${picker} prompt="Type the tag of the marked word" /></div>
      <div class="actions">
        <span class="muted">100 checks place the accuracy within about 8 points, and 400 within 4.</span>
        <span class="gap" /><${Button} command=${unsure} />
      </div>
    </footer>`;
}

export default { title: "Check", key: "c", picker, commands: () => [unsure], View, open, seen: () => seen };
