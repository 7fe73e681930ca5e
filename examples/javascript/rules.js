// Five of the dress-up game's rules, in JavaScript. The others stay in Python. Play them with:
//
//     gamestate play --rules examples/javascript/rules.js

const { serve } = require("./host.js");
const { castle } = require("./rooms/castle.js");
const { square } = require("./rooms/square.js");
const { trapRoom } = require("./rooms/trap_room.js");
const { treeRoom } = require("./rooms/tree_room.js");
const { world } = require("./rooms/world.js");

serve("gamestate.dressup", { trap_room: trapRoom, tree_room: treeRoom, square, world, castle });
