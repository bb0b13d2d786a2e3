// Turns key presses into commands. A command is { keys, label, run }; one with no label is unlisted.

import { act, app } from "./store.js";

const NAMED = /^(Enter|Escape|Backspace|Delete|Home|End|Page(Up|Down)|Arrow(Up|Down|Left|Right))$/;
const REPEATING = /Arrow(Up|Down)|Page|Backspace/;

// The letter that the key would give on a Latin keyboard, for those who type in another script.
const latin = (event) => /^(?:Key|Digit)(.)$/.exec(event.code)?.[1].toLowerCase();

// The key's name, or null for one that is left to the browser.
function nameOf(event) {
  const altGraph = event.ctrlKey && event.altKey;
  const control = (event.ctrlKey || event.metaKey) && !altGraph;
  if (NAMED.test(event.key)) {
    if (event.altKey) return null;
    return `${control ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${event.key}`;
  }
  if (control) return event.key === "z" || (event.key > "~" && latin(event) === "z") ? "Ctrl+z" : null;
  if (event.altKey && !altGraph && /^\w$/.test(event.key)) return null;
  if (/^\p{Nd}$/u.test(event.key)) return latin(event) ?? event.key;
  return [...event.key].length === 1 ? event.key : null;
}

// `behind` says that earlier keys still wait, and may take the focus elsewhere.
function belongsToControl(target, key, behind) {
  if (target.closest("form")) return key !== "Escape";
  if (target.matches(".search input")) return !behind && !/^(Enter|Escape|Arrow(Up|Down))$/.test(key);
  if (target.matches("select")) return /Enter|Arrow|^ $/.test(key);
  return target.matches("button") && (key === "Enter" || key === " ");
}

export function listen(globalCommands) {
  let waiting = 0;

  function press(key, fallback) {
    const commands = app.dialog ? app.dialog.commands() : [...app.view.commands(), ...globalCommands];
    const find = (name) => commands.find((command) => command.keys.includes(name));
    const { picker } = app.dialog ?? app.view;
    if (picker?.claims(key)) return picker.press(key, fallback);
    const command = find(key) ?? find(fallback);
    return command ? command.run() : picker?.press(key, fallback);
  }

  addEventListener("keydown", (event) => {
    const key = event.isComposing ? null : nameOf(event);
    if (key === null || app.finished || !app.view || belongsToControl(event.target, key, waiting > 0)) return;
    event.preventDefault();
    // A key held down must never answer for words that nobody saw.
    if (event.repeat && !REPEATING.test(key) && !(app.view.glides && key.includes("Arrow"))) return;
    const fallback = key.length === 1 && key > "~" ? latin(event) : undefined;
    waiting += 1;
    act(() => press(key, fallback)).then(() => (waiting -= 1));
  });

  // A clicked button would keep the focus, and with it the Enter key.
  addEventListener("mousedown", (event) => {
    if (event.target.closest("button") && !event.target.closest("form")) event.preventDefault();
  });
}

// Up and down a list, for an object with a `cursor`.
export function listCommands(list, length, first = 0) {
  const to = (row) => () => (list.cursor = Math.max(first, Math.min(length - 1, row)));
  return [
    { keys: ["ArrowDown"], label: "Down", run: to(list.cursor + 1) },
    { keys: ["ArrowUp"], label: "Up", run: to(list.cursor - 1) },
    { keys: ["PageDown"], run: to(list.cursor + 12) },
    { keys: ["PageUp"], run: to(list.cursor - 12) },
    { keys: ["Home"], run: to(first) },
    { keys: ["End"], run: to(length) },
  ];
}
