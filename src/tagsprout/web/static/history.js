// This tab's one history. A step is what one undo takes back, and has one or more of:
//   event   the id of an entry in the log; with `withdrawn`, the step took that entry back
//   draft   a word's draft lines, `before` and `after`
//   screen  the screen of similar words, `before` and `after`

import { app, reload, remember, reshapes, revisit, settleUnanswered, show, write } from "./store.js";
import { restoreDraft } from "./views/hopping.js";

const KEPT_OVER_RELOAD = 500; // Steps.

async function setCounted(event, counts, logged) {
  const answer = await write(counts ? "redo" : "undo", { event }, logged);
  if (reshapes(answer)) await reload();
  return answer;
}

// Takes back any answer of the project, or with `counts` restores one, as a step of its own.
export async function withdraw(event, counts = false) {
  const answer = await setCounted(event, counts, () => remember({ event, withdrawn: !counts }));
  app.receipt = answer.id ? { verb: counts ? "Restored" : "Taken back", answer } : null;
}

// Goes one step back or forward, and then to the place where its effect can be seen.
async function travel(from, to, side, verb) {
  await settleUnanswered();
  const step = app[from].at(-1);
  if (!step) return (app.receipt = { verb: `Nothing to ${from === "done" ? "undo" : "redo"} in this tab` });
  const counts = (side === "after") !== Boolean(step.withdrawn);
  const answer = step.event && (await setCounted(step.event, counts));
  if (step.draft) await restoreDraft(step.draft, side);
  app[to].push(app[from].pop());
  if (step.screen) app.views.similar.restore(step.screen[side]);
  app.receipt = answer?.id ? { verb, answer } : { verb, text: describe(step) };
  if (step.draft || !answer?.id) return undefined;
  if ([app.views.answers, app.views.team, app.views.search].includes(app.view)) return app.view.reload();
  if (answer.kind === "retag") return show("tagset");
  return answer.findable ? revisit(answer) : app.view.refresh?.();
}

function describe({ event, draft }) {
  if (event) return "already";
  return draft ? "a change to the draft" : "a change to this screen";
}

export function undo() {
  const { picker } = app.view;
  return picker?.active ? picker.reset() : travel("done", "undone", "before", "Undone");
}

export const redo = () => travel("undone", "done", "after", "Redone");

// The history and the place last for as long as the tab does, so a reload loses neither.
export function resume() {
  const key = `tagsprout ${app.project.name}`;
  const { done = [], undone = [], view = "words", places = {} } = JSON.parse(sessionStorage.getItem(key)) ?? {};
  Object.assign(app, { done, undone });
  Object.entries(places).forEach(([name, where]) => app.views[name]?.resume?.(where));
  addEventListener("pagehide", () => {
    const views = Object.entries(app.views);
    const [name] = views.find(([, one]) => one === app.view && one.title) ?? ["words"];
    const where = { view: name, places: Object.fromEntries(views.map(([each, one]) => [each, one.place?.()])) };
    const kept = (steps) => steps.filter((step) => !step.screen).slice(-KEPT_OVER_RELOAD);
    sessionStorage.setItem(key, JSON.stringify(where)); // In case a draft of very many lines does not fit.
    sessionStorage.setItem(key, JSON.stringify({ ...where, done: kept(app.done), undone: kept(app.undone) }));
  });
  const asked = location.hash.slice(1); // The project's pages lead to one view or another.
  history.replaceState(null, "", location.search);
  return show(app.views[asked]?.title ? asked : view);
}
