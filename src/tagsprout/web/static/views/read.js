// The running text, coloured by tag, where any token can be corrected.

import { get } from "../api.js";
import { formDialog } from "../parts/dialogs.js";
import { mendDialog } from "../parts/mending.js";
import { hasNote, noteDialog, NoteMark, Notes } from "../parts/notes.js";
import { Picker, TagEntry } from "../parts/picker.js";
import { Button, classes, coloured, follow, html, Marked, percent, Tag, textOf, Word } from "../parts/ui.js";
import { act, app, click, save, show } from "../store.js";

const DOUBTFUL = 0.6;
const SOURCES = { TokenAnswer: "your answer for this token", WordAnswer: "your answer for the word",
  Lexicon: "from the lexicon", Input: "tagged in the input" };

// `left` is where the reader was before the page was loaded.
const page = { passage: null, token: 0, left: { token: 0 } };

const tokens = () => page.passage.sentences.flatMap((sentence) => sentence.tokens);
const current = () => tokens().find(({ token }) => token === page.token);
const doubtful = (token) => token.guess && token.confidence < DOUBTFUL;

function origin({ source, guess, confidence }) {
  if (!guess) return SOURCES[source];
  return `the model is ${percent(confidence)} sure${source in SOURCES ? ", among the tags given" : ""}`;
}

const picker = new Picker(([tag]) => correct(tag));

const sentence = () => page.passage.sentences.findLast(({ start }) => start <= page.token);

// Counted from the start of its sentence, which stays put when words are mended.
const place = () => (page.passage ? { sentence: sentence().number, token: page.token - sentence().start } : page.left);

async function open(where = place()) {
  page.passage = await get("passage", where);
  page.token = page.passage.token;
  picker.reset(current().likely);
}

async function refresh() {
  const shown = page.passage;
  const passage = await get("passage", { token: page.token });
  if (page.passage === shown && passage.start === shown.start && passage.end === shown.end) page.passage = passage;
}

function moveTo(token) {
  if (token < page.passage.start || token >= page.passage.end) return open({ token });
  page.token = token;
  return picker.reset(current().likely);
}

async function correct(tag) {
  await save("answer/token", { token: page.token, tag });
  await open({ token: page.token + 1 });
}

// The nearest token on the line of the screen above or below.
function vertical(step) {
  const here = document.querySelector(".token.cursor").getBoundingClientRect();
  const boxes = [...document.querySelectorAll(".token")].map((element) => element.getBoundingClientRect());
  const distance = (box) => {
    const down = (box.top - here.top) * step;
    return down < 10 ? Infinity : 100 * down + Math.abs(box.left + box.right - here.left - here.right);
  };
  const distances = boxes.map(distance);
  const least = Math.min(...distances);
  const { start, end } = page.passage;
  return moveTo(least < Infinity ? start + distances.indexOf(least) : step > 0 ? end : start - 1);
}

function nextDoubtful() {
  return moveTo(tokens().find((one) => one.token > page.token && doubtful(one))?.token ?? page.passage.end);
}

function goTo() {
  const Fields = () => html`<label>A sentence's reference, or its number in this text
    <input name="reference" dir="auto" required autocomplete="off" placeholder=${sentence().reference} /></label>`;
  app.dialog = formDialog({ title: "Go to", Fields, send: ({ reference }) => open({ token: page.token, reference }) });
}

function note() {
  const { word, token } = current();
  app.dialog = noteDialog(word, [token, word], page.passage.notes, refresh);
}

const named = {
  confirm: { keys: ["Enter"], label: "Confirm this tag", run: () => correct(picker.tags[0] ?? current().tag) },
  doubt: { keys: [" "], label: "Next doubtful", run: nextDoubtful, repeats: true },
  uses: { keys: ["Shift+Enter"], label: "All uses of this word", run: () => show("words", current().word) },
  note: { keys: ["!"], label: "Note", run: note },
  mend: { keys: ["&"], label: "Mend", run: async () => (app.dialog = await mendDialog(page.token, false)) },
  goTo: { keys: ["@"], label: "Go to", run: goTo },
  earlier: { keys: ["PageUp"], label: "Earlier", run: () => moveTo(page.passage.start - 1), repeats: true },
  later: { keys: ["PageDown"], label: "Later", run: () => moveTo(page.passage.end), repeats: true },
};

function commands() {
  const right = app.project.direction === "rtl" ? -1 : 1;
  return [
    ...Object.values(named),
    { keys: ["ArrowRight"], label: "Move", run: () => moveTo(page.token + right) },
    { keys: ["ArrowLeft"], run: () => moveTo(page.token - right) },
    { keys: ["ArrowDown"], run: () => vertical(1) },
    { keys: ["ArrowUp"], run: () => vertical(-1) },
    { keys: ["Home"], run: () => moveTo(0) },
    { keys: ["End"], run: () => moveTo(app.project.tokens - 1) },
  ];
}

function Token({ token }) {
  const cursor = token.token === page.token;
  const flags = { token: true, cursor, given: !token.guess, doubtful: doubtful(token), mended: token.mended };
  const noted = hasNote(page.passage.notes, token.token) || hasNote(page.passage.notes, token.word);
  return html`<span class=${classes(flags)} style=${coloured(token.tag)} ref=${cursor ? follow : null} aria-current=${cursor}
      onClick=${click(() => moveTo(token.token))}>
    ${noted && html`<${NoteMark} />`}<${Word} text=${token.text} /><small dir="auto">${token.tag}</small>
    ${token.standard !== token.text && html`<span class="gloss">= <bdi>${token.standard}</bdi></span>`}
    ${token.gloss && html`<span class="gloss" dir="auto">${token.gloss}</span>`}
  </span>`;
}

function Title({ token }) {
  const { title, first } = textOf(token);
  return title && first === token && html`<h2 dir=${app.project.direction}><bdi>${title}</bdi></h2>`;
}

function View() {
  const { passage } = page;
  const token = current();
  const slide = (slider) => slider && slider !== document.activeElement && (slider.value = page.token);
  const choose = ({ target }) => {
    const first = Number(target.value);
    target.blur();
    act(() => moveTo(first));
  };
  return html`
    <header class="heading">
      <h1 class="spoken">Read</h1>
      <select aria-label="Text" value=${textOf(page.token).first} onChange=${choose}>
        ${app.project.texts.map(({ file, title, first }) => html`<option value=${first}>${title ? `${title} (${file})` : file}</option>`)}
      </select>
      <input type="range" aria-label="Place in the corpus" tabindex="-1" max=${app.project.tokens - 1} ref=${slide} onChange=${choose} />
      <span class="muted">${percent(page.token / app.project.tokens)} through the corpus</span>
      <span class="segments">${[named.goTo, named.earlier, named.later].map((one) => html`<${Button} command=${one} />`)}</span>
    </header>
    <div class="list reading" tabindex="0">${passage.sentences.map((one) => html`
      <${Title} token=${one.tokens[0].token} />
      <div class="sentence" key=${one.tokens[0].token} dir=${app.project.direction}>
        <bdi class="reference">${one.reference}</bdi>
        <div>${one.tokens.map((each) => html`<${Token} token=${each} />`)}</div>
        <${Marked} parts=${one.tokens.includes(token) ? token.marked : [one.tokens[0].marked.join("")]} />
      </div>`)}
    </div>
    <${Notes} notes=${passage.notes} word=${token.word} token=${token.token} />
    <footer class="answer">
      <div class="bar">
        <span class="summary" role="status"><${Word} text=${token.text} /><${Tag} name=${token.tag} guess=${token.guess} />
          <span class="muted">${origin(token)}</span></span>
        <${TagEntry} picker=${picker} prompt="Type the right tag" />
      </div>
      <div class="actions">${[named.confirm, named.doubt, named.uses, named.mend, named.note].map((one) => html`<${Button} command=${one} />`)}</div>
    </footer>`;
}

export default {
  title: "Read",
  key: "r",
  glides: true,
  picker,
  commands,
  View,
  open,
  refresh,
  place,
  resume: (where) => (page.left = where),
  focus: () => current().tag,
  seen: () => page.passage.seen,
};
