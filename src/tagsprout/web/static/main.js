// The page's frame: the tabs, the state of saving, and the keys that work everywhere.

import { get, projectPage } from "./api.js";
import { redo, resume, undo } from "./history.js";
import { listen } from "./keys.js";
import { keyHelp, menu, search } from "./parts/dialogs.js";
import { Displaced } from "./parts/mending.js";
import { betterCommands, followReceipt, Receipt } from "./parts/receipt.js";
import { Sidebar } from "./parts/sidebar.js";
import { Button, classes, Empty, html, plural } from "./parts/ui.js";
import { act, app, click, refreshStatus, reload, show } from "./store.js";
import { render } from "./vendor/preact.js";
import answers from "./views/answers.js";
import check from "./views/check.js";
import { hop } from "./views/hopping.js";
import read from "./views/read.js";
import searchView from "./views/search.js";
import similar from "./views/similar.js";
import tagset from "./views/tagset.js";
import team from "./views/team.js";
import words from "./views/words.js";

const POLL_MS = 1000;

app.views = { words, similar, read, search: searchView, check, answers, team, tagset };

const globalCommands = [
  { keys: ["Ctrl+z"], label: "Undo", run: undo, terse: true },
  { keys: ["Ctrl+y"], label: "Redo", run: redo, terse: true },
  { keys: ["/"], label: "Find word", run: () => (app.dialog = search()) },
  { keys: ["?"], label: "Keys", run: () => (app.dialog = keyHelp([...betterCommands(), ...globalCommands])) },
  { keys: ["Escape"], label: "Menu", run: () => (app.dialog = menu([...betterCommands(), ...globalCommands])) },
];

function Top() {
  const tabs = Object.entries(app.views).filter(([, view]) => view.title);
  const { learning, disputes } = app.status;
  return html`<nav>
    <span class=${classes({ brand: true, learning })} title=${learning ? "Learning from your answers" : "Up to date"}><bdi>${app.project.name}</bdi></span>
    ${projectPage("files") && html`<a class="tab" href=${projectPage("files")}>Project</a><span class="muted" aria-hidden="true">›</span>`}
    ${tabs.map(([name, view]) => html`<button class=${classes({ tab: true, active: view === app.view })}
      aria-current=${view === app.view && "page"} onClick=${() => act(() => show(name))}>${view.title}${view === team && disputes > 0 && html`<small>${disputes}</small>`}</button>`)}
    <${Receipt} />
    ${globalCommands.map((command) => html`<${Button} command=${command} />`)}
  </nav>`;
}

function Failure() {
  const { message, verdict, retry } = app.failure ?? { message: app.offline ?? app.status?.problem };
  return message && html`<div class="failure" role="alert">
    <span>${verdict && html`<b>${verdict} </b>`}${message}</span>
    ${retry && html`<button onClick=${click(retry)}>Try again</button>`}
    ${app.failure && html`<button onClick=${click(() => (app.failure = null))}>Dismiss</button>`}
  </div>`;
}

function Dialog({ dialog }) {
  const focus = (box) => box && !box.contains(document.activeElement) && (box.querySelector("[data-first], input, select") ?? box).focus();
  const leave = (event) => event.target === event.currentTarget && act(() => (app.dialog = null));
  return html`<div class="veil" onClick=${leave}>
    <div class="dialog" role="dialog" aria-modal="true" aria-label=${dialog.title} tabindex="-1" ref=${(box) => queueMicrotask(() => focus(box))}>
      <${dialog.View} />
      <button class="close" aria-label="Close" onClick=${click(() => (app.dialog = null))}>✕</button>
    </div>
  </div>`;
}

function Page() {
  if (app.finished) {
    const { drafts } = app.finished;
    return html`<${Empty} title="Every answer is saved">
      ${drafts > 0 && html`<p>Unfinished lines of ${plural(drafts, "word")} are kept as drafts, and count once you save them.</p>`}
      <p>The terminal says when the tagged corpus, the tagger and the report are written. You can close this tab.</p>
    <//>`;
  }
  if (!app.view) return app.failure ? html`<${Failure} />` : html`<${Empty} title="Opening the project…" />`;
  return html`
    <${Top} />
    <${Failure} />
    <${Displaced} />
    <div class="page" inert=${Boolean(app.dialog)}>
      <main aria-busy=${app.busy > 0}><${app.view.View} /></main>
      <${Sidebar} />
    </div>
    ${app.dialog && html`<${Dialog} key=${app.dialog.title} dialog=${app.dialog} />`}`;
}

async function follow() {
  const { turn } = app;
  const status = await get("status");
  if (app.busy || turn !== app.turn) return;
  if (status.version !== app.project.version) await act(reload);
  else if (await refreshStatus(status)) await Promise.all([app.view.refresh?.(), followReceipt()]);
}

// Progress and the background learning are polled for, apart from the queue, so no key waits on them.
async function poll() {
  if (app.finished) return;
  app.offline = await follow().then(() => null, (error) => error.message);
  if (!app.busy) app.render();
  setTimeout(poll, POLL_MS);
}

app.render = () => render(html`<${Page} />`, document.body);
app.render();
listen(() => [...betterCommands(), ...globalCommands]);
addEventListener("resize", app.render);
// A file that is dropped here would otherwise take the place of the page.
const hasFiles = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  const remedy = projectPage("files") ? "Click Project, and drop it there." : "Add it with the induce command.";
  act(() => (app.failure = { message: `That file has not been added. ${remedy}` }));
});
act(async () => {
  await refreshStatus();
  document.title = `${app.project.name} · Tagsprout`;
  Object.assign(hop, { queue: app.project.queue, singletons: app.project.singletons });
  await resume();
  setTimeout(poll, POLL_MS);
});
