// What every view shares, and the one queue through which keys and clicks change it.

import { get, post } from "./api.js";

export const app = {
  project: null,
  status: null,
  examples: [], // Of each tag, from this project.
  view: null,
  dialog: null,
  busy: 0, // Actions that have yet to finish.
  saving: false,
  receipt: null, // What the server last confirmed as being on disk.
  failure: null, // Of the last action.
  offline: null, // Why the server cannot be reached.
  done: [], // This tab's steps, oldest first. See history.js.
  undone: [],
  turn: 0, // Counts this tab's entries in the log, after each of which the screen moves on.
  finished: null,
  views: {},
  render() {},
};

const SLOW_MS = 150; // A write that takes longer says that it is under way.

let queue = Promise.resolve();
let generation = 0;
let drawnTurn = 0;

// Actions run in order, so keys typed ahead reach the next word. A failure drops those waiting.
export function act(action) {
  const born = generation;
  app.busy += 1;
  document.body.classList.add("busy");
  queue = queue.then(async () => {
    try {
      if (born === generation) {
        if (app.failure) app.failure.retry = null; // After this, the same key may mean something else.
        await action();
      }
    } catch (error) {
      if (error.stale) await reload().catch(() => {});
      generation += 1;
      app.failure = { message: error.message, verdict: error.verdict, retry: error.verdict && !error.stale && action };
    }
    app.busy -= 1;
    document.body.classList.toggle("busy", app.busy > 0);
    drawnTurn = app.turn;
    app.render();
  });
  return queue;
}

// A click is aimed at what is on screen, so unlike a key it never waits for the next item.
export const click = (action) => (event) => {
  const aimedAt = drawnTurn;
  return act(() => aimedAt === app.turn && action(event));
};

// A write that got no reply, and so may or may not be in the log.
let unanswered = null;

// Before anything else is done, such a write takes its place in the history if it got through.
export async function settleUnanswered() {
  if (unanswered?.logged && (await get("logged", { id: unanswered.id })).logged) unanswered.logged(unanswered.id);
  unanswered = null;
}

// `logged(id)` runs once the write is on disk. The same request sent again keeps its id, so counts once.
export async function write(path, body, logged) {
  const request = JSON.stringify([path, body]);
  app.saving = true;
  const slow = setTimeout(app.render, SLOW_MS);
  try {
    if (unanswered?.request !== request) await settleUnanswered();
    const id = unanswered?.id ?? crypto.randomUUID().replaceAll("-", "");
    const seen = app.view?.seen?.();
    const query = new URLSearchParams({ id, version: app.project.version, ...(seen >= 0 && { seen }) });
    const reply = await post(`${path}?${query}`, body).catch((error) => {
      if (error.unanswered) unanswered = { request, id, logged };
      throw error;
    });
    unanswered = app.failure = null;
    if (reply.id) app.turn += 1;
    logged?.(id);
    return reply;
  } catch (error) {
    app.receipt = null;
    throw Object.assign(error, { verdict: error.unanswered ? "Not confirmed." : "Not saved." });
  } finally {
    clearTimeout(slow);
    app.saving = false;
  }
}

export function remember(step) {
  app.done.push(step);
  app.undone = [];
}

// A change of tags or of words makes every view out of date.
export const reshapes = ({ kind }) => kind === "retag" || kind === "mend";

// Resolves only once the answer is on disk. `step` is anything else that its undo must bring back.
export async function save(path, body, step = {}) {
  const answer = await write(path, body, (event) => remember({ ...step, event }));
  if (reshapes(answer)) await reload();
  app.receipt = { verb: "Saved", answer };
  return answer;
}

export async function show(name, ...where) {
  const view = app.views[name];
  await view.open(...where);
  if (app.view !== view) app.view?.close?.();
  app.view = view;
  app.dialog = null;
}

// Goes to the place where an answer can be given again.
export function revisit({ id, kind, word, token, asked }) {
  if (kind === "check") return show("check");
  if (asked) return show("words", word, id);
  return token === null ? show("words", word) : show("read", { token });
}

export async function refreshStatus(given) {
  const status = given ?? (await get("status"));
  if (status.version !== app.project?.version) app.project = await get("project");
  const before = app.status;
  app.status = status;
  const learned = status.learned !== before?.learned;
  if (learned) app.examples = await get("examples");
  return learned || ["position", "asked", "learning"].some((name) => status[name] !== before[name]);
}

// Fetches afresh all that is on screen.
export async function reload() {
  await refreshStatus();
  app.dialog = null;
  await app.views.words.reload();
  if (app.view !== app.views.words) await (app.view.reload ?? app.view.open)();
  app.turn += 1;
}
