// The language's settings, beside what the orthography check proposes for them.

import { html, Word } from "../parts/ui.js";
import { Choice, Heading, Tick } from "./parts.js";
import { act, click, finished, get, post, readBeside, state } from "./state.js";

const shown = { settings: null, findings: null };

async function open() {
  shown.settings = await get("settings");
  readBeside("orthography", {}, (findings) => (shown.findings = findings));
}

async function change(changes, path = "settings") {
  await post(path, changes);
  state.said = "Saved";
  await open();
}

// The box is drawn anew only when its setting changes, so nothing that is being typed is lost.
function Field({ name, label, help }) {
  const value = shown.settings.values[name];
  const isList = Array.isArray(value);
  const text = isList ? value.join(" ") : value;
  const read = (typed) => (isList ? typed.split(/\s+/).filter(Boolean) : typed.replace(/\s/g, ""));
  const show = (input) => input && input.dataset.saved !== text && (input.value = input.dataset.saved = text);
  return html`<label class="field">${label}
    <input name=${name} class="word" dir="auto" autocomplete="off" spellcheck=${false} ref=${show}
      onChange=${({ target: { value: typed } }) => act(() => change({ [name]: read(typed) }))} />
    <small>${help}</small></label>`;
}

const Select = ({ name, label, options, path }) => html`<${Choice} label=${label} value=${shown.settings.values[name]}
  options=${Object.entries(options)} change=${(value) => change({ [name]: value }, path)} />`;

function Facts() {
  const { facts } = shown.settings.values;
  const others = shown.settings.facts.filter((fact) => !facts.includes(fact)).map((fact) => [fact, fact]);
  const add = (event) => (event.preventDefault(), act(() => change({ facts: [...facts, event.target.fact.value] })));
  return html`<form class="choices" onSubmit=${add}>
    <label class="choice">What you know of its grammar<select name="fact" required><option value="">Choose a fact…</option>${others.map(([fact]) => html`<option key=${fact}>${fact}</option>`)}</select></label>
    <button class="outlined">Add</button>
    ${facts.map((fact) => html`<button type="button" class="chip" aria-label=${`Remove ${fact}`}
      onClick=${click(() => change({ facts: facts.filter((other) => other !== fact) }))}>${fact} ×</button>`)}
  </form>`;
}

const ACCEPTING = { letter: "Read it as a letter", case: "Use Turkic capitals", clitic: "Split them off", "look-alike": "Count each pair as one word" };

async function accept({ variants, change: changes }) {
  if (!variants.length) return change(changes);
  await post("variants", { pairs: variants });
  if (await finished()) state.said = "Saved";
  return open();
}

function Finding({ finding }) {
  const { kind, summary, examples, applied, fix } = finding;
  const offered = !applied && Object.keys(finding.change).length + finding.variants.length > 0;
  return html`<div class=${applied ? "finding" : "finding open"}>
    <p>${summary}</p>
    <p class="specimens">${examples.map((text) => html`<${Word} text=${text} />`)}</p>
    ${(applied || kind === "look-alike") && html`<p class="muted">${applied ? "In force." : `${fix} Or leave the texts as they are:`}</p>`}
    ${offered && html`<button class="primary" onClick=${click(() => accept(finding))}>${ACCEPTING[kind] ?? "Accept"}</button>`}
  </div>`;
}

function View() {
  const { settings, findings } = shown;
  return html`
    <${Heading} title="Settings"><span class="muted">Each change is saved at once. Your answers are kept.</span><//>
    <div class="split halves">
      <section class="panel" aria-label="Settings">${settings && html`
        <${Field} name="letters" label="Marks and digits that are letters" help="Such as ' for a glottal stop, : for length, or 7." />
        <${Field} name="clitics" label="Clitics to split off"
          help="With spaces between, as in l' 's =ka. Where no mark joins one to its host, put + there: wa+ +que." />
        <${Field} name="abbreviations" label="Abbreviations" help="Words whose full stop belongs to them, as in Dr. etc." />
        <${Field} name="sentence_ends" label="Other marks that end a sentence" help="Besides . ! ? and their kin in other scripts." />
        <div class="choices">
          <${Select} name="line_breaks" label="A line break" options=${{ auto: "Decide from the text", end: "Ends a sentence", wrap: "Is only a space" }} />
          <${Select} name="case_folding" label="Capitals" options=${{ default: "As usual", turkic: "Turkic: I is ı", none: "Are other letters" }} />
          <${Select} name="column" label="Tags in CoNLL-U" options=${{ upos: "UPOS column", xpos: "XPOS column" }} />
        </div>
        <${Tick} label="Add to these whatever the texts make clear" value=${settings.values.infer} change=${(infer) => change({ infer })} />
        <h2>What the tagger learns from</h2>
        <${Facts} />
        <div class="choices">
          <${Select} name="translation_language" path="options" label="Language of the translations and glosses"
            options=${{ "": "Decide from their words", ...settings.languages }} />
          <${Select} name="namer" path="options" label="First tags from" options=${{ learned: "Other languages", universals: "Language universals" }} />
        </div>
        <div class="choices">${["translations", "glosses"].map((name) => html`<${Tick} label=${`Use the ${name}`}
          value=${settings.values[name]} change=${(on) => change({ [name]: on }, "options")} />`)}</div>`}
      </section>
      <section class="panel" tabindex="0" aria-label="Orthography check">
        <h2>Orthography check</h2>
        ${!findings ? html`<p class="muted">Reading the texts…</p>`
          : findings.problem ? html`<p class="problem" role="alert">${findings.problem}</p>`
          : findings.length ? findings.map((finding) => html`<${Finding} finding=${finding} />`)
          : html`<p class="muted">Nothing to propose.</p>`}
      </section>
    </div>`;
}

export default { title: "Settings", View, open, reset: () => Object.assign(shown, { settings: null, findings: null }) };
