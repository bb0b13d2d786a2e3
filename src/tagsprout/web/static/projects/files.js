// The files that a project is built from, and how each is read.

import { classes, html, plural, Word } from "../parts/ui.js";
import { Choice, FileButton, Heading, Notices, Tick } from "./parts.js";
import { click, download, get, place, post, readBeside, state, upload } from "./state.js";

const ROLES = {
  text: "Text", translation: "Translation", dictionary: "Dictionary", lexicon: "Word list", hints: "Another tagger's tags",
};
const MEANINGS = {
  translation: "A translation of your texts, with their references or line for line.",
  dictionary: "Headwords and their categories, which also reach inflected forms.",
  lexicon: "Words and their tags, which the tagger never overrules.",
  hints: "The same text as another program tagged it. Its tags count as hints.",
};
const STATES = { new: "new", changed: "changed", replaced: "replaces the earlier version", removed: "to be removed" };
const ENCODINGS = [
  ["utf-8", "Unicode (UTF-8)"], ["utf-16le", "Unicode (UTF-16)"], ["windows-1252", "Western (windows-1252)"],
  ["macintosh", "Western (old Mac)"], ["windows-1250", "Central European (windows-1250)"], ["windows-1251", "Cyrillic (windows-1251)"],
  ["koi8-r", "Cyrillic (KOI8-R)"], ["windows-1253", "Greek (windows-1253)"], ["windows-1254", "Turkish (windows-1254)"],
  ["windows-1255", "Hebrew (windows-1255)"], ["windows-1256", "Arabic (windows-1256)"], ["windows-1257", "Baltic (windows-1257)"],
  ["windows-1258", "Vietnamese (windows-1258)"], ["windows-874", "Thai (windows-874)"], ["gb18030", "Chinese (GB18030)"],
  ["big5", "Chinese (Big5)"], ["shift_jis", "Japanese (Shift JIS)"], ["euc-kr", "Korean (EUC-KR)"],
];

const shown = { name: null, preview: null };
const current = () => state.project.files.find(({ name }) => name === shown.name);

function look(name) {
  if (name !== shown.name) Object.assign(shown, { name, preview: null });
  if (name) readBeside("file", { name }, (preview) => (shown.preview = preview));
}

// Dropped files, and the texts in dropped folders. Those are named by their path inside the folder.
export async function filesIn(entries, folder = null) {
  const isText = ({ name }) => !/^(\.|~\$)/.test(name) && state.shelf.extensions.some((end) => name.toLowerCase().endsWith(end));
  const found = [];
  for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))) {
    if (entry.isDirectory) {
      const [reader, inside] = [entry.createReader(), []];
      while (inside.length < inside.push(...(await new Promise((...ends) => reader.readEntries(...ends)))));
      if (!/^(\.|__MACOSX)/.test(entry.name)) found.push(...(await filesIn(inside, folder === null ? "" : `${folder}${entry.name}/`)));
    } else if (folder === null || isText(entry)) {
      const file = entry.isFile ? await new Promise((...ends) => entry.file(...ends)) : entry;
      found.push(new File([file], (folder ?? "") + file.name));
    }
  }
  if (folder === null && !found.length) throw new Error("That folder has no texts that Tagsprout recognises. Drop the files themselves.");
  return found;
}

// One file that cannot be added does not keep out the rest.
export async function addFiles(files, role) {
  const [added, refusals] = [[], []];
  for (const file of files) {
    await upload("file", file, { name: file.name, ...(role && { role }) })
      .then((taken) => added.push(taken), (error) => refusals.push(error.message));
  }
  if (added.length) {
    const moved = added.find((taken) => taken.role !== (role ?? "text"));
    state.said = `Added ${plural(added.length, "file")}${moved ? `, with ${moved.name} as a ${moved.role}` : ""}`;
    look(added[0].name);
    if (state.tab.View !== View) location.hash = place(state.name, "files");
  }
  if (refusals.length) throw new Error(refusals.slice(0, 3).join(" ") + (refusals.length > 3 ? ` And ${refusals.length - 3} more.` : ""));
}

async function change(fields) {
  await post("file", { ...current(), ...fields });
  look(shown.name);
}

const read = (option, value) => change({ reading: { ...current().reading, [option]: value || null } });

async function withdraw(action) {
  await post(`file/${action}`, { name: shown.name });
  state.project = await get("project");
  open();
}

const open = () => look((current() ?? state.project.files[0])?.name);

// A value that was chosen elsewhere is offered too.
const including = (options, value) => (!value || options.some(([one]) => one === value) ? options : [...options, [value, value]]);

// An ELAN file has a tier of text for each speaker.
function Tiers({ file, choices }) {
  const chosen = choices.includes(file.reading.tier) ? [file.reading.tier] : file.reading.tier?.split(/, */) ?? [];
  const toggle = (tier) => (on) => read("tier", choices.filter((one) => (one === tier ? on : chosen.includes(one))).join(","));
  return html`<fieldset class="choices"><legend>Tiers with the text${!chosen.length && " (with none ticked, Tagsprout chooses)"}</legend>
    ${choices.map((tier) => html`<${Tick} label=${html`<bdi>${tier}</bdi>`} value=${chosen.includes(tier)} change=${toggle(tier)} />`)}
  </fieldset>`;
}

function Reading({ file, preview }) {
  const { reading, role } = file;
  const option = (name, label, options) => html`<${Choice} key=${name} label=${label} value=${reading[name] ?? ""}
    options=${including(options, reading[name])} change=${(value) => read(name, value)} />`;
  const choices = (name) => (preview?.option === name ? preview.choices : []);
  const part = (name, label) => (choices(name).length > 0 || reading[name])
    && option(name, label, [["", "Automatic"], ...choices(name).map((one) => [one, one])]);
  const isTable = role === "dictionary" || role === "lexicon";
  const bySpeaker = choices("tier").length > 0 && !choices("tier")[0].startsWith("\\");
  const hasTags = role === "text" && preview?.counts?.categories > 0;
  return html`<div class="choices">
    <${Choice} label="Use as" value=${role} options=${including(Object.entries(ROLES), role)} change=${(chosen) => change({ role: chosen })} />
    ${!isTable && option("format", "Format", [["", "Automatic"], ...state.shelf.formats])}
    ${!isTable && !bySpeaker && part("tier", "Tier")}${!isTable && part("column", "Column")}
    ${preview?.encoded !== false && option("encoding", "Encoding", ENCODINGS)}
  </div>
  ${role !== "text" && html`<p class="muted">${MEANINGS[role]}</p>`}
  ${bySpeaker && html`<${Tiers} file=${file} choices=${choices("tier")} />`}
  ${(hasTags || role === "lexicon") && html`<div class="choices">
    ${hasTags && html`<${Tick} label="Ignore its categories" value=${file.ignore_tags} change=${(on) => change({ ignore_tags: on })} />`}
    <${Tick} label="Tagsprout tagged this file, and a person has checked every tag" value=${file.reviewed} change=${(on) => change({ reviewed: on })} />
  </div>`}`;
}

const Sentence = ({ sentence, count, direction }) => html`<div class="sample">
  <bdi class="muted">${sentence.reference || count} ${sentence.speaker}</bdi>
  <div>
    <div class="words" dir=${direction}>${sentence.words.map((word, at) => html`<span>
      <${Word} text=${word} /><small><bdi>${sentence.glosses[at]}</bdi></small><small><b><bdi>${sentence.categories[at]}</bdi></b></small>
    </span>`)}</div>
    ${sentence.translations.map(([text]) => html`<p><q dir="auto">${text}</q></p>`)}
  </div>
</div>`;

function Preview({ preview }) {
  if (!preview) return html`<p class="muted">Reading…</p>`;
  if (preview.problem) return html`<p class="problem" role="alert"><b>This file cannot be read in this way.</b> ${preview.problem}</p>`;
  const listed = (items) => items.map((item, at) => html`${at > 0 && ", "}${item}`);
  return html`
    <dl class="facts">
      <dt>Read as</dt><dd><b>${preview.format_title}</b>: ${preview.size}</dd>
      ${preview.used.length > 0 && html`<dt>Used</dt><dd>${listed(preview.used.map(([name, role]) => html`<bdi><b>${name}</b></bdi> as ${role}`))}</dd>`}
      ${preview.left_out.length > 0 && html`<dt>Left out</dt><dd>${listed(preview.left_out.map((name) => html`<bdi>${name}</bdi>`))}</dd>`}
    </dl>
    <${Notices} notices=${preview.notices} />
    <div>${preview.sentences.map((sentence, at) => html`<${Sentence} sentence=${sentence} count=${at + 1} direction=${preview.direction} />`)}</div>`;
}

function Details({ file }) {
  const revert = { changed: "Read it as before", replaced: "Keep the earlier version", removed: "Keep it" }[file.state];
  return html`<section class="panel" tabindex="0" aria-label="How the file is read">
    <div class="bar"><h2><bdi>${file.name}</bdi></h2><span class="gap" />
      <button class="outlined" onClick=${click(() => download("file/copy", { name: file.name }))}>Download</button>
      ${revert && html`<button class="outlined" onClick=${click(() => withdraw("revert"))}>${revert}</button>`}
      ${file.state !== "removed" && html`<button class="outlined warning" onClick=${click(() => withdraw("remove"))}>Remove</button>`}
    </div>
    ${file.state === "removed" ? html`<p class="problem">The next build deletes the project's copy of this file.
        Download it first if you have no other. Your answers are kept.</p>`
      : html`<${Reading} file=${file} preview=${shown.preview} /><${Preview} preview=${shown.preview} />`}
  </section>`;
}

const Row = ({ file }) => html`<li key=${file.name}>
  <button class=${classes({ row: true, cursor: file.name === shown.name, removed: file.state === "removed" })}
      aria-pressed=${file.name === shown.name} onClick=${click(() => look(file.name))}>
    <bdi>${file.name}</bdi>
    <small class="muted">${ROLES[file.role] ?? file.role}${file.state in STATES && html`, <b>${STATES[file.state]}</b>`}</small>
  </button></li>`;

function View() {
  const { files } = state.project;
  const adder = (role, label) => html`<${FileButton} label=${label} multiple data-role=${role} take=${(chosen) => addFiles(chosen, role)} />`;
  return html`
    <${Heading} title="Files"><span class="muted">Drop files or a folder anywhere on this page.</span>
      <span class="segments">${adder(undefined, "Add texts…")}${adder("translation", "Add translations…")}${adder("dictionary", "Add a dictionary…")}</span><//>
    ${files.length ? html`<div class="split">
        <ul class="list files">${files.map((file) => html`<${Row} key=${file.name} file=${file} />`)}</ul>
        ${current() && html`<${Details} file=${current()} />`}
      </div>`
      : html`<div class="empty dropping"><h2>Drop your texts here</h2>
        <p>Plain text, Word, FLEx, ELAN, Toolbox, spreadsheets and more. A dictionary or a translation helps, if you have one.</p>
        <p>Your own files are never changed, and nothing leaves this computer.</p></div>`}`;
}

export default { title: "Files", View, open, reset: () => (shown.preview = null) };
