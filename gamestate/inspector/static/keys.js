// Shortcuts, and the dialog that lists them.

import { zoom } from "./camera.js";
import { byId, fill, html } from "./dom.js";
import { pressNumber, walk } from "./events.js";
import { useRules } from "./header.js";
import { findWalker, toggleDetail } from "./map.js";
import { save } from "./saving.js";
import { isKeyAhead, session } from "./session.js";
import { redo, undo } from "./timeline.js";

const POINTS = { q: "NW", w: "N", e: "NE", a: "W", d: "E", z: "SW", s: "S", c: "SE" };
const dialog = byId("keys");

const SHORTCUTS = [
  ["wasd", "Walk north, west, south or east", (key) => walk(POINTS[key])],
  ["qezc", "Walk diagonally", (key) => walk(POINTS[key])],
  ["123456789", "Play a numbered event", (key) => pressNumber(Number(key))],
  ["[]", "Undo, redo", (key) => (key === "[" ? undo() : redo())],
  ["t", "Go to the timeline, then scrub with the arrows", () => byId("scrub").focus()],
  ["m", "Go to the map, where the arrows choose, or walk on tiles; Shift pans", () => byId("map").focus()],
  ["+-", "Zoom", (key) => zoom(key === "+" ? 1.25 : 0.8)],
  ["f", "Choose the friend's place", findWalker],
  ["i", "Switch between the grid and the rooms", toggleDetail],
  ["/", "Search", () => (byId("search").focus(), byId("search").select())],
  [
    "r",
    "Switch to the next rule set",
    () => useRules((session.state.rule_set + 1) % session.state.rule_sets.length),
  ],
  ["?", "Show these keys", () => dialog.showModal()],
];

const row = (keys, meaning) => [
  html(
    "dt",
    {},
    keys.map((key) => html("kbd", {}, key)),
  ),
  html("dd", {}, meaning),
];
fill(
  dialog.querySelector("dl"),
  SHORTCUTS.map(([keys, meaning]) =>
    row(keys.length > 4 ? [`${keys[0]}–${keys.at(-1)}`] : [...keys], meaning),
  ),
  row(["Ctrl", "s"], "Save"),
  row(["Esc"], "Leave a text box"),
);
byId("show-keys").addEventListener("click", () => dialog.showModal());

addEventListener("keydown", (event) => {
  const isCommand = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const isTyping = event.target.matches("textarea, form select, input:not([type=range])");
  const key = event.key.toLowerCase(); // for Caps Lock
  if (document.querySelector("dialog[open]") || !session.state) return;
  if (isTyping && event.key === "Escape") return event.target.blur();
  const shortcut = key.length === 1 && SHORTCUTS.find(([keys]) => keys.includes(key))?.[2];
  const run = isCommand ? key === "s" && !event.altKey && save : !isTyping && shortcut;
  if (run) {
    event.preventDefault();
    if (!isKeyAhead(event)) run(key);
  }
});
