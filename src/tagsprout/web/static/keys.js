// Turns key presses into commands. A command is { keys, label, run }; one with no label is unlisted.

import { act, app } from "./store.js";

const NAMED = /^(Enter|Escape|Backspace|Delete|Home|End|Page(Up|Down)|Arrow(Up|Down|Left|Right))$/;
const REPEATING = /Arrow(Up|Down)|Page|Backspace/;

// What the marks of a US keyboard give, alone and with Shift.
const MARKS = {
  Backquote: "`~", Minus: "-_", Equal: "=+", BracketLeft: "[{", BracketRight: "]}", Backslash: "\\|", Semicolon: ";:",
  Quote: "'\"", Comma: ",<", Period: ".>", Slash: "/?", Space: "  ",
};
const SAME_MARK = { "،": ",", "؟": "?", "，": ",", "？": "?", "、": "," };

// What the key would give on a US keyboard, for those who type in another script.
function latin({ code, shiftKey }) {
  const [, kind, name] = /^(Key|Digit|Numpad)(.)$/.exec(code) ?? [];
  if (kind === "Digit" && shiftKey) return ")!@#$%^&*("[name];
  return name?.toLowerCase() ?? MARKS[code]?.[Number(shiftKey)];
}

// A letter such as é or ü is not from another script, so it never stands for a command.
const foreign = (key) => /[^\p{ASCII}\p{Script=Latin}]/u.test(key);

// The key's name, or null for one that is left to the browser.
function nameOf(event) {
  const altGraph = event.ctrlKey && event.altKey;
  const control = (event.ctrlKey || event.metaKey) && !altGraph;
  if (NAMED.test(event.key)) {
    if (event.altKey) return null;
    return `${control ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${event.key}`;
  }
  if (control) {
    const letter = foreign(event.key) ? latin(event) : event.key.toLowerCase();
    if (letter === "z") return event.shiftKey ? "Ctrl+y" : "Ctrl+z";
    return letter === "y" ? "Ctrl+y" : null;
  }
  if (event.altKey && !altGraph && /^\w$/.test(event.key)) return null;
  if (/^\p{Nd}$/u.test(event.key) && foreign(event.key)) return /\d/.exec(event.code)?.[0] ?? event.key;
  return [...event.key].length === 1 || foreign(event.key) ? event.key : null;
}

// `behind` says that earlier keys still wait, and may take the focus elsewhere.
function belongsToControl(target, key, behind) {
  if (target.closest("form")) return key !== "Escape";
  if (target.matches(".search input")) return !behind && !/^(Enter|Escape|Arrow(Up|Down))$/.test(key);
  if (target.matches("select")) return /Enter|Arrow|^ $/.test(key);
  return target.matches("button, a, [type=checkbox]") && (key === "Enter" || key === " ");
}

export function listen(globalCommands) {
  let waiting = 0;

  function press(key, fallback) {
    const commands = app.dialog ? app.dialog.commands() : [...app.view.commands(), ...globalCommands()];
    const find = (name) => commands.find((command) => command.keys.includes(name));
    const { picker } = app.dialog ?? app.view;
    if (picker?.claims(key)) return picker.press(key, fallback);
    const command = find(key) ?? (picker?.claims(fallback ?? "") ? undefined : find(fallback));
    return command ? command.run() : picker?.press(key, fallback);
  }

  addEventListener("keydown", (event) => {
    const key = event.isComposing ? null : nameOf(event);
    if (key === null || app.finished || !app.view || belongsToControl(event.target, key, waiting > 0)) return;
    event.preventDefault();
    if (!app.dialog && event.target.closest("form")) return event.target.blur();
    // A key held down must never answer for words that nobody saw.
    if (event.repeat && !REPEATING.test(key) && !(app.view.glides && key.includes("Arrow"))) return;
    const fallback = foreign(key) ? SAME_MARK[key] ?? latin(event) : undefined;
    waiting += 1;
    act(() => press(key, fallback)).then(() => (waiting -= 1));
  });

  // A clicked button would keep the focus, and with it the Enter key.
  addEventListener("mousedown", (event) => {
    if (event.target.closest("button") && !event.target.closest("form")) event.preventDefault();
  });

  // The second click of a double click would fall on an item that nobody has seen yet.
  addEventListener("click", (event) => {
    if (event.detail < 2 || event.target.closest("input, textarea, select, [data-repeats]")) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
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
