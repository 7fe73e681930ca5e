// The rule protocol, for Node. It knows no game: copy it beside your own rules. See docs/rule-protocol.md.

const fs = require("node:fs");

/** Throw this to turn an event down. The message is for the player. */
class Refused extends Error {}

const STDIN = 0;
const STDOUT = 1;
const chunk = Buffer.alloc(65536);
let unread = Buffer.alloc(0);

// Reads block, so that a rule can ask for a record with a plain call.
function receive() {
  while (!unread.includes("\n")) {
    const length = fs.readSync(STDIN, chunk);
    if (length === 0) process.exit(0);
    unread = Buffer.concat([unread, chunk.subarray(0, length)]);
  }
  const end = unread.indexOf("\n");
  const line = unread.toString("utf8", 0, end);
  unread = unread.subarray(end + 1);
  return JSON.parse(line);
}

function send(message) {
  fs.writeFileSync(STDOUT, JSON.stringify(message) + "\n");
}

/** What a rule may read beyond its view. Each method is one question to the game. */
function globals(call, actor) {
  const asker = (ask) => (...args) => {
    send({ call, ask, args });
    const reply = receive();
    if ("error" in reply) throw new Error(reply.error);
    return reply.value;
  };
  const records = new Map();
  return {
    actor,
    record(id) {
      if (!records.has(id)) records.set(id, asker("record")(id));
      return records.get(id);
    },
    contents: asker("contents"),
    setting: asker("setting"),
    placeOf: asker("place_of"),
    leads: asker("leads"),
    find: (template, within = null) => asker("find")(template, within),
    under: asker("under"),
    setAside: asker("set_aside"),
    friend: asker("friend"),
    clock: asker("clock"),
    random: asker("random"),
    roll: asker("roll"),
    newId: asker("new_id"),
  };
}

/** Answer events until the game ends. `rules` maps names to functions of (state, globals, event). */
function serve(game, rules) {
  console.log = console.info = console.debug = console.error; // standard output is the protocol's
  const sources = Object.fromEntries(Object.entries(rules).map(([name, rule]) => [name, String(rule)]));
  send({ protocol: 1, game, rules: Object.keys(rules), files: Object.keys(require.cache), sources });
  for (;;) {
    const { call, rule, state, event, actor } = receive();
    try {
      const commands = rules[rule](state, globals(call, actor), event);
      if (commands === undefined) throw new Error(`${rule} returned nothing: return commands, or null to pass`);
      send({ call, commands });
    } catch (error) {
      send(error instanceof Refused ? { call, refuse: error.message } : { call, error: String(error?.stack ?? error) });
    }
  }
}

module.exports = { Refused, serve };
