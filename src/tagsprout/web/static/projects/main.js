// The frame of the project pages: the tabs, the build, and the state of slow work.

import { classes, html, percent, plural } from "../parts/ui.js";
import { render } from "../vendor/preact.js";
import categories from "./categories.js";
import colleagues from "./colleagues.js";
import files, { addFiles, filesIn } from "./files.js";
import list from "./list.js";
import { downloads, report } from "./results.js";
import settings from "./settings.js";
import { act, annotatorAddress, click, get, isRunning, place, post, refresh, state, upToDate, work } from "./state.js";

const POLL_MS = 1000;
const JOBS = { build: "Building", adopt: "Building", update: "Bringing the results up to date", open: "Opening", merge: "Merging", respell: "Saving" };
const TABS = { files, settings, categories, report, colleagues, downloads };

let awaited = null; // Where the user was when they started a build.
let shownBasis = null;

const annotate = (view) => async () => {
  if (await work("open")) location.assign(annotatorAddress(state.name) + view);
};

// The page can be used while it builds.
async function build() {
  await post("job/build");
  awaited = location.hash;
}

async function quit() {
  await post("quit");
  state.closed = true;
}

function Top() {
  const { name, project, shelf } = state;
  const tab = (key) => html`<a class=${classes({ tab: true, active: TABS[key] === state.tab })}
    aria-current=${TABS[key] === state.tab ? "page" : null} href=${place(name, key)}>${TABS[key].title}</a>`;
  const door = (label, view) => html`<button class="tab" disabled=${!project.built} onClick=${click(annotate(view))}>${label}</button>`;
  return html`<nav>
    <span class="brand">Tagsprout</span>
    ${project && html`
      ${!shelf.single && html`<a class="tab" href=${place()}>Projects</a><span class="muted" aria-hidden="true">›</span>`}
      <bdi class="name">${name}</bdi>
      ${["files", "settings", "categories", "report"].map(tab)}
      ${door("Annotate", "#words")}${door("Search", "#search")}
      ${["colleagues", "downloads"].map(tab)}`}
    <span class="receipt" role="status"><span>${state.doing ?? (state.said && html`<b>${state.said}</b>`)}</span></span>
    <button onClick=${() => (isRunning() && post("cancel"), act(quit))}>Quit</button>
  </nav>`;
}

function Working({ job }) {
  const cancel = () => post("cancel").then(refresh).then(state.render);
  return html`<footer class="answer"><div class="bar">
    <b>${JOBS[job.kind]}</b>
    <progress aria-label=${JOBS[job.kind]} value=${job.done} />
    <span class="muted" role="status">${job.cancelling ? "Stopping after this step…" : job.step}</span>
    <span class="muted">${percent(job.done)}</span>
    <span class="gap" />
    ${job.kind !== "merge" && html`<button class="outlined" disabled=${job.cancelling} onClick=${cancel}>Cancel</button>`}
  </div></footer>`;
}

function Standing({ project }) {
  const { built, stale, waiting, job } = project;
  const hasText = project.files.some((file) => file.role === "text" && file.state !== "removed");
  const due = hasText && (waiting > 0 || stale);
  const text = !hasText ? "Add a text to begin."
    : !built ? "When the files read as they should, build the tagger. The first build can take a few minutes."
    : waiting ? `${plural(waiting, "change")} will count from the next build. Your answers are kept.`
    : stale ? "The results do not yet hold the latest answers or settings."
    : "The results are up to date.";
  return html`<footer class="answer"><div class="bar">
    ${job?.error ? html`<span class="warning" role="alert"><b>${JOBS[job.kind]} failed.</b> ${job.error}</span>`
      : html`<span class="muted" role="status">${job?.state === "cancelled" && html`<b>Cancelled. </b>`}${text}</span>`}
    <span class="gap" />
    ${built && !due ? html`<button class="primary" onClick=${click(annotate("#words"))}>Improve the tags</button>`
      : html`<button class="primary" disabled=${!due} onClick=${click(build)}>Build</button>`}
  </div></footer>`;
}

function Page() {
  const { project, tab } = state;
  if (state.closed) {
    return html`<main class="empty"><h1>Everything is saved</h1><p>Tagsprout is writing the last results. You can close this tab.</p></main>`;
  }
  const failure = state.failure ?? state.offline;
  const early = tab?.needsBuild && !project?.built;
  return html`
    <${Top} />
    ${failure && html`<div class="failure" role="alert"><span>${failure}</span>
      ${state.failure && html`<button onClick=${click(() => {})}>Dismiss</button>`}</div>`}
    ${state.opened?.name === state.name && state.opened.notices.length > 0 && html`<div class="banner" role="alert">
      <span>${state.opened.notices.join(" ")}</span><button onClick=${click(() => (state.opened = null))}>Dismiss</button></div>`}
    <div class="page projects"><main aria-busy=${state.busy > 0}>
      ${early ? html`<div class="empty"><h1>${tab.title}</h1><p>This needs a project that has been built.</p></div>`
        : tab && html`<${tab.View} key=${state.name} />`}
      ${project && (isRunning() ? html`<${Working} job=${project.job} />` : html`<${Standing} project=${project} />`)}
    </main></div>`;
}

async function arrive() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const shelf = await get("projects");
  const name = shelf.single ? shelf.projects[0].name : asked.get("project");
  if (name !== state.name) Object.assign(state, { name: null, project: null, tab: list });
  state.shelf = shelf;
  const project = name ? await get("project", { project: name }) : null;
  const tab = !name ? list : Object.hasOwn(TABS, asked.get("tab")) ? TABS[asked.get("tab")] : files;
  tab.reset?.();
  Object.assign(state, { name, project, tab, reading: null });
  document.title = [name && tab.title, name, "Tagsprout"].filter(Boolean).join(" · ");
  state.render();
  if (tab.needsBuild && !project.built) return;
  if (!tab.needsResults || (await upToDate())) await openTab();
}

function openTab() {
  shownBasis = state.project?.basis;
  return state.tab.open?.();
}

// What is shown follows a build made in another tab or by another program.
async function poll() {
  if (!state.busy) await refresh();
  const { project, tab, busy, closed } = state;
  if (project?.built && !busy && !closed && !isRunning()) {
    const advance = awaited === location.hash && tab === files && project.job?.state === "done";
    awaited = null;
    if (advance) location.hash = place(state.name, "report");
    else if (shownBasis !== project.basis) act(openTab, { unasked: true });
  }
  state.render();
  setTimeout(poll, POLL_MS);
}

state.render = () => render(html`<${Page} />`, document.body);
addEventListener("hashchange", () => act(arrive));
// A file that is dropped anywhere would otherwise take the place of the page.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const entries = [...event.dataTransfer.items].filter(({ kind }) => kind === "file")
    .map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  if (!entries.length) return;
  event.preventDefault();
  act(async () => (state.tab.drop ?? addFiles)(await filesIn(entries)));
});
act(arrive).then(poll);
