// What the project pages share: where the user is, requests, and slow work on the server.

import { saveFile } from "../parts/files.js";

const token = new URLSearchParams(location.search).get("token");
const POLL_MS = 400;

export const state = {
  shelf: null, // The folder and its projects.
  name: null, // Of the open project.
  project: null,
  tab: null,
  busy: 0,
  reading: null, // The request whose reply the page is waiting to show.
  doing: null, // What is being sent or fetched, if that may take a while.
  said: null, // The outcome of the last action.
  opened: null, // The colleague's copy that was last opened, with what there is to say about it.
  failure: null,
  offline: null,
  closed: false,
  render() {},
};

export const address = (path, query = {}) => `${path}?${new URLSearchParams({ ...query, token })}`;
export const annotatorAddress = (name) => address(`/projects/${encodeURIComponent(name)}/`);
export const place = (name, tab) => `#${new URLSearchParams(name ? { project: name, tab } : {})}`;

async function request(path, query, options = {}) {
  const headers = { "X-Tagsprout-Token": token, ...options.headers };
  const asked = new URLSearchParams({ project: state.name ?? "", ...query });
  const response = await fetch(`/api/${path}?${asked}`, { ...options, headers }).catch(() => {
    throw new Error("Tagsprout has stopped. Start it again to go on; your work is saved.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `Tagsprout could not do this (${response.status}).`);
}

export const get = async (path, query) => (await request(path, query)).json();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, {}, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export async function upload(path, file, query) {
  const { largest } = state.shelf;
  if (file.size > largest) throw new Error(`${file.name} is larger than the limit of ${largest / 1e6} MB.`);
  doing(`Copying ${file.name}…`);
  return (await request(path, query, { method: "PUT", body: file })).json();
}

// Gives what the server has to say about the file.
export async function download(path, query) {
  doing("Making the file…");
  const response = await request(path, query);
  state.said = `Downloaded \u2068${await saveFile(response)}\u2069`;
  return JSON.parse(response.headers.get("X-Tagsprout-Notices"));
}

export function doing(text) {
  state.doing = text;
  state.render();
}

let queue = Promise.resolve();

// Actions run in order, and the page then shows the project as it is.
export function act(action, { unasked } = {}) {
  state.busy += 1;
  document.body.classList.add("busy");
  queue = queue.then(async () => {
    if (!unasked) Object.assign(state, { failure: null, said: null });
    try {
      await action();
    } catch (error) {
      state.failure = error.message;
    }
    await refresh();
    Object.assign(state, { busy: state.busy - 1, doing: null });
    document.body.classList.toggle("busy", state.busy > 0);
    state.render();
  });
  return queue;
}

// Large files take long to read, so the page can be used meanwhile. Only the latest request counts.
export function readBeside(path, query, show) {
  const reading = (state.reading = get(path, query));
  const finish = (outcome) => {
    if (state.reading !== reading) return;
    state.reading = null;
    show(outcome);
    state.render();
  };
  reading.then(finish, (error) => finish({ problem: error.message }));
}

// The second click of a double click would land on whatever the first one brought up.
export const click = (action) => (event) => event.detail < 2 && act(action);

export const submit = (action) => (event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target));
  act(() => action(fields, event.target));
};

export async function refresh() {
  const { name } = state;
  if (state.closed) return;
  try {
    const fresh = await get(name ? "project" : "projects");
    if (name === state.name) state[name ? "project" : "shelf"] = fresh;
    state.offline = null;
  } catch (error) {
    state.offline = error.message;
  }
}

export const isRunning = () => state.project?.job?.state === "running";

// Follows the work that has been started, and says whether it was done. Leaving the page stops that.
export async function finished() {
  const here = location.hash;
  do {
    await refresh();
    state.render();
    if (isRunning()) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (here !== location.hash || state.offline) return false;
  } while (isRunning());
  return state.project.job?.state === "done";
}

export async function work(kind) {
  if (isRunning() && !(await finished())) return false;
  await post(`job/${kind}`);
  return finished();
}

// Whether the results now hold every answer and setting.
export async function upToDate() {
  if (isRunning() && !(await finished())) return false;
  await refresh();
  return !state.project.stale || work("update");
}
