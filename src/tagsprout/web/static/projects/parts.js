// Small pieces of the project pages.

import { html } from "../parts/ui.js";
import { act } from "./state.js";

export const Heading = ({ title, children }) => html`<header class="heading"><h1>${title}</h1>${children}</header>`;

// A button that opens the system's file chooser.
export function FileButton({ label, take, kind = "outlined", ...options }) {
  function chosen({ target }) {
    const files = [...target.files];
    target.value = "";
    if (files.length) act(() => take(files));
  }
  return html`<button type="button" class=${kind} onClick=${(event) => event.currentTarget.nextSibling.click()}>${label}</button>
    <input type="file" hidden ...${options} onChange=${chosen} />`;
}

// `options` are pairs of a value and its label.
export const Choice = ({ label, value, options, change }) => html`<label class="choice">${label}
  <select aria-label=${label} onChange=${({ target: { value: chosen } }) => act(() => change(chosen))}>
    ${options.map(([one, text]) => html`<option key=${one} value=${one} selected=${one === value}>${text}</option>`)}
  </select></label>`;

export const Tick = ({ label, value, change }) => html`<label class="tick">
  <input type="checkbox" checked=${value} onChange=${({ target: { checked } }) => act(() => change(checked))} />${label}</label>`;

export const Notices = ({ notices }) => notices?.length > 0
  && html`<ul class="notices">${notices.map((text) => html`<li>${text}</li>`)}</ul>`;
