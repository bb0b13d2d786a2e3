// Beside every view: progress, the queue, and help for the tag in question.

import { act, app, click, show } from "../store.js";
import { hop, setQueue } from "../views/hopping.js";
import { BetterTag } from "./receipt.js";
import { classes, coloured, html, Line, number, percent, plural, Tag, tagNamed, Word } from "./ui.js";

export const QUEUES = {
  gain: "By expected gain", frequency: "By frequency", aside: "Skipped and not sure", split: "Answers with a split tag",
  drafts: "Unfinished drafts",
};

const Figure = ({ value, label }) => html`<div><b>${value === null ? "–" : number(value)}</b>${label}</div>`;

let target = Number(localStorage.getItem("target")) || 0.95;

function Outlook({ outlooks }) {
  const left = outlooks.find((one) => one.target === target) ?? outlooks[0];
  const choose = ({ target: select }) => {
    localStorage.setItem("target", (target = Number(select.value)));
    select.blur();
    app.render();
  };
  const needed = ({ answers }) => (answers === null ? "is too far off to say" : answers ? `takes about ${plural(answers, "more answer")}` : "seems to be reached");
  return html`<p class="outlook">${left && html`
    <select aria-label="The accuracy to reach" value=${left.target} onChange=${choose}>
      ${outlooks.map((one) => html`<option value=${one.target}>${percent(one.target)}</option>`)}
    </select> ${needed(left)}<br />
    <span class="muted">A rough estimate, from ${left.measured ? "your checks" : "the model's confidence"}</span>`}</p>`;
}

function Progress({ status }) {
  const { coverage, estimate, effort } = status;
  const { fewestChecks } = app.project;
  return html`<section class="progress" aria-label="Progress">
    <p><b>${percent(coverage)}</b> of the text is covered by answers${status.given && " or by your files' own tags"}</p>
    <div class="meter"><div style=${{ width: `${100 * coverage}%` }} /></div>
    <div class="figures">
      <${Figure} value=${effort.answers} label=${effort.answers === 1 ? "answer" : "answers"} />
      <${Figure} value=${effort.answers_an_hour} label="an hour" />
      <${Figure} value=${effort.words_an_hour} label="words an hour" />
    </div>
    ${estimate?.checked >= fewestChecks ? html`<p class="estimate"><b>${percent(estimate.accuracy)}</b> of tags are right<br />
        <span class="muted">95% interval ${percent(estimate.low)} to ${percent(estimate.high)}, from ${plural(estimate.checked, "check")}</span></p>`
      : html`<p class="estimate"><button class="link" onClick=${click(() => show("check"))}>
        ${estimate ? `${estimate.checked} of the ${fewestChecks} checks for a first estimate` : "Measure the accuracy with a blind check"}
      </button></p>`}
    <${Outlook} outlooks=${status.outlooks} />
    <${BetterTag} />
  </section>`;
}

// These come and go, so they stand below the tags, which must stay put under the mouse.
function Notices({ status: { estimate, drafts, misfits } }) {
  const caveats = estimate?.checked >= app.project.fewestChecks ? estimate.caveats : [];
  return caveats.length + drafts + misfits > 0 && html`<section class="notices">
    ${caveats.map((caveat) => html`<p>${caveat}</p>`)}
    ${drafts > 0 && html`<p><button class="link" onClick=${click(() => setQueue({ queue: "drafts" }))}>
      ${plural(drafts, "word")} with an unfinished draft</button></p>`}
    ${misfits > 0 && html`<p><button class="link warning" onClick=${click(() => show("answers", "misfits"))}>
      ${plural(misfits, "answer")} no longer ${misfits === 1 ? "fits" : "fit"} the texts</button></p>`}
  </section>`;
}

function Queue() {
  const change = (read) => ({ target }) => {
    const changed = read(target);
    target.blur();
    act(() => setQueue(changed));
  };
  return html`<section class="queue">
    <div>
      <select aria-label="Queue" value=${hop.queue} onChange=${change(({ value }) => ({ queue: value }))}>
        ${Object.entries(QUEUES).map(([queue, label]) => html`<option value=${queue}>${label}</option>`)}
      </select>
      <label><input type="checkbox" checked=${!hop.singletons} onChange=${change(({ checked }) => ({ singletons: !checked }))} />
        Skip singletons</label>
    </div>
    <p class="examples"><span class="muted">Next</span>
      ${hop.word?.upcoming.map((name) => html`<button class="link" tabindex="-1" onClick=${click(() => show("words", name))}><${Word} text=${name} /></button>`)}
    </p>
  </section>`;
}

let hovered = null;

function Palette({ picker }) {
  const hover = (name) => () => {
    hovered = name;
    app.render();
  };
  const { matches } = picker;
  return html`<section class="palette" aria-label="Tags" onMouseLeave=${hover(null)}>
    ${app.project.tags.map(({ name }) => html`<button tabindex="-1" style=${coloured(name)}
      class=${classes({ match: true, active: name === picker.highlighted, faded: picker.typed && !matches.includes(name) })}
      onMouseEnter=${hover(name)} onClick=${click((event) => picker.clicked(name, event))}>${name}</button>`)}
    ${picker.several() && html`<label><input type="checkbox" checked=${picker.adding}
      onChange=${({ target }) => (target.blur(), act(() => (picker.adding = !picker.adding)))} />Give several tags</label>`}
  </section>`;
}

function TagHelp({ tag, blind }) {
  const examples = app.examples.find(({ name }) => name === tag.name)?.words ?? [];
  const words = examples.filter(({ given }) => given || !blind).slice(0, 5);
  const guessed = words.some((word) => !word.given);
  return html`<section class="help" aria-live="polite">
    <p><${Tag} name=${tag.name} /> <span dir="auto">${tag.description}</span></p>
    ${words.map(({ line, given }) => html`<div class=${classes({ guessed: !given })}><${Line} line=${line} tag=${tag.name} /></div>`)}
    ${guessed && html`<p class="muted">The dotted examples are the model's guesses.</p>`}
  </section>`;
}

export function Sidebar() {
  const { picker, focus } = app.view;
  const tag = tagNamed(picker?.highlighted ?? (picker && hovered) ?? focus?.());
  return html`<aside tabindex="0" aria-label="Progress and tags">
    <${Progress} status=${app.status} />
    ${app.view === app.views.words && html`<${Queue} />`}
    ${picker && html`<${Palette} picker=${picker} />`}
    <${Notices} status=${app.status} />
    ${tag && html`<${TagHelp} tag=${tag} blind=${app.view === app.views.check} />`}
  </aside>`;
}
