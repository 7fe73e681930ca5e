// The levers and trap doors that players place, in any square or room.

const { Refused } = require("../host.js");
const { Flip, SetTo, Swing } = require("../model.js");
const { ROCK_TONES, newSeed } = require("../vocabulary.js");

function square(s, g, e) {
  const lever = s.levers.find(({ id }) => id === e.thing)?.settings;
  if (!lever) throw new Refused("That lever works only once it is put down.");
  const works = new Set(lever.works.map((door) => door?.$symbol));
  const drop = !lever.on;
  const commands = [];
  for (const door of s.doors.filter(({ id }) => works.has(id))) {
    if (lever.does !== "boulder") {
      commands.push(Swing(door.id, !door.settings.open));
    } else if (door.settings.boulder !== drop) {
      commands.push(SetTo(door.id, "boulder", drop));
      if (drop) commands.push(SetTo(door.id, "rock", lever.rock || ROCK_TONES[0]), SetTo(door.id, "rockSeed", newSeed(g)));
    }
  }
  return [...commands, Flip(e.thing)];
}

module.exports = { square };
