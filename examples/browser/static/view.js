// Draws a scene from scene.py. A save's words only ever become text.

import { reason } from "./python.js";

const STEPS = { N: [0, -1], NE: [1, -1], E: [1, 0], SE: [1, 1], S: [0, 1], SW: [-1, 1], W: [-1, 0], NW: [-1, -1] };
const MIDDLE = 3; // of the map's five rows and columns

export const $ = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function notify(id, text) {
  Object.assign($(id), { textContent: text, hidden: !text });
}

// Runs an action. If it fails, the player is told, and all stays as it was.
export async function attempt(failure, action) {
  notify("problem", "");
  try {
    await action();
  } catch (error) {
    notify("problem", `${failure}: ${reason(error)}.`);
  }
}

export function draw(scene) {
  const focused = document.activeElement?.getAttribute("aria-label");
  $("welcome").hidden = true;
  $("game").hidden = false;
  $("place").textContent = scene.place;
  $("where").textContent = scene.where;
  $("news").textContent = scene.news.join(" ");
  $("undo").disabled = !scene.canUndo;
  $("redo").disabled = !scene.canRedo;
  drawMap(scene);
  const listed = scene.moves.filter((move) => !move.point);
  fill("ways", listed.filter((move) => move.isWay).map(listButton));
  fill("actions", listed.filter((move) => !move.isWay).map(listButton));
  for (const id of ["things", "carried"]) fill(id, scene[id].map((text) => element("li", {}, text)));
  [...document.querySelectorAll("[data-event]")]
    .find((button) => button.getAttribute("aria-label") === focused)
    ?.focus({ preventScroll: true });
}

function fill(id, children) {
  $(id).replaceChildren(...children);
  $(id).parentElement.hidden = !children.length;
}

function button(move) {
  const made = element("button", {});
  made.dataset.event = move.event;
  made.setAttribute("aria-label", move.label);
  return made;
}

function listButton(move) {
  const made = button(move);
  made.append(move.label, move.to ? element("small", {}, move.to) : "");
  return made;
}

function drawMap({ map, moves, isIndoors }) {
  const squares = new Map(map.map((square) => [`${square.x},${square.y}`, square]));
  const tiles = new Map();
  for (const move of moves.filter(({ point }) => point)) {
    const [x, y] = STEPS[move.point];
    const cell = `${x},${y}`;
    // A way may lead off the map, to another world.
    if (!squares.has(cell)) squares.set(cell, { x, y, name: "", kind: move.to, ways: [] });
    tiles.set(cell, button(move));
    tiles.get(cell).dataset.point = move.point;
  }
  $("map").hidden = !map.length;
  $("map").classList.toggle("indoors", isIndoors);
  $("map").replaceChildren(
    ...[...squares].flatMap(([cell, square]) => [...square.ways.map((way) => path(square, way)), tile(square, tiles.get(cell))]),
  );
}

function placed(made, { x, y }) {
  made.style.gridArea = `${MIDDLE + y} / ${MIDDLE + x}`;
  return made;
}

function tile(square, made = element("div", {})) {
  made.className = square.x || square.y ? "tile" : "tile you";
  made.dataset.kind = square.kind;
  made.append(element("b", {}, square.name), element("span", {}, square.kind));
  return placed(made, square);
}

function path(square, way) {
  const made = element("i", { className: way.length > 1 ? "path diagonal" : "path" });
  made.style.rotate = `${Math.atan2(STEPS[way][1], STEPS[way][0])}rad`;
  return placed(made, square);
}
