// The map: which kind to show, and keeping the chosen place in sight. It asks only for the cells in sight.

import { lastStep, link } from "./addresses.js";
import { get, latestOnly } from "./api.js";
import { aim, camera, cellsInSight, centre, isInSight, move, pixels, setScene } from "./camera.js";
import { pointTowards } from "./compass.js";
import { byId, fill, html, span } from "./dom.js";
import { shapes, sizesOf } from "./drawing.js";
import { walk } from "./events.js";
import { choose, drawing, isKeyAhead, session, watch } from "./session.js";
import { tileShapes } from "./tiles.js";

const canvas = byId("map");
const MAX_CELLS = { grid: 40, tiles: 160, graph: 60 }; // across a window, as the server allows
const preferred = { inside: null, rooms: false, grid: null }; // what the user has asked for, over the defaults
let map = null;
let hasTiles = false;
let followed = null;
let wasOnSquare = null;

const isOnSquare = () => /^square\([A-Z]+\d+\)$/.test(lastStep(session.place ?? "game"));
const identity = (shown) => shown && `${shown.kind} ${shown.of}`;

/** The drawn place that is an address, or else the nearest that owns it. */
function drawnFor(address) {
  const owners = map.places.filter(({ id }) => address === id || address?.startsWith(`${id}(`));
  return owners.sort((a, b) => b.id.length - a.id.length)[0];
}

/** What the camera follows: the chosen place or, on tiles, the chosen thing or the walker. */
function focus() {
  if (map.kind !== "tiles") return drawnFor(session.place);
  return map.focus && { col: map.focus[0], row: map.focus[1] };
}

/** The record whose board is wanted. Where a place is chosen, the walker's cell on it is the one to follow. */
function subject() {
  const { about, chosen, walker } = session;
  const hasGrid = Object.values(about.record?.settings ?? {}).some((setting) => setting?.$large?.shape);
  return (chosen === walker?.at || !(about.place || hasGrid) ? walker?.id : chosen) ?? session.place;
}

async function request({ cols, rows, ...middle }) {
  const tiles = (grid) => get("tiles", { at: subject(), cols, rows, ...middle, grid });
  const { board } = await tiles(preferred.grid).catch(() => {
    preferred.grid = null; // another board has other grids
    return tiles(null);
  });
  hasTiles = Boolean(board);
  if (board && !preferred.rooms) return { kind: "tiles", ...board };
  const window = { cols: Math.min(cols, MAX_CELLS.grid), rows: Math.min(rows, MAX_CELLS.grid), ...middle };
  return get("map", { at: session.place, inside: preferred.inside ?? !isOnSquare(), ...window });
}

function windowInSight() {
  const [cols, rows] = cellsInSight().map((side) => Math.min(Math.ceil(side) + 3, MAX_CELLS[map.kind]));
  return { col: Math.round(camera.x), row: Math.round(camera.y), cols, rows };
}

function stage() {
  const moved = () => map.kind !== "graph" && load();
  setScene({ cell: sizesOf(map).cell, across: MAX_CELLS[map.kind] - 3, size: map.size, moved });
}

/** The first and last column, and the first and last row, or null if only part of the map is at hand. */
function extent() {
  if (map.size && (map.kind === "tiles" || Math.max(...map.size) > MAX_CELLS.grid / 2))
    return map.size.map((side) => [0, side - 1]);
  if (map.kind === "tiles")
    return map.whole && [0, 1].map((axis) => [map.window[axis], map.window[axis] + map.window[axis + 2] - 1]);
  const ends = (axis) => [Math.min, Math.max].map((end) => end(...map.places.map((place) => place[axis])));
  return map.places.length > 0 && [ends("col"), ends("row")];
}

/** Shows the whole map if it would be legible, and otherwise what is followed. */
function fit() {
  const [least, usual, most] = map.kind === "tiles" ? [0.13, 0.16, 0.72] : [0.4, 0.62, 1.1];
  const { cell } = sizesOf(map);
  const spans = extent();
  const scale =
    spans &&
    Math.min(most, ...spans.map(([low, high], axis) => pixels()[axis] / (high - low + 1.3) / cell[axis]));
  Object.assign(camera, { scale: scale >= least ? scale : usual, isFree: false });
  const [x, y] = spans ? spans.map(([low, high]) => (low + high) / 2) : [0, 0];
  if (scale >= least) Object.assign(camera, { x, y });
  else centre(focus() ?? map.places[0] ?? { col: x, row: y });
}

const load = latestOnly(async () => {
  if (wasOnSquare !== isOnSquare()) preferred.inside = null;
  wasOnSquare = isOnSquare();
  const around = { cols: 61, rows: 61 }; // centred on what is chosen
  const [before, asked] = [map, map && map.kind !== "graph" ? windowInSight() : around];
  let next = await request(asked);
  const isAnother = identity(next) !== identity(before);
  const target = String(next.focus ?? session.place);
  const hasMoved = followed !== target;
  const lacksPlace = !next.places.some(({ id }) => `${session.place}(`.startsWith(`${id}(`));
  const isLost =
    next.kind !== "graph" &&
    asked !== around &&
    (isAnother || (hasMoved && next.kind === "grid" && lacksPlace));
  if (isLost) next = await request(around);
  [map, followed] = [next, target];
  stage();
  const margin = map.kind === "tiles" && map.size ? 3 : 0.5;
  if (isAnother || (map.kind === "graph" && !camera.isFree && map.places.length !== before.places.length))
    fit();
  else if (hasMoved && focus() && !isInSight(focus(), margin)) centre(focus());
  aim();
  if (map.kind !== "graph" && (isLost || JSON.stringify(asked) !== JSON.stringify(windowInSight())))
    map = await request(windowInSight());
  draw();
});

function draw() {
  const marks = { chosen: drawnFor(session.place)?.id, friend: drawnFor(session.walker?.at)?.id };
  fill(canvas, map.kind === "tiles" ? tileShapes(map) : shapes(map, marks));
  const isEmpty = map.kind !== "tiles" && !map.places.length;
  const remark = map.partial ? `the nearest ${map.places.length} places` : isEmpty && "no places here";
  fill(
    byId("map-title"),
    map.of && link(map.of),
    map.size && span("faint", ` ${map.size.join(" × ")}`),
    remark && span("faint", ` ${remark}`),
  );
  const names = hasTiles ? ["Tiles", "Rooms"] : map.kind === "grid" || map.has_grid ? ["Grid", "Inside"] : [];
  function choice(name, isDetail) {
    const isShown = isDetail === showsRooms();
    const attributes = {
      "aria-pressed": String(isShown),
      "data-key": name,
      onclick: () => isShown || toggleDetail(),
    };
    return html("button", attributes, name);
  }
  fill(
    byId("detail"),
    names.map((name, index) => choice(name, index > 0)),
  );
  fill(
    byId("layer"),
    map.grids?.map((name) => html("option", { selected: name === map.grid }, name)),
  );
  byId("layer").hidden = !(map.grids?.length > 1);
  byId("find-friend").disabled = !session.walker;
  byId("find-friend").textContent = session.actor ? "Player" : "Friend";
}

const showsRooms = () => (hasTiles ? map.kind !== "tiles" : map.kind === "graph");

export function toggleDetail() {
  preferred[hasTiles ? "rooms" : "inside"] = !showsRooms();
  load();
}

export function findWalker() {
  followed = null;
  if (session.walker) choose(session.walker.at);
  load();
}

watch(drawing("map-panel", load));
new ResizeObserver(() => {
  if (!map) return;
  if (!camera.isFree) fit();
  aim();
  if (map.kind !== "graph") load();
}).observe(byId("map-frame"));
byId("find-friend").addEventListener("click", findWalker);
byId("layer").addEventListener("change", ({ target }) => {
  preferred.grid = target.value;
  load();
});

const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

addEventListener("keydown", (event) => {
  const usesArrows = event.target.closest("input, select, textarea, pre, dialog, #tree");
  const isOnTiles = map?.kind === "tiles" && !usesArrows;
  if (!ARROWS[event.key] || event.altKey || !(isOnTiles || event.target === canvas)) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key];
  if (event.shiftKey) return move({ x: camera.x + across * 4, y: camera.y + down * 4 });
  if (isOnTiles) {
    if (!isKeyAhead(event)) walk(pointTowards([across, down]));
    return;
  }
  const from = focus() ?? { col: camera.x, row: camera.y };
  const ahead = ({ col, row }) => (col - from.col) * across + (row - from.row) * down;
  const distance = (place) =>
    ahead(place) + 2 * Math.abs((place.col - from.col) * down + (place.row - from.row) * across);
  const [nearest] = map.places.filter((place) => ahead(place) > 0).sort((a, b) => distance(a) - distance(b));
  if (nearest) choose(nearest.id);
});
