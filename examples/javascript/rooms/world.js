// The world's ways: which square a compass point leads to. It asks for the two squares, never for the map.

const { Refused } = require("../host.js");
const { Emit, Go, isA, parts } = require("../model.js");
const { OPPOSITE, STEPS, isCompass } = require("../vocabulary.js");

function world(s, g, e) {
  if (!isCompass(e.dir)) return null;
  // A plate comes up before whoever stood on it reaches a way.
  if (g.setting(g.actor, "on_plate")) return [Emit({ type: "StepOff" }), Emit(e)];
  const to = g.leads(s.here, e.dir);
  if (to === null && e.dir in g.record(s.here).ways) throw new Refused(`The way ${e.dir} leads nowhere.`);
  if (to === null || isCliff(g, s.here, e.dir)) throw new Refused(`There is no way ${e.dir} from here.`);
  const back = OPPOSITE[e.dir];
  const closed = !(back in g.record(to).ways) || isCliff(g, to, back);
  // A link to another world is followed with or without a way back.
  if (closed && isBeside(s.here, e.dir, to)) {
    throw new Refused(`The square to the ${e.dir} has no way in from this side.`);
  }
  return [Emit({ type: "Visit", place: to }), Go(to)];
}

const isCliff = (g, place, side) => side === "N" && isA(g.record(place), "place(waterfall)");

function isBeside(here, dir, there) {
  const [from, to] = [parts(here), parts(there)];
  if (from.kind !== "square" || to.kind !== "square" || from.owner !== to.owner) return false;
  const [start, end] = [position(from.name), position(to.name)];
  return STEPS[dir].every((step, axis) => start[axis] + step === end[axis]);
}

/** The column and row of a name such as AB12. */
function position(name) {
  const [, letters = "", row] = /^([A-Z]+)(\d+)$/.exec(name) ?? [];
  return [[...letters].reduce((col, letter) => col * 26 + letter.charCodeAt(0) - 64, 0), Number(row)];
}

module.exports = { world };
