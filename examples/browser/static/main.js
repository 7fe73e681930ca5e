// Joins the controls to the game that Python holds. A move is one call, which gives the next scene.

import { load } from "./loading.js";
import { download, hasEntry, keep, keepMine, loadTheirs, move, replaceWith, resume, wouldLosePlay } from "./session.js";
import { $, attempt, notify } from "./view.js";

const ARROWS = { ArrowUp: "N", ArrowRight: "E", ArrowDown: "S", ArrowLeft: "W" };

let python = null;
let lastLabel;

function open(files) {
  const [file, another] = files;
  if (!file) return;
  attempt(`${file.name} was not opened`, async () => {
    if (!python) throw new Error("the page is still loading");
    if (another) throw new Error("bring one file at a time");
    replaceWith(await python.open(file), file.name.replace(/(-played)?\.\w+$/, ""));
  });
}

$("open").onclick = $("pick").onclick = () => $("file").click();
$("file").onchange = () => {
  open([...$("file").files]);
  $("file").value = ""; // so that the same file can be picked again
};
$("new").onclick = $("start").onclick = () => attempt("The world was not made", () => replaceWith(python.start(), "world"));
$("download").onclick = download;
$("mine").onclick = keepMine;
$("theirs").onclick = loadTheirs;
$("undo").onclick = () => move((game) => game.undo());
$("redo").onclick = () => move((game) => game.redo());
$("problem").onclick = () => notify("problem", "");
$("game").onclick = ({ target, detail }) => {
  const button = target.closest("[data-event]");
  const label = button?.getAttribute("aria-label");
  // The second half of a double tap must not play another move that has come to lie under the finger.
  if (!button || (detail > 1 && label !== lastLabel)) return;
  lastLabel = label;
  move((game) => game.play(button.dataset.event));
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
for (const type of ["storage", "pageshow", "pagehide", "visibilitychange"]) addEventListener(type, keep);
addEventListener("beforeunload", (event) => wouldLosePlay() && event.preventDefault());

$("welcome").hidden = hasEntry();
python = await load(hasEntry() ? "Loading your game" : "Loading");
$("download").disabled = !hasEntry(); // even without Python
if (python) {
  for (const id of ["new", "open", "pick", "start"]) $(id).disabled = false;
  resume(python);
}
