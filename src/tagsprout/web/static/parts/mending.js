// The form that splits a token, joins it to a neighbour, or makes it a variant of another word.

import { get } from "../api.js";
import { undo } from "../history.js";
import { app, click, save } from "../store.js";
import { formDialog } from "./dialogs.js";
import { classes, html, number, plural, Tags, Word } from "./ui.js";

const lettersOf = (text) => [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);
const wordsOf = (text) => text.split(/\s+/).filter(Boolean);

// What can be done to this token. `start` is what its box first holds.
function ways({ own, previous, next }) {
  const join = (stretch, label) => stretch && { label, stretch, prompt: "The one word that they are", start: stretch.form };
  const single = own.tokens.length === 1;
  return [
    single && { label: "Split it", stretch: own, prompt: "Its words, with spaces between", start: own.words.join(" "), splits: true },
    join(next, "Join it to the next"),
    join(previous, "Join it to the one before"),
    { label: "It is a variant spelling", stretch: own, prompt: "The word that it stands for", start: own.words.join(""), variant: true },
    own.words.join(" ") !== own.tokens.join(" ") || own.words.length !== own.tokens.length
      ? { label: "Put it back as it is written", stretch: own, words: own.tokens } : null,
  ].filter(Boolean);
}

// The token's letters, with a place to click between each two.
function Cuts({ typed, change }) {
  const letters = wordsOf(typed).flatMap((word) => lettersOf(word).map((letter, at) => ({ letter, cut: at === 0 })));
  const toggled = (place) => letters.map(({ letter, cut }, at) => (cut !== (at === place) ? " " : "") + letter).join("").trim();
  return html`<div class="cuts word" dir=${app.project.direction}>${letters.map(({ letter, cut }, at) => html`
    ${at > 0 && html`<button type="button" tabindex="-1" class=${classes({ cut })} aria-label=${`Cut before letter ${at + 1}`}
      aria-pressed=${cut} onClick=${() => change({ typed: toggled(at) })} />`}<bdi>${letter}</bdi>`)}
  </div>`;
}

export async function mendDialog(token, everywhere) {
  const found = await get("mending", { token });
  const all = ways(found);
  const form = { way: all[0], typed: all[0].start, everywhere };
  const change = (changed) => (Object.assign(form, changed), app.render());

  const Choice = ({ name, checked, changed, children }) => html`<label class="choice">
    <input type="radio" name=${name} checked=${checked} onChange=${() => change(changed)} />${children}</label>`;

  function Fields() {
    const { way, typed } = form;
    const { uses } = way.stretch;
    return html`
      <div role="radiogroup" aria-label="What is wrong">${all.map((one) => html`
        <${Choice} name="way" checked=${one === way} changed=${{ way: one, typed: one.start }}>
          ${one.label}${one.stretch !== found.own && html`<${Word} text=${one.stretch.tokens.join(" + ")} />`}<//>`)}
      </div>
      ${way.splits && html`<${Cuts} typed=${typed} change=${change} />`}
      ${way.prompt && html`<label>${way.prompt}
        <input class="word" dir="auto" required autocomplete="off" value=${typed} onInput=${({ target }) => change({ typed: target.value })} /></label>`}
      ${way.variant && found.alike.length > 0 && html`<p class="alike"><span class="muted">Spelled alike</span>
        ${found.alike.map((word) => html`<button type="button" onClick=${() => change({ typed: word })}><${Word} text=${word} /></button>`)}</p>`}
      <div role="radiogroup" aria-label="Where">
        <${Choice} name="where" checked=${!form.everywhere} changed=${{ everywhere: false }}>Only here<//>
        <${Choice} name="where" checked=${form.everywhere} changed=${{ everywhere: true }}>
          ${uses === 1 ? "Here" : `All ${number(uses)} uses`}, and in later texts<//>
      </div>
      <p class="muted">Your file stays as it is. The text is analysed again, which takes a moment.</p>`;
  }

  function send() {
    const { way, typed } = form;
    const words = way.words ?? (way.splits ? wordsOf(typed) : [typed]);
    return save("mend", { first: way.stretch.first, last: way.stretch.last, words, everywhere: form.everywhere });
  }

  return formDialog({ title: "Mend", heading: html`Mend <${Word} text=${found.own.form} />`, Fields, send });
}

// What the mend that was just made has set aside. It stays until the next answer.
export function Displaced() {
  const lost = app.receipt?.answer?.displaced;
  if (!lost) return null;
  const { answers, named, categories } = lost;
  return html`<div class="banner" role="alert">
    <span><b>This mend sets aside what was said about the old words.</b>
      ${answers > 0 && html` ${plural(answers, "answer")} no longer ${answers > 1 ? "count" : "counts"}:
        ${named.map(({ word, tags }) => html` <span class="summary"><${Word} text=${word} /><${Tags} names=${tags} /></span>`)}${answers > named.length && " …"}`}
      ${categories > 0 && ` The file's own category is not used for ${plural(categories, "word")}.`} Tag the new words, or undo the mend.</span>
    ${app.receipt.verb === "Saved" && html`<button onClick=${click(undo)}>Undo the mend</button>`}
    <button onClick=${click(() => (app.receipt = null))}>Dismiss</button>
  </div>`;
}
