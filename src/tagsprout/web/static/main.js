// The page's frame: the tabs, the state of saving, and the keys that work everywhere.

import { listen } from "./keys.js";
import { keyHelp, menu, search } from "./parts/dialogs.js";
import { Sidebar } from "./parts/sidebar.js";
import { Button, classes, Empty, html, Summary } from "./parts/ui.js";
import { act, app, click, refreshStatus, revisit, show, undo } from "./store.js";
import { render } from "./vendor/preact.js";
import answers from "./views/answers.js";
import check from "./views/check.js";
import { hop, openWord } from "./views/hopping.js";
import read from "./views/read.js";
import similar from "./views/similar.js";
import tagset from "./views/tagset.js";
import team from "./views/team.js";
import words from "./views/words.js";

const POLL_MS = 1000;

app.views = { words, similar, read, check, answers, team, tagset };

async function undoAndShow() {
  const answer = await undo();
  if (answer.findable) await revisit(answer);
}

const globalCommands = [
  { keys: ["Ctrl+z"], label: "Undo", run: undoAndShow },
  { keys: ["/"], label: "Search", run: () => (app.dialog = search()) },
  { keys: ["?"], label: "Keys", run: () => (app.dialog = keyHelp(globalCommands)) },
  { keys: ["Escape"], label: "Menu", run: () => (app.dialog = menu(globalCommands)) },
];

function Receipt() {
  const { saving, receipt } = app;
  return html`<span class="receipt" role="status">
    ${saving ? "Saving…" : receipt && html`<b>${receipt.verb}</b>${receipt.answer && html`<${Summary} answer=${receipt.answer} />`}`}
  </span>`;
}

function Top() {
  const tabs = Object.entries(app.views).filter(([, view]) => view.title);
  const { learning, disputes } = app.status;
  return html`<nav>
    <span class=${classes({ brand: true, learning })} title=${learning ? "Learning from your answers" : "Up to date"}>Tagsprout</span>
    ${tabs.map(([name, view]) => html`<button class=${classes({ tab: true, active: view === app.view })}
      onClick=${click(() => show(name))}>${view.title}${view === team && disputes > 0 && html`<small>${disputes}</small>`}</button>`)}
    <${Receipt} />
    ${globalCommands.map((command) => html`<${Button} command=${command} />`)}
  </nav>`;
}

function Failure() {
  const { message, unsaved, retry } = app.failure ?? { message: app.offline ?? app.status?.problem };
  return message && html`<div class="failure" role="alert">
    <span>${unsaved && html`<b>Not saved. </b>`}${message}</span>
    ${retry && html`<button onClick=${click(retry)}>Try again</button>`}
    ${app.failure && html`<button onClick=${click(() => (app.failure = null))}>Dismiss</button>`}
  </div>`;
}

function Dialog({ dialog }) {
  const focus = (box) => box && !box.contains(document.activeElement) && (box.querySelector("input") ?? box).focus();
  const leave = (event) => event.target === event.currentTarget && act(() => (app.dialog = null));
  return html`<div class="veil" onClick=${leave}>
    <div class="dialog" role="dialog" aria-modal="true" tabindex="-1" ref=${(box) => queueMicrotask(() => focus(box))}>
      <${dialog.View} />
    </div>
  </div>`;
}

function Page() {
  if (app.finished) {
    return html`<${Empty} title="Every answer is saved">
      <p>The terminal says when the tagged corpus, the tagger and the report are written. You can close this tab.</p>
    <//>`;
  }
  if (!app.view) return html`<${Failure} />`;
  return html`
    <${Top} />
    <${Failure} />
    <div class="page" inert=${Boolean(app.dialog)}>
      <main aria-busy=${app.busy > 0}><${app.view.View} /></main>
      <${Sidebar} />
    </div>
    ${app.dialog && html`<${Dialog} dialog=${app.dialog} />`}`;
}

// Progress and the background learning are polled for, apart from the queue, so no key waits on them.
async function poll() {
  if (app.finished) return;
  const { tagset: before } = app.project;
  app.offline = await refreshStatus().then(() => null, (error) => error.message);
  if (app.project.tagset !== before) act(() => openWord(hop.word?.name));
  if (!app.busy) app.render();
  setTimeout(poll, POLL_MS);
}

app.render = () => render(html`<${Page} />`, document.body);
listen(globalCommands);
addEventListener("resize", app.render);
act(async () => {
  await refreshStatus();
  document.title = `${app.project.name} · Tagsprout`;
  Object.assign(hop, { queue: app.project.queue, singletons: app.project.singletons });
  await show("words");
  setTimeout(poll, POLL_MS);
});
