// The hatch in a tree house, or in the round room at the top.

const { Refused } = require("../host.js");
const { Swing } = require("../model.js");

function treeRoom(s, g) {
  if (g.placeOf(g.actor) !== s.here) throw new Refused("That hatch's lever is in the room above.");
  return [Swing(s.hatch.id, s.hatch.shut)];
}

module.exports = { treeRoom };
