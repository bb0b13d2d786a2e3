// Requests to the local server. Each carries the start-up token from the page's address.

const token = new URLSearchParams(location.search).get("token");

async function request(path, options) {
  const headers = { "Content-Type": "application/json", "X-Tagsprout-Token": token };
  let response;
  try {
    response = await fetch(`/api/${path}`, { ...options, headers });
  } catch {
    throw new Error("The server does not answer. Run tagsprout annotate again, and open its new address.");
  }
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error ?? `The server failed (${response.status}).`);
  return body;
}

export const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`);
export const post = (path, body = {}) => request(path, { method: "POST", body: JSON.stringify(body) });
