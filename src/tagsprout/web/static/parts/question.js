// What every kind of question shows: why it is asked, and its suggestions.

import { click } from "../store.js";
import { classes, html, Key, percent, Tag, Word } from "./ui.js";

// The odd parts are words of the text.
export const Why = ({ word: { why } }) => why.length > 0
  && html`<p class="why">${why.map((part, at) => (at % 2 ? html`<${Word} text=${part} />` : part))}</p>`;

function Suggestion({ suggestion: { key, tags, chances, why }, picker, usual }) {
  return html`<button class=${classes({ suggestion: true, first: key === "1" && usual && !picker.active })} title=${why}
      onClick=${click(() => picker.finish(...tags))}>
    <${Key} name=${key} />
    ${tags.map((name, at) => html`<${Tag} name=${name} />${chances[at] && html`<small>${percent(chances[at])}</small>`}`)}
  </button>`;
}

// `usual` says that Enter would take the first.
export function Suggestions({ word: { suggestions, translations }, picker, usual }) {
  const sources = [...new Set(suggestions.map(({ source }) => source))];
  return html`<div class="suggestions">${sources.map((source) => html`<div role="group" aria-label=${source}>
    <small>${source}</small>
    ${suggestions.filter((one) => one.source === source).map((one) => html`<${Suggestion} suggestion=${one} picker=${picker} usual=${usual} />`)}
  </div>`)}${translations.length > 0 && html`<div role="group" aria-label="likely translations">
    <small>likely translations</small><bdi class="meanings">${translations.join(", ")}</bdi>
  </div>`}</div>`;
}
