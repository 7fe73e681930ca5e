// The castle's ways: where a pit drops you, and where a room's way out leads.

const { Refused } = require("../host.js");
const { Go, parts } = require("../model.js");
const { isCompass } = require("../vocabulary.js");
const { isCovered, rewire } = require("./trap_room.js");

const DUNGEONS = ["dungeon1", "dungeon2"];
const MAY_HAVE_NO_WAY_OUT = ["king", "catroom", "stable", "dining", "kitchen", "smithy", "spiral"];
const OUTSIDE = 0;

function castle(s, g, e) {
  const styles = s.rooms.map(styleOf);
  if (e.type === "Fall") return [Go(entered(s.rooms[dungeon(styles, g, e.pit)]))];
  const { ways, settings } = g.record(s.here);
  const hasWay = Object.hasOwn(ways, e.dir);
  const ahead = hasWay && g.leads(s.here, e.dir);
  let to = ahead;
  if (e.dir === "out" && settings.number && settings.number <= styles.length) {
    const target = wayOut(styles, settings.number, s.out);
    if (target === null || target === settings.number) throw new Refused("This room has no way out.");
    to = target === OUTSIDE ? g.setting(s.rooms[0].settings.castle.$symbol, "outside").$symbol : entered(s.rooms[target - 1]);
  } else if (isCompass(e.dir) || !hasWay) {
    return null;
  }
  if (hasWay && !ahead) return null;
  const byADoor = e.dir.split(" ")[0] !== "passage";
  return [...(byADoor && styleOf(g.record(to)) === "trap" ? rewire(g, to) : []), Go(to)];
}

/** A room that is also on the map is entered there. */
const entered = (room) => room.settings.on_map?.$symbol ?? room.id;

const styleOf = (room) => /^place\(castleroom\)\(style\((\w+)\)\)$/.exec(room.template)?.[1] ?? "king";

/** The room that a room's way out leads to, counted from 1; or OUTSIDE; or null for nowhere. */
function wayOut(styles, number, out) {
  const style = styles[number - 1] ?? "hallway";
  if (style === "hallway") return null;
  if (out.type === "OutOfCastle") return OUTSIDE;
  if (out.type === "ToRoom") return out.number >= 1 && out.number <= styles.length ? out.number : null;
  if (out.type === "Nowhere" && MAY_HAVE_NO_WAY_OUT.includes(style)) return null;
  if (DUNGEONS.includes(style) && styles.includes("trap")) return styles.indexOf("trap") + 1;
  return number === 1 ? OUTSIDE : 1;
}

/** The index of the room that a pit drops into. */
function dungeon(styles, g, pit) {
  const { there, open } = g.record(pit).settings;
  if (!there) throw new Refused("There is no pit there.");
  if (!open) throw new Refused("The pit is shut.");
  if (isCovered(g, pit)) throw new Refused("A boulder covers the pit.");
  const choices = parts(pit).name === "1" ? DUNGEONS : [...DUNGEONS].reverse();
  const style = choices.find((choice) => styles.includes(choice));
  if (!style) throw new Refused("This castle has no dungeon to fall into.");
  return styles.indexOf(style);
}

module.exports = { castle };
