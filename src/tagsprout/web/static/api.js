// Requests to the local server. Each carries the start-up token from the page's address.

import { saveFile } from "./parts/files.js";

const token = new URLSearchParams(location.search).get("token");

// The address of one of the project's own pages, where the annotator was opened from those.
const [, project] = /^\/projects\/([^/]+)/.exec(location.pathname) ?? [];
export const projectPage = (tab) => project && `/${location.search}#project=${project}&tab=${tab}`;

async function request(path, options) {
  const headers = { "Content-Type": "application/json", "X-Tagsprout-Token": token };
  let response, text;
  try {
    response = await fetch(`api/${path}`, { ...options, headers });
    if (response.headers.has("Content-Disposition")) return await saveFile(response);
    text = await response.text();
  } catch {
    const message = "Tagsprout does not answer. If it has stopped, start it again and open its new address.";
    throw Object.assign(new Error(message), { unanswered: true });
  }
  const body = response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : {};
  if (response.ok) return body;
  // After an error of the server's own, nobody knows how far the request got.
  const facts = { stale: body.stale, unanswered: response.status >= 500 };
  throw Object.assign(new Error(body.error ?? `The server failed (${response.status}).`), facts);
}

export const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`);
export const post = (path, body = {}) => request(path, { method: "POST", body: JSON.stringify(body) });
