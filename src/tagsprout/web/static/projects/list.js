// The folder's projects, and the ways to start one.

import { html, plural } from "../parts/ui.js";
import { FileButton, Heading } from "./parts.js";
import { act, click, place, post, state, submit, upload } from "./state.js";

const enter = ({ name }) => (location.hash = place(name, "files"));
const create = async (fields) => enter(await post("projects", fields));

function freeName(wanted) {
  const taken = (name) => state.shelf.projects.some((project) => project.name.toLowerCase() === name.toLowerCase());
  let name = wanted;
  for (let count = 2; taken(name); count += 1) name = `${wanted} ${count}`;
  return name;
}

async function openCopy([file]) {
  if (!/\.zip$/i.test(file.name)) throw new Error("Create or open a project first, and then add files to it.");
  state.opened = await upload("projects", file, { name: freeName(file.name.slice(0, -4)) });
  enter(state.opened);
}

const day = (time) => new Date(1000 * time).toLocaleDateString([], { dateStyle: "medium" });

const Row = ({ project }) => html`<li><a class="row" href=${place(project.name, "files")}>
  <bdi class="word">${project.name}</bdi><span class="gap" />
  ${project.problem ? html`<span class="warning">${project.problem}</span>`
    : html`<span class="muted">${plural(project.texts, "text")}, last worked on ${day(project.changed)}</span>`}
</a></li>`;

export function OwnName() {
  async function save(name) {
    await post("annotator", { name });
    state.shelf.annotator = name;
    state.said = "Saved";
  }
  return html`<label class="field">Your name
    <input dir="auto" autocomplete="name" defaultValue=${state.shelf.annotator} onChange=${({ target }) => act(() => save(target.value))} />
    <small>It marks your answers, so that they can be compared with a colleague's.</small></label>`;
}

function View() {
  const { folder, projects } = state.shelf;
  return html`
    <${Heading} title="Projects"><span class="muted">in <bdi>${folder}</bdi></span><//>
    <div class="split">
      ${projects.length ? html`<ul class="list shelf">${projects.map((project) => html`<${Row} project=${project} />`)}</ul>`
        : html`<div class="empty"><h2>No projects here yet</h2>
          <p>A project holds one language's texts, your answers about its words, and the tagger that grows from them.</p></div>`}
      <div class="panel side">
        <form onSubmit=${submit(create)}>
          <label class="field">A new project's name<input name="name" dir="auto" required autocomplete="off" /></label>
          <button class="primary">Create</button>
        </form>
        <div class="stack">
          <${FileButton} label="Open a colleague's copy…" accept=".zip" take=${openCopy} />
          <button class="outlined" onClick=${click(() => create({ name: freeName("Sample"), sample: true }))}>Try it on a sample text</button>
        </div>
        <${OwnName} />
      </div>
    </div>`;
}

export default { title: "Projects", View, drop: openCopy };
