// Sending a copy of the project to a colleague, and merging their answers back.

import { html, percent, plural } from "../parts/ui.js";
import { OwnName } from "./list.js";
import { FileButton, Heading } from "./parts.js";
import { click, download, finished, post, state, submit, upload } from "./state.js";

async function merge(name, send) {
  const question = `${name} has no text in common with ${state.name}, so it may be of another language. `
    + "A merge cannot be undone. Merge its answers all the same?";
  if ((await send(false)).unrelated) {
    if (!confirm(question)) return;
    await send(true);
  }
  state.doing = null;
  await finished();
}

const mergeCopy = ([file]) => merge(file.name, (sure) => upload("merge", file, { colleague: file.name.replace(/\.zip$/i, ""), sure }));
const mergeNeighbour = ({ other }) => merge(other, (sure) => post("merge", { other, sure }));

const Merger = ({ merger }) => html`<section class="finding" role="status">
  <h2>Merged</h2>
  <p>${merger.added ? `The copy had ${plural(merger.added, "new step")} of work.` : "The copy had nothing new."}</p>
  ${merger.agreements.map((pair) => html`<p><bdi>${pair.first}</bdi> and <bdi>${pair.second}</bdi> agree
    on ${percent(pair.agreement)} of ${plural(pair.items, pair.level.slice(0, -1))} (kappa ${pair.kappa?.toFixed(2) ?? "undefined"}).</p>`)}
  <p>${merger.disputes ? `${plural(merger.disputes, "disagreement")} to settle, under Annotate and then Team.` : "There is no disagreement to settle."}</p>
</section>`;

function View() {
  const { job } = state.project;
  const others = state.shelf.projects.filter(({ name }) => name !== state.name);
  return html`<${Heading} title="Colleagues"><span class="muted">Each works on a copy, and the answers are merged afterwards.</span><//>
    <div class="panel roomy">
      <${OwnName} />
      <section><h2>Send a copy</h2>
        <p class="muted">One file with the texts, the settings and the answers. Your colleague opens it from their list of projects.</p>
        <div class="choices"><button class="outlined" onClick=${click(() => download("export", { to: "copy" }))}>Download a copy</button></div>
      </section>
      <section><h2>Merge a colleague's answers</h2>
        <p class="muted">Their answers join yours, and merging the same copy again adds nothing twice.</p>
        <form class="choices" onSubmit=${submit(mergeNeighbour)}>
          <${FileButton} label="Choose their copy…" accept=".zip" take=${mergeCopy} />
          ${others.length > 0 && html`<label class="choice">Or a project in this folder
            <select name="other">${others.map(({ name }) => html`<option value=${name}>${name}</option>`)}</select></label>
            <button class="outlined">Merge</button>`}
        </form>
      </section>
      ${job?.kind === "merge" && job.result && html`<${Merger} merger=${job.result} />`}
    </div>`;
}

export default { title: "Colleagues", View, needsBuild: true, drop: mergeCopy };
