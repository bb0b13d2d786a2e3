// The report, and every file that can be taken away.

import { html } from "../parts/ui.js";
import { Heading, Notices } from "./parts.js";
import { address, click, download, get, state, upToDate } from "./state.js";

const shown = { basis: null, formats: [] };

function Report() {
  const { job } = state.project;
  const notices = job?.kind === "build" ? job.notices : [];
  return html`
    <h1 hidden>Report</h1>
    ${notices?.length > 0 && html`<div class="said" tabindex="0"><${Notices} notices=${notices} /></div>`}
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
  other: ["The report and the tagger", "The report opens in any browser. The tagger is for other programs."],
};
const OTHERS = [
  { kind: "other", name: "report.html", title: "Report" },
  { kind: "other", name: "tagger.sprout", title: "Tagger" },
];

const fetchResult = async (to) => (await upToDate()) && download("export", { to });

function Downloads() {
  const group = ([kind, [title, note]]) => {
    const formats = [...shown.formats, ...OTHERS].filter((format) => format.kind === kind);
    return formats.length > 0 && html`<section key=${kind} aria-label=${title}><h2>${title}</h2><p class="muted">${note}</p>
      <div class="choices">${formats.map(({ name, title: label }) => html`
        <button class="outlined" onClick=${click(() => fetchResult(name))}>${label[0].toUpperCase() + label.slice(1)}</button>`)}</div>
    </section>`;
  };
  return html`<${Heading} title="Download"><span class="muted">Each file holds all your answers so far.</span><//>
    <div class="panel roomy">${Object.entries(GROUPS).map(group)}</div>`;
}

export const downloads = {
  title: "Download",
  View: Downloads,
  needsBuild: true,
  reset: () => (shown.formats = []),
  open: async () => (shown.formats = await get("exports")),
};
