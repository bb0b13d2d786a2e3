// The table that says which of the project's tags each of the files' own categories stands for.

import { html, Word } from "../parts/ui.js";
import { Heading } from "./parts.js";
import { click, get, post, state } from "./state.js";

const shown = { rows: null, tags: [], editing: null };

const open = async () => Object.assign(shown, await get("categories"));

async function change(row, tags) {
  await post("categories", { category: row.category, tags });
  state.said = "Saved";
  await open();
}

function adopt() {
  const question = "Your own categories will become the project's tags, and your answers will follow them. "
    + "An answer whose tag has no counterpart is kept, but stops counting. Rebuild in that way?";
  return confirm(question) && post("job/adopt");
}

const colour = (name) => ({ "--colour": shown.tags.find((tag) => tag.name === name)?.colour });

function Editor({ row }) {
  const toggle = (name) => change(row, row.tags.includes(name) ? row.tags.filter((other) => other !== name) : [...row.tags, name]);
  return html`<tr><td colspan="4"><div class="palette" role="group" aria-label=${`Tags for ${row.category}`}>
    ${shown.tags.map(({ name, description }) => html`<button class=${row.tags.includes(name) ? "match active" : "match"} style=${colour(name)}
      title=${description} aria-pressed=${row.tags.includes(name)} onClick=${click(() => toggle(name))}>${name}</button>`)}
    <button class="link" onClick=${click(() => change(row, row.proposed))}>Back to the proposal</button>
  </div></td></tr>`;
}

function Row({ row }) {
  const editing = shown.editing === row.category;
  return html`<tr>
    <th scope="row"><${Word} text=${row.category} /></th>
    <td><${Word} text=${row.examples.replace(/^e\.g\. /, "")} /></td>
    <td><span class="tags">${row.tags.map((name) => html`<bdi class="tag" style=${colour(name)}>${name}</bdi>`)}</span>
      ${!row.tags.length && html`<span class="warning">Not used</span>`}</td>
    <td><button class="outlined" aria-expanded=${editing} aria-label=${`${editing ? "Done with" : "Change"} ${row.category}`}
      onClick=${click(() => (shown.editing = editing ? null : row.category))}>${editing ? "Done" : "Change"}</button></td>
  </tr>${editing && html`<${Editor} row=${row} />`}`;
}

function View() {
  const { rows } = shown;
  return html`
    <${Heading} title="Categories"><span class="muted">Check the tags that each of your own categories stands for. The first is the usual one.</span>
      ${rows?.some(({ category }) => !shown.tags.some(({ name }) => name === category)) && html`<span class="segments">
        <button class="outlined" onClick=${click(adopt)}>Use my categories as the tags…</button></span>`}<//>
    ${rows?.length ? html`<div class="panel"><table>
        <thead><tr><th>Your category</th><th>Examples</th><th colspan="2">Tags</th></tr></thead>
        <tbody>${rows.map((row) => html`<${Row} key=${row.category} row=${row} />`)}</tbody>
      </table></div>`
      : html`<div class="empty">${rows && html`<h2>Your files have no categories of their own</h2>
        <p>Those of a dictionary or of glossed text appear here after a build.</p>`}</div>`}`;
}

export default { title: "Categories", View, open, needsBuild: true, reset: () => (shown.rows = null) };
