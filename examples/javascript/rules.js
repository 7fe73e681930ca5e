// The dress-up game's five rules, in JavaScript. Play them with:
//
//     gamestate play --rules examples/javascript/rules.js

const { serve } = require("./host.js");
const { castle } = require("./rooms/castle.js");
const { square } = require("./rooms/square.js");
const { trapRoom } = require("./rooms/trap_room.js");
const { treeRoom } = require("./rooms/tree_room.js");
const { world } = require("./rooms/world.js");

serve("gamestate.dressup", { trap_room: trapRoom, tree_room: treeRoom, square, world, castle });
