// Joins the controls to the game that Python holds. A move is one call, which gives the next scene.

import { reason, startPython } from "./python.js";
import * as storage from "./storage.js";
import { $, draw, notify } from "./view.js";

const KEEP_AFTER = 300; // milliseconds without a move: a save costs the whole world, and a move does not
const ARROWS = { ArrowUp: "N", ArrowRight: "E", ArrowDown: "S", ArrowLeft: "W" };

let python;
let game = null;
let entry = null; // {name, save, isPlayed}; with no game, a stored one that did not open
let isKept = true;
let timer;
let lastLabel;

// Runs an action. If it fails, the player is told, and all stays as it was.
async function attempt(failure, action) {
  notify("problem", "");
  try {
    await action();
  } catch (error) {
    notify("problem", `${failure}: ${reason(error)}.`);
  }
}

function hold(opened, scene, about) {
  game?.destroy();
  [game, entry] = [opened, about];
  draw(JSON.parse(scene));
  $("report").textContent = game.report;
  $("about").hidden = !game.report;
  $("download").disabled = false;
}

function replaceWith(opened, name) {
  const scene = opened.look();
  if (entry?.isPlayed && !confirm("The game here has moves that were not downloaded. Replace it?")) {
    opened.destroy();
    return;
  }
  hold(opened, scene, { name, isPlayed: false });
  isKept = false;
  keep();
}

function move(call) {
  attempt("That move was not made", () => {
    draw(JSON.parse(call()));
    entry.isPlayed = true;
    isKept = false;
    clearTimeout(timer);
    timer = setTimeout(keep, KEEP_AFTER);
  });
}

function keep() {
  if (isKept) return;
  const warn = (cause) => notify("storage", `${cause}, so this game is not being kept. Download it before you leave.`);
  if (storage.wasWrittenElsewhere()) return warn("Another tab has stored a game of its own");
  try {
    storage.write({ ...entry, save: game.stored() });
    isKept = true;
    notify("storage", "");
  } catch (error) {
    warn(`This browser's storage is ${error.name === "QuotaExceededError" ? "full" : "not available"}`);
  }
}

function restore() {
  let stored;
  try {
    stored = storage.read();
  } catch {
    notify("storage", "This browser's storage is not available, so a game lasts only until the page closes.");
  }
  if (!stored) return;
  attempt("The game that this browser kept was left as it is, because it does not open", () => {
    if (!game) entry = { ...stored, isPlayed: true };
    $("download").disabled = false;
    try {
      const opened = python.restore(stored.save);
      hold(opened, opened.look(), stored);
    } catch (error) {
      if (game) location.reload(); // a newer page in another tab wrote it
      throw error;
    }
  });
}

function open(files) {
  const [file, another] = files;
  if (!file) return;
  attempt(`${file.name} was not opened`, async () => {
    if (!python) throw new Error("the page is still loading");
    if (another) throw new Error("bring one file at a time");
    replaceWith(await python.open(file), file.name.replace(/(-played)?\.\w+$/, ""));
  });
}

function give(name, data) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([data])), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function download() {
  const giveSave = (save) => give(`${entry.name}.gsave`, Uint8Array.from(atob(save), (byte) => byte.charCodeAt(0)));
  attempt("Nothing was downloaded", () => {
    if (!game) return giveSave(entry.save);
    try {
      give(`${entry.name}-played.json`, game.export());
    } catch (error) {
      giveSave(game.stored());
      notify("problem", `You got a .gsave, which this page opens but the old game does not, because ${reason(error)}.`);
    }
    entry.isPlayed = isKept = false;
    keep();
  });
}

function follow() {
  if (python && isKept && storage.wasWrittenElsewhere()) restore();
}

$("open").onclick = $("pick").onclick = () => $("file").click();
$("file").onchange = () => {
  open([...$("file").files]);
  $("file").value = ""; // so that the same file can be picked again
};
$("start").onclick = () => attempt("The world was not made", () => replaceWith(python.start(), "world"));
$("download").onclick = download;
$("undo").onclick = () => move(() => game.undo());
$("redo").onclick = () => move(() => game.redo());
$("notices").onclick = () => notify("problem", "");
$("game").onclick = ({ target, detail }) => {
  const button = target.closest("[data-event]");
  const label = button?.getAttribute("aria-label");
  // The second half of a double tap must not play another move that has come to lie under the finger.
  if (!button || (detail > 1 && label !== lastLabel)) return;
  lastLabel = label;
  move(() => game.play(button.dataset.event));
};

addEventListener("keydown", (event) => {
  const button = document.querySelector(`[data-point="${ARROWS[event.key]}"]`);
  if (!button || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  button.click();
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  open([...event.dataTransfer.files]);
});
addEventListener("storage", follow);
addEventListener("pageshow", follow);
addEventListener("pagehide", keep);
document.addEventListener("visibilitychange", keep);
addEventListener("beforeunload", (event) => {
  keep();
  if (!isKept && entry.isPlayed) event.preventDefault();
});

$("loading").textContent = "Loading…";
await attempt("The page did not load", async () => {
  python = await startPython();
  for (const id of ["open", "pick", "start"]) $(id).disabled = false;
});
$("loading").hidden = true;
if (python) restore();
