// Small pieces of every view. Corpus text only ever becomes text nodes, never markup.

import { app, click } from "../store.js";
import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export const html = htm.bind(h);

export const number = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");

export const tagNamed = (name) => app.project.tags.find((tag) => tag.name === name);
export const textOf = (token) => app.project.texts.findLast(({ first }) => first <= token);
export const coloured = (name) => ({ "--colour": tagNamed(name)?.colour ?? "#6b7280" });

// Keeps the element under the cursor in sight.
let lastFollowed;
export function follow(element) {
  if (element && element !== lastFollowed) queueMicrotask(() => element.scrollIntoView({ block: "nearest" }));
  lastFollowed = element ?? lastFollowed;
}

export const Tag = ({ name, guess }) =>
  html`<bdi class=${classes({ tag: true, guess })} style=${coloured(name)}>${name}</bdi>`;

export const Tags = ({ names, guess }) =>
  html`<span class="tags">${names.map((name) => html`<${Tag} name=${name} guess=${guess} />`)}</span>`;

export const Word = ({ text }) => html`<bdi class="word">${text}</bdi>`;

// The direction is the corpus's, so in a right-to-left script the words before stand on the right.
export const Line = ({ line, tag }) => html`
  <span class="line" dir=${app.project.direction} style=${coloured(tag ?? line.tag)}>
    <span class="before"><span>${line.before}</span></span>
    <mark>${line.word}</mark>
    <span class="after"><span>${line.after}</span></span>
  </span>`;

const KEY_NAMES = {
  ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", " ": "Space",
  PageUp: "PgUp", PageDown: "PgDn", z: "Z", y: "Y",
};

export const Key = ({ name }) =>
  html`<kbd>${name.split(/(?<=.)\+/).map((part) => KEY_NAMES[part] ?? part).join(" ")}</kbd>`;

// A command that `repeats` only moves about, so it takes clicks in quick succession.
export const Button = ({ command, active }) => html`
  <button class=${classes({ active })} aria-pressed=${active} data-repeats=${command.repeats}
      title=${command.terse ? command.keys[0] : null} onClick=${click(command.run)}>
    ${!command.terse && html`<${Key} name=${command.keys[0]} />`}${command.label}
  </button>`;

export const Empty = ({ title, children }) => html`<div class="empty"><h2>${title}</h2>${children}</div>`;

const KINDS = { skip: "skipped", unsure: "not sure", check: "blind check", note: "note" };
const CHANGES = { add: "added", describe: "described", rename: "renamed", merge: "merged into", split: "split into", change: "became" };

function Change({ answer: { action, old, tags } }) {
  const gone = action === "split" ? old : old.filter((name) => !tags.includes(name));
  return html`<span class="summary">
    <${Tags} names=${gone} guess /><span class="muted">${CHANGES[action]}</span><${Tags} names=${tags} />
  </span>`;
}

const MENDS = { split: "split into", join: "joined as", variant: "stands for", unmend: "stays as written" };

const Mend = ({ answer: { word, how, into, everywhere } }) => html`<span class="summary">
  <${Word} text=${word} /><span class="muted">${MENDS[how]}</span>
  ${how !== "unmend" && html`<${Word} text=${into.join(" + ")} />`}<span class="muted">${everywhere ? "everywhere" : "once"}</span>
</span>`;

// What an answer said, in one line.
export function Summary({ answer }) {
  const { kind, word, words, tags, lines, text, asked } = answer;
  if (kind === "retag") return html`<${Change} answer=${answer} />`;
  if (kind === "mend") return html`<${Mend} answer=${answer} />`;
  return html`<span class="summary">
    <${Word} text=${word} />
    ${words > 1 && html`<span class="muted">and ${plural(words - 1, "more word")}</span>`}
    <${Tags} names=${tags} />
    ${lines > 1 && html`<span class="muted">${plural(lines, words || asked ? "line" : "token")}</span>`}
    ${asked === "again" && kind === "answer" && html`<span class="muted">second look</span>`}
    ${KINDS[kind] && html`<span class="muted">${text === "" ? "note removed" : KINDS[kind]}</span>`}
  </span>`;
}

// A translation in parts, of which the odd ones are a word's counterparts.
export const Marked = ({ parts = [] }) =>
  parts.some(Boolean) && html`<q dir="auto">${parts.map((part, at) => (at % 2 ? html`<mark>${part}</mark>` : part))}</q>`;
