// This tab's game, and how it is kept in step with the browser's storage and with other tabs.

import { reason } from "./python.js";
import * as storage from "./storage.js";
import { $, attempt, draw, notify } from "./view.js";

const KEEP_AFTER = 300; // milliseconds without a move: a save costs the whole world, and a move does not

let python = null;
let game = null;
let entry = storage.readOwn() ?? storage.readShared(); // with no game, one that has not been opened
let base = entry?.base ?? entry?.stamp; // the stamp of the shared entry that this tab last read or wrote
let isKept = true;
let timer;

export const hasEntry = () => Boolean(entry);

export function resume(started) {
  python = started;
  if (entry) restore(entry, base);
  $("welcome").hidden = Boolean(game);
  keep();
}

function hold(opened, about, news = []) {
  const scene = JSON.parse(opened.look());
  game?.destroy();
  [game, entry] = [opened, about];
  draw({ ...scene, news });
  $("report").textContent = entry.report;
  $("about").hidden = !entry.report;
  $("download").disabled = false;
}

const mayReplace = (which, isPlayed) => !isPlayed || confirm(`${which} has moves that were not downloaded. Replace it?`);
const mayReplaceOwn = () => mayReplace("The game here", entry && (entry.isPlayed || !game));

export function replaceWith(opened, name) {
  if (!mayReplaceOwn()) return opened.destroy();
  hold(opened, { name, report: opened.report, isPlayed: false, id: storage.newId(), stamp: storage.newId() });
  keep();
}

export function move(call) {
  attempt("That move was not made", () => {
    draw(JSON.parse(call(game)));
    entry = { ...entry, save: null, isPlayed: true, stamp: storage.newId() };
    clearTimeout(timer);
    timer = setTimeout(keep, KEEP_AFTER);
  });
}

function restore(stored, storedBase, news) {
  attempt("The game that this browser kept was left as it is, because it does not open", () => {
    if (!game) [entry, base] = [stored, storedBase];
    $("download").disabled = false;
    const opened = python.restore(stored.save);
    opened.recall(stored.history);
    hold(opened, stored, news);
    base = storedBase;
  });
}

// Stores this tab's game. Another tab's moves in the same game are followed, unless this one has moves of its own.
// Any other game that is stored stays there until the player chooses between the two.
export function keep() {
  if (!python) return;
  const shared = storage.readShared();
  const isForeign = () => Boolean(shared) && shared.stamp !== base;
  if (isForeign() && (!game || (shared.id === entry.id && entry.stamp === base))) {
    restore(shared, shared.stamp, ["Caught up with another tab."]);
  }
  if (!game) return;
  if (!entry.save) entry = { ...entry, save: game.stored(), history: game.history() };
  if (shared?.stamp === entry.stamp) entry.isPlayed &&= shared.isPlayed; // another tab may have downloaded it
  notify("storage", "");
  $("clash").hidden = !isForeign();
  isKept = !isForeign() && ((shared?.stamp === entry.stamp && shared.isPlayed === entry.isPlayed) || share());
  storage.writeOwn({ ...entry, base });
}

function share() {
  try {
    storage.writeShared({ ...entry, base: entry.stamp });
    base = entry.stamp;
    return true;
  } catch (error) {
    const state = error.name === "QuotaExceededError" ? "full" : "not available";
    notify("storage", `This browser's storage is ${state}, so this game is not being kept. Download it before you leave.`);
    return false;
  }
}

export function keepMine() {
  const shared = storage.readShared();
  if (!mayReplace("The other game", shared?.isPlayed)) return;
  base = shared?.stamp;
  entry = { ...entry, id: storage.newId(), stamp: storage.newId() }; // so that the other tab asks, and does not follow
  keep();
}

export function loadTheirs() {
  const shared = storage.readShared();
  if (shared && mayReplaceOwn()) restore(shared, shared.stamp, ["Loaded the other tab's game."]);
  keep();
}

function give(name, data) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([data])), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function download() {
  const giveSave = (save) => give(`${entry.name}.gsave`, Uint8Array.from(atob(save), (byte) => byte.charCodeAt(0)));
  attempt("Nothing was downloaded", () => {
    if (!game) return giveSave(entry.save);
    try {
      give(`${entry.name}-played.json`, game.export());
    } catch (error) {
      giveSave(game.stored());
      notify("problem", `You got a .gsave, which this page opens but the old game does not, because ${reason(error)}.`);
    }
    entry.isPlayed = false;
    keep();
  });
}

export function wouldLosePlay() {
  keep();
  return !isKept && entry.isPlayed;
}
