// The report, and every file that can be taken away.

import { html, plural } from "../parts/ui.js";
import { Heading, Notices } from "./parts.js";
import { address, click, download, get, state, upToDate } from "./state.js";

const shown = { basis: null, formats: [], drafts: 0, notices: {}, code: "" };

function Report() {
  const { job } = state.project;
  const notices = ["build", "adopt"].includes(job?.kind) ? job.notices : [];
  return html`
    ${notices?.length > 0 && html`<details class="said"><summary>${plural(notices.length, "note")} from the build</summary>
      <${Notices} notices=${notices} /></details>`}
    ${shown.basis ? html`<iframe title="Report" key=${shown.basis} sandbox="" src=${address("/api/report", { project: state.name })} />`
      : html`<div class="empty" />`}`;
}

export const report = {
  title: "Report",
  View: Report,
  needsBuild: true,
  needsResults: true,
  reset: () => (shown.basis = null),
  open: () => (shown.basis = state.project.basis),
};

const GROUPS = {
  own: ["Your own files, with the tags added", "To open again in the program that made them."],
  corpus: ["The tagged corpus", "Every word with its tag."],
  lexicon: ["The word list", "Each word with its tags and its count."],
  dictionary: ["Your answers as a dictionary", "The words that you have answered for, with their categories, to import into FLEx."],
  other: ["The rest", "Your answers and notes as a spreadsheet, the report for any browser, and the tagger for other programs."],
};
const OTHERS = [
  { kind: "other", name: "answers", title: "Answers and notes" },
  { kind: "other", name: "report.html", title: "Report" },
  { kind: "other", name: "tagger.sprout", title: "Tagger" },
];

async function fetchResult(kind, to) {
  if (await upToDate()) shown.notices = { [kind]: await download("export", { to, writing_system: shown.code.trim() }) };
}

const WritingSystem = () => html`<label class="field">Writing system
  <input placeholder="As in your FLEx files" defaultValue=${shown.code} onInput=${({ target }) => (shown.code = target.value)} /></label>`;

// Work that has been started, and that no download would hold.
function leftOut() {
  const [{ waiting }, { drafts }] = [state.project, shown];
  return [
    waiting > 0 && `These files lack ${plural(waiting, "change")} to the project's files or options. Click Build first.`,
    drafts > 0 && `These files lack the unfinished lines of ${plural(drafts, "word")}. Save them under Annotate first.`,
  ].filter(Boolean);
}

function Downloads() {
  const group = ([kind, [title, note]]) => {
    const formats = [...shown.formats, ...OTHERS].filter((format) => format.kind === kind);
    return formats.length > 0 && html`<section key=${kind} aria-label=${title}><h2>${title}</h2><p class="muted">${note}</p>
      <div class="choices">${formats.map(({ name, title: label }) => html`
        <button class="outlined" onClick=${click(() => fetchResult(kind, name))}>${label[0].toUpperCase() + label.slice(1)}</button>`)}
        ${kind === "dictionary" && html`<${WritingSystem} />`}</div>
      <div role="status"><${Notices} notices=${shown.notices[kind]} /></div>
    </section>`;
  };
  return html`<${Heading} title="Download"><span class="muted">Each file holds all your answers so far.</span><//>
    <div class="left-out" role="status"><${Notices} notices=${leftOut()} /></div>
    <div class="panel roomy paired">${Object.entries(GROUPS).map(group)}</div>`;
}

export const downloads = {
  title: "Download",
  View: Downloads,
  needsBuild: true,
  reset: () => Object.assign(shown, { formats: [], drafts: 0, notices: {} }),
  async open() {
    shown.formats = await get("exports");
    shown.drafts = await get("drafts");
  },
};
