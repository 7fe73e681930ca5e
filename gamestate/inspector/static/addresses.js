// Addresses: taking them apart, shortening them, and linking to them.

import { html } from "./dom.js";

/** The steps of an address: `a(1)(b(2))` has `a(1)` and `b(2)`, and `a(b(2))` has `a` and `b(2)`. */
export function stepsOf(address) {
  const steps = [];
  let depth = 0;
  let start = 0; // of the text inside the outermost parentheses
  for (const { 0: token, index } of address.matchAll(/"(?:[^"\\]|\\.)*"|[()]/g)) {
    if (token === "(" && depth++ === 0) start = index + 1;
    if (token !== ")" || --depth > 0) continue;
    const inside = address.slice(start, index);
    if (steps.length) steps.push(inside);
    else if (inside.endsWith(")")) steps.push(address.slice(0, start - 1), inside);
    else steps.push(address.slice(0, index + 1));
  }
  return steps.length ? steps : [address];
}

export const lastStep = (address) => stepsOf(address).at(-1);

/** The innermost word of a template or a step: `trap` for `place(castleroom)(style(trap))`. */
export const lastWord = (symbol) => symbol.match(/("(?:[^"\\]|\\.)*"|[^()]+)\)*$/)[1].replace(/^"|"$/g, "");

export const hrefOf = (address) => `#${encodeURIComponent(address)}`;

let here = [];

/** Sets the place from which addresses are shortened. */
export const standAt = (place) => (here = place ? stepsOf(place) : []);

/** The last step of an address, after the one before it unless that is on the way to the chosen place. */
export function shortened(address) {
  const steps = stepsOf(address);
  const isNear = steps.slice(0, -1).every((step, index) => step === here[index]);
  return steps.slice(isNear ? -1 : -2).join(".");
}

export function link(address, text = shortened(address)) {
  return html("a", { class: "address", href: hrefOf(address), title: address, "data-key": address }, text);
}
