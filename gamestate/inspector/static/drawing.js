// Turns the answer of /api/map into shapes. A cell is 100 units high.

import { hrefOf, lastStep, lastWord, stepsOf } from "./addresses.js";
import { COMPASS, pointOf } from "./compass.js";
import { svg } from "./dom.js";
import { terrainOf } from "./terrain.js";

const SHARES = Array.from({ length: 101 }, (_, n) => n / 100); // of a way's length

/** The size of a cell, and of the tile in it. Rooms stand apart, to leave space for the names of their ways. */
export function sizesOf(map) {
  const tight =
    map.kind !== "graph" ||
    (map.places.length > 12 && map.places.every(({ ways }) => ways.every(([dir]) => pointOf(dir))));
  return tight ? { tight, cell: [100, 100], tile: [80, 80] } : { tight, cell: [196, 140], tile: [108, 80] };
}

const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** `E4` for `square(E4)` and `room(3)` for `room(3)`; with its owner's name too, if another place is so called. */
function nameOf({ id }, repeated) {
  const step = lastStep(id);
  if (repeated.get(step).length > 1) return stepsOf(id).slice(-2).map(lastWord).join(" · ");
  return /^[^()]+\(-?\d+\)$/.test(step) ? step : lastWord(step);
}

function tile(place, name, { tight, cell, tile: [width, height] }, marks) {
  const { hue, sketch } = terrainOf(place.template);
  const hasFriend = place.id === marks.friend;
  const [right, top] = [width / 2, -height / 2];
  const kind = lastWord(place.template);
  const attributes = {
    href: hrefOf(place.id),
    tabindex: -1,
    vars: { hue },
    "data-key": place.id,
    class: `place ${place.id === marks.chosen ? "chosen" : ""} ${hasFriend ? "with-friend" : ""} ${place.beyond ? "beyond" : ""}`,
    transform: `translate(${place.col * cell[0]} ${place.row * cell[1]})`,
  };
  const badge = (style, x, count) =>
    svg(
      "g",
      { class: style, transform: `translate(${x} ${top + 5})` },
      svg("circle", { r: style === "friend" ? 14 : 11 }),
      count
        ? svg("text", { y: 4 }, count >= 99 ? "99+" : count)
        : svg("path", { d: "M0-8a3.6 3.6 0 1 0 .01 0zM-7 8a7 7 0 0 1 14 0z" }),
    );
  return svg(
    "a",
    attributes,
    svg("title", {}, `${place.id}\n${place.template}`),
    svg("rect", { x: -right, y: top, width, height, rx: 14 }),
    svg("path", { class: "sketch", d: sketch, transform: "translate(0 -15) scale(1.15)" }),
    svg("text", { class: "label", y: 18 }, clip(name, tight ? 9 : 11)),
    kind !== name && svg("text", { class: "kind", y: 32 }, clip(kind, tight ? 11 : 16)),
    place.things > 0 && badge("things", right - 5, place.things),
    (hasFriend || place.people > 0) && badge(hasFriend ? "friend" : "people", 5 - right),
  );
}

/** Each place draws its half of a way. One with no way back is drawn whole, and ends in an arrow. */
function way(place, [dir, to, state], places, { tight, cell, tile: size }) {
  const target = places.get(to);
  const [across, down] = target
    ? [target.col - place.col, target.row - place.row]
    : (COMPASS[pointOf(dir)] ?? [0, 0]);
  const isNear = Math.max(Math.abs(across), Math.abs(down)) === 1;
  if ((!across && !down) || (tight && !isNear) || (place.beyond && !target)) return null;
  const [x, y, dx, dy] = [place.col * cell[0], place.row * cell[1], across * cell[0], down * cell[1]];
  const bend = isNear ? 0 : 0.7; // so that a long way passes beside the places between
  const side = across > 0 || (!across && down > 0) ? 1 : -1;
  const at = (t) => [
    x + dx * t + dy * bend * side * t * (1 - t),
    y + dy * t - dx * bend * side * t * (1 - t),
  ];
  const isOneWay = target && !target.ways.some(([, back]) => back === place.id);
  const isClear = (t, from) =>
    [0, 1].some((axis) => Math.abs(at(t)[axis] - at(from)[axis]) > size[axis] / 2 + 1);
  const edge = SHARES.find((t) => isClear(t, 0));
  const end = isOneWay ? SHARES.findLast((t) => isClear(t, 1)) : 0.5;
  const points = Array.from({ length: isNear ? 2 : 13 }, (_, n) => at((n / (isNear ? 1 : 12)) * end));
  const [labelX, labelY] = at(edge + (isNear ? (0.5 - edge) / 2 : 0.1));
  return {
    state,
    path: `M${points.join("L")}`,
    arrow: isOneWay && arrow(at(end - 0.01), at(end), state, `One way: ${dir}`),
    label:
      !tight &&
      String(COMPASS[pointOf(dir)]) !== String([across, down]) &&
      svg("text", { class: "dir", x: labelX, y: labelY + 4 }, clip(dir, 9)),
  };
}

function arrow([fromX, fromY], [x, y], state, title) {
  const degrees = (Math.atan2(y - fromY, x - fromX) * 180) / Math.PI;
  const transform = `translate(${x} ${y}) rotate(${degrees})`;
  return svg("path", { class: `one-way ${state}`, d: "M2 0l-17-10v20z", transform }, svg("title", {}, title));
}

export function shapes(map, marks) {
  const sizes = sizesOf(map);
  const places = new Map(map.places.map((place) => [place.id, place]));
  const ways = map.places
    .flatMap((place) => place.ways.map((entry) => way(place, entry, places, sizes)))
    .filter(Boolean);
  const repeated = Map.groupBy(map.places, ({ id }) => lastStep(id));
  const paths = Object.entries(Object.groupBy(ways, ({ state }) => state));
  return [
    paths.map(([state, group]) =>
      svg("path", { class: `way ${state}`, d: group.map(({ path }) => path).join("") }),
    ),
    map.places.map((place) => tile(place, nameOf(place, repeated), sizes, marks)),
    ways.map(({ arrow: head, label }) => [head, label]),
  ];
}
