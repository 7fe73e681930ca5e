// Turns the answer of /api/tiles into shapes, and clicks on them into moves. A cell is 100 units across.

import { lastWord } from "./addresses.js";
import { pointIn } from "./camera.js";
import { COMPASS, pointTowards } from "./compass.js";
import { byId, svg } from "./dom.js";
import { openPoints, playAt, walk } from "./events.js";
import { choose, isPerson, session } from "./session.js";
import { hueOf } from "./terrain.js";

const GOAL = /goal|target|exit/i;
const BOX = /crate|box|boulder|block|barrel/i;
const FOG = /seen|explored|visited|visible|lit/i;
// The signs that roguelikes use. Anything else is its first letter.
const SIGNS = [
  [/potion|flask/, "!"],
  [/scroll|book/, "?"],
  [/sword|weapon|dagger|axe/, "/"],
  [/shield|armou?r/, "["],
  [/amulet/, '"'],
  [/coin|gold/, "$"],
  [/food|ration/, "%"],
  [/door/, "+"],
  [/trap/, "^"],
  [/^(stairs_?)?down|down_?stairs|^stairs$/, ">"],
  [/^(stairs_?)?up|up_?stairs/, "<"],
];
const MAX_LABELS = 1200; // cells, above which their numbers are left out

const signOf = (word) => SIGNS.find(([pattern]) => pattern.test(word.toLowerCase()))?.[1] ?? [...word][0];
const shifted = ({ col, row }) => `translate(${col * 100} ${row * 100})`;
const ring = (cell) => svg("circle", { class: "goal", r: 30, transform: shifted(cell) });

/** One path for all the cells that hold `mark`, a run at a time. */
function area(kind, rows, mark, [left, top], vars = {}) {
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(new RegExp(`[${mark}]+`, "g"))].map(({ 0: { length }, index }) => {
      return `M${(left + index) * 100 - 50} ${(top + y) * 100 - 50}h${length * 100}v100h${-length * 100}z`;
    }),
  );
  return svg("path", { class: kind, d: runs.join(""), vars });
}

const cellsOf = (rows, [left, top]) =>
  rows.flatMap((row, y) => [...row].map((value, x) => ({ value, col: left + x, row: top + y })));

/** A few whole numbers get a colour each. Others get a shade, from the lowest in sight to the highest. */
function numbers({ values, window }) {
  const rows = values.map((row) => row.map((value) => Number(value.rawJSON ?? value)));
  const cells = cellsOf(rows, window);
  const [low, high] = [Math.min, Math.max].map((end) =>
    cells.reduce((best, { value }) => end(best, value), cells[0]?.value),
  );
  const isCoded = low >= 0 && high < 16 && cells.every(({ value }) => Number.isInteger(value));
  const level = (value) =>
    (isCoded ? value : Math.round(((value - low) / (high - low || 1)) * 15)).toString(16);
  const levels = rows.map((row) => row.map(level).join(""));
  const colour = (n) =>
    isCoded ? { hue: (n * 67 + 150) % 360, share: n ? 0.75 : 0 } : { hue: 205, share: n / 15 };
  const label = (cell) =>
    cell.value !== 0 &&
    svg("text", { class: "cell", y: 12, transform: shifted(cell) }, Number(cell.value.toPrecision(3)));
  return [
    Array.from({ length: 16 }, (_, n) => area("level", levels, n.toString(16), window, colour(n))),
    cells.length <= MAX_LABELS && cells.map(label),
  ];
}

/** A second grid of bools: what has been seen, the goals, or anything else. */
function tint({ grid, cells }, window) {
  if (FOG.test(grid)) return area("fog", cells, ".", window);
  if (GOAL.test(grid))
    return cellsOf(cells, window)
      .filter(({ value }) => value === "#")
      .map(ring);
  return area("tint", cells, "#", window);
}

function figure({ id, template }) {
  const word = lastWord(template);
  if (isPerson(template)) {
    const kind = id === session.walker?.id ? "walker" : "person";
    return [kind, svg("circle", { r: 44 }), svg("text", { y: 20 }, "@")];
  }
  if (GOAL.test(word)) return ["marker", ring({ col: 0, row: 0 })];
  if (BOX.test(word))
    return [
      "box",
      svg("rect", { x: -40, y: -40, width: 80, height: 80, rx: 10 }),
      svg("path", { d: "M-24-24l48 48m0-48l-48 48" }),
    ];
  return [
    "glyph",
    svg("rect", { x: -44, y: -44, width: 88, height: 88, rx: 22 }),
    svg("text", { y: 26 }, signOf(word)),
  ];
}

function thing(placed, goals) {
  const [kind, ...parts] = figure(placed);
  const states = [placed.id === session.chosen && "chosen", goals.has(shifted(placed)) && "home"].filter(
    Boolean,
  );
  const attributes = {
    class: ["thing", kind, ...states].join(" "),
    transform: shifted(placed),
    vars: { hue: hueOf(lastWord(placed.template)) },
    "data-key": placed.id,
  };
  return svg(
    "g",
    attributes,
    svg("title", {}, `${placed.id}\n${placed.template} at ${placed.col}, ${placed.row}`),
    parts,
  );
}

const layerOf = ({ template }) => (isPerson(template) ? 2 : GOAL.test(lastWord(template)) ? 0 : 1);

export function tileShapes(board) {
  const { window, places, marks, things } = board;
  const [left, top, cols, rows] = window;
  const box = { x: left * 100 - 50, y: top * 100 - 50, width: cols * 100, height: rows * 100 };
  const isGoal = ({ template, name }) => GOAL.test(name ?? lastWord(template));
  const painted = board.tint && GOAL.test(board.tint.grid) ? cellsOf(board.tint.cells, window) : [];
  const goals = new Set(
    [...[...places, ...marks, ...things].filter(isGoal), ...painted.filter(({ value }) => value === "#")].map(
      shifted,
    ),
  );
  const usual = [...Map.groupBy(places, ({ template }) => template).values()].sort(
    (a, b) => b.length - a.length,
  )[0]?.[0].template;
  const square = (kind, place, vars = {}) =>
    svg("rect", { class: kind, x: -48, y: -48, width: 96, height: 96, transform: shifted(place), vars });
  const tile = (place) => [
    isGoal(place)
      ? ring(place)
      : place.template !== usual &&
        square("level", place, { hue: hueOf(lastWord(place.template)), share: 0.7 }),
    place.id === session.chosen && place.id !== session.walker?.at && square("picked", place),
  ];
  const mark = (placed) =>
    isGoal(placed)
      ? ring(placed)
      : svg(
          "text",
          { class: "mark", y: 28, transform: shifted(placed) },
          svg("title", {}, placed.name),
          signOf(placed.name),
        );
  const lines = [
    Array.from({ length: cols }, (_, x) => `M${box.x + x * 100} ${box.y}v${box.height}`),
    Array.from({ length: rows }, (_, y) => `M${box.x} ${box.y + y * 100}h${box.width}`),
  ];
  return svg(
    "g",
    { class: "board", onclick: (event) => clicked(board, event) },
    svg("rect", { class: "floor", ...box }),
    board.values && numbers(board),
    area("walls", board.walls, "#", window),
    svg("path", { class: "joints", d: lines.flat().join("") }),
    board.tint && tint(board.tint, window),
    places.map(tile),
    marks.map(mark),
    things.toSorted((a, b) => layerOf(a) - layerOf(b)).map((placed) => thing(placed, goals)),
  );
}

/** A click beside the walker is a step there. Farther away it chooses a thing, or steps towards the cell. */
function clicked({ things, places }, event) {
  const { x, y } = pointIn(byId("map"), event);
  const cell = [x, y].map((units) => Math.round(units / 100));
  const isHere = ({ col, row }) => col === cell[0] && row === cell[1];
  const [held, place] = [things.findLast(isHere), places.find(isHere)];
  if (!event.shiftKey && playAt(cell)) return;
  const walker = !event.shiftKey && things.find(({ id }) => id === session.walker?.id);
  const offset = walker ? [cell[0] - walker.col, cell[1] - walker.row] : [0, 0];
  const progress = (point) =>
    (COMPASS[point][0] * offset[0] + COMPASS[point][1] * offset[1]) / Math.hypot(...COMPASS[point]);
  const [best] = openPoints()
    .filter((point) => progress(point) > 0)
    .sort((a, b) => progress(b) - progress(a));
  const beside = pointTowards(offset);
  const point = beside && (beside.length === 1 || beside === best) ? beside : !held && best;
  if (point) walk(point);
  else if (held ?? place) choose((held ?? place).id);
}
