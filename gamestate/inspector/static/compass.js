// Compass points, and which of a game's events move towards them.

export const COMPASS = {
  N: [0, -1],
  NE: [1, -1],
  E: [1, 0],
  SE: [1, 1],
  S: [0, 1],
  SW: [-1, 1],
  W: [-1, 0],
  NW: [-1, -1],
};
const ON_SCREEN = { up: "N", right: "E", down: "S", left: "W" };

/** The compass point that a direction spells, such as NE for `northeast`, or null. */
export function pointOf(dir) {
  const point = dir.toUpperCase().replace(/ORTH|OUTH|AST|EST|[-_ ]/g, "");
  return Object.hasOwn(COMPASS, point) ? point : null;
}

export const pointTowards = (step) =>
  Object.keys(COMPASS).find((point) => String(COMPASS[point]) === String(step));

/** `Leave(place, "N")`, `Walk("north")`, `Push("left")` and `Walk(dx=0, dy=-1)` each have a point. */
function headingOf({ type, ...fields }, hasSides) {
  if (type === "Leave") return pointOf(fields.dir);
  if ("dx" in fields && "dy" in fields) return pointTowards([fields.dx, fields.dy]);
  const [[name, only] = [], ...others] = Object.entries(fields);
  if (others.length) return null;
  if (typeof only === "string") return pointOf(only) ?? (hasSides ? ON_SCREEN[only.toLowerCase()] : null);
  return /^(dir|delta|step|by$)/.test(name) && only?.$tuple ? pointTowards(only.$tuple) : null;
}

/** The trial for each point. Only one type of event gets the compass: the first that has a heading. */
export function byPoint(trials) {
  // Without a left or a right, up and down are stairs.
  const hasSides = trials.some(({ event }) =>
    Object.values(event).some((field) => /^(left|right)$/i.test(field)),
  );
  const headed = trials
    .map((trial) => [headingOf(trial.event, hasSides), trial])
    .filter(([point]) => point in COMPASS);
  return new Map(headed.filter(([, { event }]) => event.type === headed[0][1].event.type).reverse());
}
