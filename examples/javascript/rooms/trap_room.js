// A castle's trap room: red levers open its pits, and blue ones drop boulders on them.

const { Refused } = require("../host.js");
const { Emit, Flip, Make, Remove, SetTo, Swing, child, isA, parts, symbol } = require("../model.js");
const { ROCK_TONES, draw, newSeed } = require("../vocabulary.js");

const PIT_X = [-162, 162];
const PIT_Z = 332;
const PIT_RADIUS = 76;

function trapRoom(s, g, e) {
  const sides = wire(s.wiring, g.record(s.here).settings.lever_seed);
  const wired = s.pits.filter((_, index) => sides[index] === parts(e.thing).name);
  const red = s.levers.find(({ id }) => id === e.thing);
  if (red) return [Flip(red.id), ...wired.map((pit) => Swing(pit.id, !red.up))];
  const pits = wired.filter((pit) => pit.there);
  if (pits.some((pit) => pit.covered)) {
    const rocks = pits.flatMap((pit) => rocksOver(g, pit.id));
    return [SetTo(e.thing, "on", true), ...rocks.map((rock) => Remove(rock.id)), ...weigh(s)];
  }
  if (pits.length === 0 && !g.setting(e.thing, "on")) {
    throw new Refused("That lever is down already, and works no pit.");
  }
  return [SetTo(e.thing, "on", false), ...dropBoulders(s, g, pits), ...weigh(s)];
}

/** A boulder may lie on a plate. */
const weigh = (s) => [Emit({ type: "Weigh", place: s.here })];

/** The side of the levers that work each pit. */
function wire(wiring, seed) {
  if (wiring === "random") return [0, 1].map((index) => (draw(seed, index) < 0.5 ? "L" : "R"));
  return wiring === "reversed" ? ["R", "L"] : ["L", "R"];
}

/** What coming in by a door does to a room with random wiring: a new seed, and the lids follow. */
function rewire(g, room) {
  if (g.record(room).settings.wiring !== "random") return [];
  const seed = newSeed(g);
  const lids = wire("random", seed).map((side, index) =>
    Swing(child(room, "pit", index + 1), g.setting(child(room, "lever", side), "on")),
  );
  return [SetTo(room, "lever_seed", seed), ...lids];
}

function isCovered(g, pit) {
  return Boolean(g.record(parts(pit).owner).settings.boulders) && rocksOver(g, pit).length > 0;
}

function rocksOver(g, pit) {
  const things = g.contents(parts(pit).owner);
  return things.filter((it) => isA(it, "rock") && it.settings.pit?.$symbol === pit && liesOnItsPit(it.settings));
}

function liesOnItsPit({ x, z, px, pz, prad }) {
  const radius = prad || 80;
  return [x, z, px, pz, radius].every(Number.isFinite) && Math.hypot(x - px, (z - pz) / 0.6) < 0.4 * radius;
}

function dropBoulders(s, g, pits) {
  const orders = g.contents(s.here).filter((it) => isA(it, "rock")).map((rock) => rock.settings.fallen);
  const counted = orders.filter((order) => Number.isFinite(order) && order < 2 ** 53);
  let fallen = counted.length ? Math.max(...counted) : 0;
  const tone = g.record(s.here).settings.boulder_tone;
  return pits.flatMap((pit) => {
    const index = s.pits.indexOf(pit);
    const seed = newSeed(g);
    const rock = {
      ...{ x: PIT_X[index], z: PIT_Z, size: 220, mirror: false },
      ...{ pit: symbol(pit.id), px: PIT_X[index], pz: PIT_Z, prad: PIT_RADIUS, fallen: ++fallen },
      seed: seed * 7 + index,
      tone: tone === "surprise" ? ROCK_TONES[Math.floor(draw(seed, index + 50) * 7)] : tone,
    };
    return [SetTo(pit.id, "boulder_seed", seed), Make("rock", s.here, rock)];
  });
}

module.exports = { isCovered, rewire, trapRoom };
