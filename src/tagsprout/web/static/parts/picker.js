// Choosing tags by typing the start of their names.

import { app, click } from "../store.js";
import { classes, coloured, html, Tag } from "./ui.js";

export class Picker {
  typed = "";
  choice = 0;
  chosen = []; // Tags already picked, main tag first.
  adding = false; // Whether a click keeps its tag and waits for another.
  likely = []; // Among the tags that match, these come first.

  // `apply` gets the tags once they are picked. `several` says whether there may be more than one.
  constructor(apply, several = () => false) {
    Object.assign(this, { apply, several });
  }

  reset(likely = this.likely) {
    Object.assign(this, { typed: "", choice: 0, chosen: [], adding: false, likely });
  }

  matching(text) {
    const typed = text.toLowerCase();
    const fit = (name) => [name === text, name.toLowerCase() === typed, name.toLowerCase().startsWith(typed),
      name.toLowerCase().includes(typed)].indexOf(true);
    const names = new Set([...this.likely, ...app.project.tags.map((tag) => tag.name)]);
    const free = [...names].filter((name) => fit(name) >= 0 && !this.chosen.includes(name));
    const starting = free.filter((name) => fit(name) < 3);
    return (starting.length ? starting : free).sort((a, b) => fit(a) - fit(b));
  }

  get matches() {
    return this.typed ? this.matching(this.typed) : [];
  }

  get highlighted() {
    return this.matches[this.choice];
  }

  get active() {
    return this.typed !== "" || this.chosen.length > 0;
  }

  // All that is picked or typed so far. A button that goes on from here must not pass over a slip.
  get tags() {
    if (this.typed && !this.highlighted) throw new Error(`No tag has the name “${this.typed}”. Correct it, or clear it.`);
    return [...this.chosen, ...this.matches.slice(this.choice, this.choice + 1)];
  }

  // Whether the key is the picker's, even if it is also a command's.
  claims(key) {
    if (this.active && /^(Enter|Escape|Backspace| )$/.test(key)) return true;
    if (this.typed) return key.length === 1 || key === "ArrowLeft" || key === "ArrowRight";
    return !/^[1-9]$/.test(key) && app.project.tags.some((tag) => tag.name[0] === key);
  }

  // `fallback` is the key's Latin letter, which is used if its own letter is in no tag.
  press(key, fallback) {
    const { matches, highlighted } = this;
    if (fallback === " ") return this.press(fallback);
    if (key === "Escape") return this.reset();
    if (key === "Backspace") return this.typed ? this.type(this.typed.slice(0, -1)) : this.chosen.pop();
    if (this.typed && (key === "ArrowLeft" || key === "ArrowRight")) {
      const step = key === "ArrowLeft" ? matches.length - 1 : 1;
      return (this.choice = (this.choice + step) % (matches.length || 1));
    }
    if (key === " ") return highlighted && this.several() && this.keep(highlighted);
    if (key === "Enter") return this.active && (highlighted || !this.typed) && this.finish(highlighted);
    if (key.length > 1 && !fallback) return undefined;
    const own = !fallback || this.matching(this.typed + key).length > 0;
    return this.type(this.typed + (own ? key : fallback));
  }

  type(text) {
    Object.assign(this, { typed: text, choice: 0 });
  }

  keep(tag) {
    this.chosen = [...new Set([...this.chosen, tag])];
    this.type("");
  }

  // What was typed stays until it is saved, so that a failed write can be tried again.
  async finish(...last) {
    await this.apply([...new Set([...this.chosen, ...last.filter(Boolean)])]);
    this.reset();
  }

  clicked(tag, event) {
    return (event.shiftKey || this.adding) && this.several() ? this.keep(tag) : this.finish(tag);
  }
}

// A real input, so that input methods and screen readers work. Plain keys arrive through `press`.
export function TagEntry({ picker, prompt }) {
  const focus = (input) => input && !app.dialog && document.activeElement === document.body && input.focus();
  const composed = ({ target: { value }, isComposing }) => {
    picker.type(value);
    if (!isComposing) app.render();
  };
  return html`<div class="entry">
    ${picker.chosen.map((name) => html`<button class="chosen" aria-label=${`Remove ${name}`}
      onClick=${click(() => (picker.chosen = picker.chosen.filter((other) => other !== name)))}><${Tag} name=${name} />✕</button>`)}
    <input aria-label=${prompt} dir="auto" value=${picker.typed} placeholder=${picker.active ? "another tag, or Enter" : prompt}
      class=${classes({ short: picker.typed })} autocomplete="off" spellcheck=${false}
      ref=${(input) => queueMicrotask(() => focus(input))} onInput=${composed} />
    ${picker.matches.slice(Math.max(0, picker.choice - 5)).slice(0, 6).map((name) => html`
      <button class=${classes({ match: true, active: name === picker.highlighted })} tabindex="-1"
        style=${coloured(name)} onClick=${click((event) => picker.clicked(name, event))}>${name}</button>`)}
    ${picker.typed && !picker.highlighted && html`<span class="warning" role="alert">No tag has that name.</span>`}
  </div>`;
}
