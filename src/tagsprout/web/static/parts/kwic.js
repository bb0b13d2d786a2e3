// The keyword-in-context list. Only the rows in sight exist, and their text is fetched as needed.

import { post } from "../api.js";
import { app, click } from "../store.js";
import { Component, createRef } from "../vendor/preact.js";
import { hasNote, NoteMark } from "./notes.js";
import { classes, html, Line, plural, Tag, Word } from "./ui.js";

const ROW_HEIGHT = 29;
const SPARE_ROWS = 8;
const ROWS_AHEAD = 60; // Their text is fetched before they come into sight.
const MAX_HEIGHT = 8e6; // Browsers refuse much taller elements, so longer lists scroll faster.

// A word's lines as rows: a token's number, or a group with its `tokens`. Until a group is among the
// `unfolded`, it shows only its `sample`, so that the word's different uses are in sight together.
export function rowsOf({ tokens, groups }, unfolded) {
  if (!groups.length) return tokens;
  let start = 0;
  return groups.flatMap((group, index) => {
    const members = tokens.slice(start, (start += group.size));
    const shown = unfolded.has(index) ? members : group.sample;
    return [{ ...group, index, tokens: members, folded: shown.length < members.length }, ...shown];
  });
}

export const tokensOf = (row) => row.tokens ?? [row];

function GroupRow({ group, onFold }) {
  const words = (list) => list.map((word) => (word ? html`<${Word} text=${word} />` : html`<i>sentence edge</i>`));
  return html`<span class="group">
    <span class=${classes({ fold: true, folded: group.folded, whole: group.sample.length === group.size })}
      onClick=${(event) => group.sample.length < group.size && (event.stopPropagation(), click(onFold)())}>${plural(group.size, "line")}</span>
    ${group.before.length > 0 && html`<span>after ${words(group.before)}</span>`}
    ${group.after.length > 0 && html`<span>before ${words(group.after)}</span>`}
    ${group.before.length + group.after.length === 0 && html`<span>in other contexts</span>`}
  </span>`;
}

// `tagOf(line)` gives { name, guess }. `lines` maps tokens to their text, and is filled in here.
export class Kwic extends Component {
  box = createRef();
  loading = false;

  componentDidMount() {
    this.reveal(Math.max(0, this.props.cursor));
    this.forceUpdate();
  }

  componentDidUpdate(previous) {
    const { lines, cursor } = this.props;
    if (cursor !== previous.cursor || lines !== previous.lines) this.reveal(Math.max(0, cursor));
    this.load();
  }

  // Pixels of the whole list for each pixel scrolled.
  get scale() {
    const hidden = (height) => height - (this.box.current?.clientHeight ?? 0);
    const full = this.props.rows.length * ROW_HEIGHT;
    return full > MAX_HEIGHT ? hidden(full) / hidden(MAX_HEIGHT) : 1;
  }

  get sight() {
    const { scrollTop = 0, clientHeight = 0 } = this.box.current ?? {};
    const top = scrollTop * this.scale;
    const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - SPARE_ROWS);
    const last = Math.ceil((top + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
    return { first, rows: this.props.rows.slice(first, last), shift: scrollTop - top };
  }

  reveal(row) {
    const box = this.box.current;
    const lowest = (row + 2) * ROW_HEIGHT - box.clientHeight;
    const top = Math.min(Math.max(box.scrollTop * this.scale, lowest), (row - 1) * ROW_HEIGHT);
    box.scrollTop = top / this.scale;
  }

  async load() {
    const { lines } = this.props;
    const missing = (row) => !row.tokens && !lines.has(row);
    const { first, rows } = this.sight;
    if (this.loading || !rows.some(missing)) return;
    const tokens = this.props.rows.slice(Math.max(0, first - ROWS_AHEAD), first + rows.length + ROWS_AHEAD).filter(missing);
    this.loading = true;
    const loaded = await post("lines", { tokens }).catch(() => null);
    this.loading = false;
    loaded?.forEach((line) => lines.set(line.token, line));
    if (loaded) app.render();
  }

  render({ rows, lines, cursor, selected, notes, tagOf, onPick, onFold }) {
    const sight = this.sight;
    const draw = (row, index) => {
      const at = sight.first + index;
      const line = lines.get(row);
      const tag = line && tagOf(line);
      const chosen = selected.size > 0 && tokensOf(row).every((token) => selected.has(token));
      return html`<div key=${at} role="option" aria-selected=${chosen} aria-current=${at === cursor}
          title=${line && `${line.document}, ${line.reference}`}
          class=${classes({ row: true, heading: row.tokens, cursor: at === cursor, chosen })}
          style=${{ top: `${at * ROW_HEIGHT + sight.shift}px`, height: `${ROW_HEIGHT}px` }}
          onClick=${click((event) => onPick(at, event.shiftKey))}>
        ${row.tokens && html`<${GroupRow} group=${row} onFold=${() => onFold(at)} />`}
        ${line && html`
          ${app.project.glossed && html`<span class="gloss" dir="auto">${line.gloss}</span>`}
          <${Line} line=${line} tag=${tag.name} />
          <span class="verdict">${hasNote(notes, row) && html`<${NoteMark} />`}<${Tag} ...${tag} /></span>`}
      </div>`;
    };
    return html`<div class="kwic" ref=${this.box} role="listbox" aria-label="Uses of the word"
        aria-multiselectable="true" tabindex="0" onScroll=${() => this.forceUpdate()}>
      <div style=${{ height: `${Math.min(MAX_HEIGHT, rows.length * ROW_HEIGHT)}px` }}>${sight.rows.map(draw)}</div>
    </div>`;
  }
}
