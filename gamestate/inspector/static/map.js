// The map's camera: fitting, panning, zooming and choosing. Of a grid, it asks only for the squares in sight.

import { link } from "./addresses.js";
import { get, latestOnly } from "./api.js";
import { byId, fill, span, svg } from "./dom.js";
import { shapes, sizesOf } from "./drawing.js";
import { choose, session, watch } from "./session.js";

const canvas = byId("map");
const overview = byId("overview");
const MOST_CELLS = 40; // across a window, as the server allows
const camera = { x: 0, y: 0, scale: 0.7 }; // the middle of the frame, in cells, and pixels to a unit
let map = null;
let inside = false;
let followed = null;

function cellsInSight() {
  const { cell } = sizesOf(map);
  return [canvas.clientWidth / camera.scale / cell[0], canvas.clientHeight / camera.scale / cell[1]];
}

function aim() {
  const { cell } = sizesOf(map);
  const least =
    map.kind === "grid" ? Math.max(canvas.clientWidth, canvas.clientHeight) / (MOST_CELLS - 3) / 100 : 0.15;
  camera.scale = Math.min(Math.max(camera.scale, least), 1.6);
  const [cols, rows] = cellsInSight();
  const [left, top] = [camera.x - cols / 2, camera.y - rows / 2];
  canvas.setAttribute("viewBox", [left * cell[0], top * cell[1], cols * cell[0], rows * cell[1]].join(" "));
  canvas.classList.toggle("far", camera.scale < 0.55);
  const isLarge = map.size && (map.size[0] > cols * 2 || map.size[1] > rows * 2);
  overview.classList.toggle("shown", Boolean(isLarge));
  if (isLarge) {
    overview.setAttribute("viewBox", `0 0 ${map.size.join(" ")}`);
    fill(
      overview,
      svg("rect", { class: "whole", width: map.size[0], height: map.size[1] }),
      svg("rect", { class: "sight", x: left, y: top, width: cols, height: rows }),
    );
  }
}

/** Shows the whole map if it would be legible, and otherwise the chosen place. */
function fit() {
  const { cell } = sizesOf(map);
  const spans = ["col", "row"].map((axis) =>
    [Math.min, Math.max].map((end) => end(...map.places.map((place) => place[axis]))),
  );
  const [cols, rows] = spans.map(([low, high]) => high - low + 1.2);
  const scale = Math.min(canvas.clientWidth / cols / cell[0], canvas.clientHeight / rows / cell[1], 1.1);
  const middle = spans.map(([low, high]) => (low + high) / 2);
  const focus = chosenPlace() ?? map.places[0];
  const [x, y] = scale >= 0.45 ? middle : [focus.col, focus.row];
  Object.assign(camera, { x, y, scale: scale >= 0.45 ? scale : 0.62 });
}

/** The drawn place that is an address, or else the nearest that owns it. */
function drawnFor(address) {
  const owners = map.places.filter(({ id }) => address === id || address?.startsWith(`${id}(`));
  return owners.sort((a, b) => b.id.length - a.id.length)[0];
}

const chosenPlace = () => drawnFor(session.place);

function isInSight({ col, row }) {
  const [cols, rows] = cellsInSight();
  return Math.abs(col - camera.x) <= cols / 2 - 0.5 && Math.abs(row - camera.y) <= rows / 2 - 0.5;
}

const request = (window) => get("map", { at: session.place, inside: inside || null, ...window });

function windowInSight() {
  const side = (pixels) => Math.min(Math.ceil(pixels / camera.scale / 100) + 3, MOST_CELLS);
  const [col, row] = [camera.x, camera.y].map(Math.round);
  return { col, row, cols: side(canvas.clientWidth), rows: side(canvas.clientHeight) };
}

const load = latestOnly(async () => {
  const [before, hasMoved, asked] = [map, followed !== session.place, windowInSight()];
  followed = session.place;
  map = await request(asked);
  const isAnother = map.kind !== before?.kind || map.of !== before.of;
  const isLost = map.kind === "grid" && (isAnother || (hasMoved && !chosenPlace()));
  if (isLost) map = await request({ cols: 31, rows: 31 }); // centred on the chosen square
  const focus = chosenPlace();
  if (isAnother && map.places.length) fit();
  else if (hasMoved && focus && !isInSight(focus)) Object.assign(camera, { x: focus.col, y: focus.row });
  aim();
  if (map.kind === "grid" && (isLost || JSON.stringify(asked) !== JSON.stringify(windowInSight())))
    map = await request(windowInSight());
  fill(canvas, shapes(map, { chosen: chosenPlace()?.id, friend: drawnFor(session.state.friend?.at)?.id }));
  const remark = map.partial
    ? `the nearest ${map.places.length} places`
    : !map.places.length && "no places here";
  fill(
    byId("map-title"),
    map.of && link(map.of),
    map.size && span("faint", ` ${map.size.join(" × ")}`),
    remark && span("faint", ` ${remark}`),
  );
  byId("inside").hidden = map.kind === "graph" && !map.of;
  byId("inside").ariaPressed = inside;
  byId("find-friend").disabled = !session.state.friend?.at;
});

function move(changes) {
  Object.assign(camera, changes);
  aim();
  if (map.kind === "grid") load();
}

export const zoom = (factor) => move({ scale: camera.scale * factor });

export function toggleInside() {
  inside = !inside;
  load();
}

export function findFriend() {
  followed = null;
  if (session.state.friend?.at) choose(session.state.friend.at);
  load();
}

watch(load);
new ResizeObserver(() => map && move({})).observe(canvas);
byId("zoom-in").addEventListener("click", () => zoom(1.25));
byId("zoom-out").addEventListener("click", () => zoom(0.8));
byId("inside").addEventListener("click", toggleInside);
byId("find-friend").addEventListener("click", findFriend);
canvas.addEventListener(
  "wheel",
  (event) => (event.preventDefault(), zoom(event.deltaY < 0 ? 1.1 : 1 / 1.1)),
  { passive: false },
);

canvas.addEventListener("pointerdown", (down) => {
  const start = { ...camera };
  const { cell } = sizesOf(map);
  const dragging = new AbortController();
  function drag(event) {
    const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
    if (Math.hypot(dx, dy) > 4) canvas.setPointerCapture(down.pointerId); // which also keeps it from being a click
    if (canvas.hasPointerCapture(down.pointerId)) {
      move({ x: start.x - dx / camera.scale / cell[0], y: start.y - dy / camera.scale / cell[1] });
    }
  }
  addEventListener("pointermove", drag, { signal: dragging.signal });
  for (const end of ["pointerup", "pointercancel"])
    addEventListener(end, () => dragging.abort(), { signal: dragging.signal });
});
canvas.addEventListener("dragstart", (event) => event.preventDefault());

overview.addEventListener("click", (event) => {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
    overview.getScreenCTM().inverse(),
  );
  move({ x, y });
});

const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

canvas.addEventListener("keydown", (event) => {
  if (!ARROWS[event.key] || event.altKey) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key];
  if (event.shiftKey) return move({ x: camera.x + across * 4, y: camera.y + down * 4 });
  const from = chosenPlace() ?? { col: camera.x, row: camera.y };
  const ahead = ({ col, row }) => (col - from.col) * across + (row - from.row) * down;
  const distance = (place) =>
    ahead(place) + 2 * Math.abs((place.col - from.col) * down + (place.row - from.row) * across);
  const [nearest] = map.places.filter((place) => ahead(place) > 0).sort((a, b) => distance(a) - distance(b));
  if (nearest) choose(nearest.id);
});
