// Notes on a word or on one of its uses: the strip that shows them, and the form that writes them.

import { app, save } from "../store.js";
import { formDialog } from "./dialogs.js";
import { html, Word } from "./ui.js";

// What was typed into a form that was closed without saving.
const unsaved = new Map();

export const hasNote = (notes, about) => notes.some((note) => note.about === about);

export const NoteMark = () => html`<span class="noted" role="img" aria-label="has a note">✎</span>`;

export function Notes({ notes, word, token }) {
  const shown = notes.filter(({ about }) => about === word || about === token);
  return shown.length > 0 && html`<ul class="notes" aria-label="Notes" tabindex="0">${shown.map((note) => html`<li>
    <span class="muted">${note.about === word ? "On the word" : "On this use"}${!note.own && html`, by <bdi>${note.annotator}</bdi>`}</span>
    <span dir="auto">${note.text}</span>
  </li>`)}</ul>`;
}

// `targets` are the word and perhaps a token's number. `saved` runs after a note is written.
export function noteDialog(word, targets, notes, saved) {
  const own = (about) => notes.findLast((note) => note.about === about && note.own);
  const enter = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  const Fields = () => html`
    ${targets.map((about) => html`<label>${about === word ? "On the word, wherever it is used" : "On this use alone"}
      <textarea data-first dir="auto" rows="3" maxlength=${app.project.longestNote} value=${unsaved.get(about) ?? own(about)?.text ?? ""}
        onInput=${({ target }) => unsaved.set(about, target.value)} onKeyDown=${enter} /></label>`)}
    <p class="muted">Enter saves, and Shift+Enter starts a new line. To remove a note, empty it.</p>`;

  async function send() {
    for (const about of targets.filter((one) => unsaved.has(one))) {
      const text = unsaved.get(about).trim();
      if (text !== (own(about)?.text ?? "")) await save("note", { about, text, replaces: own(about)?.id });
      unsaved.delete(about);
    }
    await saved();
  }

  return formDialog({ title: "Note", heading: html`A note on <${Word} text=${word} />`, verb: "Save", Fields, send });
}
