// Commands, addresses and templates, as the protocol spells them.

const Flip = (id) => ({ type: "Flip", id });
const Swing = (id, open) => ({ type: "Swing", id, open });
const SetTo = (id, name, value) => ({ type: "Set", id, name, value });
const Go = (place) => ({ type: "Go", place });
const Make = (template, at, settings) => ({ type: "Make", template, at, settings });
const Emit = (event) => ({ type: "Emit", event });
const Remove = (id) => ({ type: "Remove", id });

/** An address as the value of a setting, where plain text would be only text. */
const symbol = (id) => ({ $symbol: id });

/** The parts of an address that ends in a bare kind and name, such as `…(room(3))(lever(L))`. */
function parts(id) {
  const [, owner, kind, name] = /^(.*)\((\w+)\((-?\w+)\)\)$/s.exec(id) ?? [];
  return { owner, kind, name };
}

const child = (owner, kind, name) => `${owner}(${kind}(${name}))`;

const isA = (record, template) => record.template === template || record.template.startsWith(`${template}(`);

module.exports = { Emit, Flip, Go, Make, Remove, SetTo, Swing, child, isA, parts, symbol };
