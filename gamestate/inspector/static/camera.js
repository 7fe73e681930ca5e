// The map's camera: what is in sight, panning and zooming, and the overview of a large map.

import { byId, fill, svg } from "./dom.js";

const canvas = byId("map");
const overview = byId("overview");

/** The middle of the frame, in cells, and pixels to a unit. `isFree` is whether the user has moved it. */
export const camera = { x: 0, y: 0, scale: 0.7, isFree: false };

/** A cell's size in units, the most cells that fit across, the map's size if it is known, and what follows a move. */
let scene = null;

export const setScene = (next) => (scene = next);

export const pixels = () => {
  const { width, height } = canvas.getBoundingClientRect();
  return [width, height];
};

export const cellsInSight = () => pixels().map((side, axis) => side / camera.scale / scene.cell[axis]);

export function isInSight({ col, row }, margin) {
  const [cols, rows] = cellsInSight();
  return Math.abs(col - camera.x) <= cols / 2 - margin && Math.abs(row - camera.y) <= rows / 2 - margin;
}

/** Puts a cell in the middle, or as near to it as shows nothing beyond the map's edge. */
export function centre({ col, row }) {
  const [x, y] = [col, row].map((at, axis) => {
    const [size, half] = [scene.size?.[axis], cellsInSight()[axis] / 2 - 1];
    if (!size) return at;
    return size - 1 <= 2 * half ? (size - 1) / 2 : Math.min(Math.max(at, half), size - 1 - half);
  });
  Object.assign(camera, { x, y });
}

export function aim() {
  const { cell, across, size } = scene;
  camera.scale = Math.min(Math.max(camera.scale, Math.max(...pixels()) / across / 100), 1.6);
  const [cols, rows] = cellsInSight();
  const [left, top] = [camera.x - cols / 2, camera.y - rows / 2];
  canvas.setAttribute("viewBox", [left * cell[0], top * cell[1], cols * cell[0], rows * cell[1]].join(" "));
  canvas.classList.toggle("far", camera.scale < 0.55);
  const isLarge = size && (size[0] > cols * 4 || size[1] > rows * 4);
  overview.classList.toggle("shown", Boolean(isLarge));
  if (isLarge) {
    overview.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    fill(
      overview,
      svg("rect", { class: "whole", width: size[0], height: size[1] }),
      svg("rect", { class: "sight", x: left, y: top, width: cols, height: rows }),
    );
  }
}

export function move(changes) {
  if (!scene) return;
  Object.assign(camera, changes, { isFree: true });
  aim();
  scene.moved();
}

export const zoom = (factor) => move({ scale: camera.scale * factor });

/** Where a pointer is, in an SVG element's own units. */
export const pointIn = (element, { clientX, clientY }) =>
  new DOMPoint(clientX, clientY).matrixTransform(element.getScreenCTM().inverse());

byId("zoom-in").addEventListener("click", () => zoom(1.25));
byId("zoom-out").addEventListener("click", () => zoom(0.8));
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(event.deltaY < 0 ? 1.1 : 1 / 1.1);
});

canvas.addEventListener("pointerdown", (down) => {
  const start = { ...camera };
  const dragging = new AbortController();
  function drag(event) {
    const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
    if (Math.hypot(dx, dy) > 4) canvas.setPointerCapture(down.pointerId); // which also keeps it from being a click
    if (scene && canvas.hasPointerCapture(down.pointerId))
      move({
        x: start.x - dx / camera.scale / scene.cell[0],
        y: start.y - dy / camera.scale / scene.cell[1],
      });
  }
  addEventListener("pointermove", drag, { signal: dragging.signal });
  for (const end of ["pointerup", "pointercancel"])
    addEventListener(end, () => dragging.abort(), { signal: dragging.signal });
});
canvas.addEventListener("dragstart", (event) => event.preventDefault());

overview.addEventListener("click", (event) => {
  const { x, y } = pointIn(overview, event);
  move({ x, y });
});
