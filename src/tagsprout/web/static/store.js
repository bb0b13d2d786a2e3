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
  given: [], // This tab's answers, so that undo never takes back another tab's.
  finished: false,
  views: {},
  render() {},
};

const SLOW_MS = 150; // A write that takes longer says that it is under way.

let queue = Promise.resolve();
let generation = 0;

// Actions run in order, so keys typed ahead reach the next word. A failure drops those waiting.
export function act(action) {
  const born = generation;
  app.busy += 1;
  queue = queue.then(async () => {
    try {
      if (born === generation) {
        if (app.failure) app.failure.retry = null; // After this, the same key may mean something else.
        await action();
      }
    } catch (error) {
      generation += 1;
      app.failure = { message: error.message, unsaved: error.unsaved, retry: error.unsaved && action };
    }
    app.busy -= 1;
    app.render();
  });
  return queue;
}

export const click = (action) => () => act(action);

async function write(path, body) {
  app.saving = true;
  const slow = setTimeout(app.render, SLOW_MS);
  try {
    const reply = await post(path, body);
    app.failure = null;
    return reply;
  } catch (error) {
    app.receipt = null;
    throw Object.assign(error, { unsaved: true });
  } finally {
    clearTimeout(slow);
    app.saving = false;
  }
}

// Resolves only once the answer is on disk.
export async function save(path, body) {
  const answer = await write(path, body);
  app.given.push(answer.id);
  app.receipt = { verb: "Saved", answer };
}

// Takes back the answer with that id; or else this tab's latest; or else the project's.
export async function undo(id = app.given.at(-1)) {
  const answer = await write("undo", { id });
  app.given = app.given.filter((other) => other !== id);
  app.receipt = answer.id ? { verb: "Undone", answer } : { verb: "Nothing to undo" };
  return answer;
}

export async function show(name, ...where) {
  const view = app.views[name];
  await view.open(...where);
  app.view = view;
  app.dialog = null;
}

// Goes to the place where an answer can be given again.
export function revisit({ kind, word, token }) {
  if (kind === "check") return show("check");
  return token === null ? show("words", word) : show("read", { token });
}

export async function refreshStatus() {
  const status = await get("status");
  if (status.tagset !== app.project?.tagset) app.project = await get("project");
  const learned = status.learned !== app.status?.learned;
  app.status = status;
  if (!learned) return;
  app.examples = await get("examples");
  await app.view?.refresh?.();
}
