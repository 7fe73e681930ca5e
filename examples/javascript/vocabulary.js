// The dress-up game's directions, colours and dice.

const STEPS = { N: [0, -1], NE: [1, -1], E: [1, 0], SE: [1, 1], S: [0, 1], SW: [-1, 1], W: [-1, 0], NW: [-1, -1] };
const OPPOSITE = { N: "S", NE: "SW", E: "W", SE: "NW", S: "N", SW: "NE", W: "E", NW: "SE" };
const ROCK_TONES = ["#8f8a80", "#b4afa4", "#6f8a94", "#c2a67a", "#a8634a", "#7f8a6a", "#4f4b48"];

const isCompass = (dir) => Object.hasOwn(STEPS, dir);

const newSeed = (g) => g.roll(999999);

/** A number from 0 up to 1 that depends on nothing but its arguments. */
function draw(seed, index) {
  const value = Math.sin(seed * 71.3 + index * 13.7) * 43758.5453;
  return value - Math.floor(value);
}

module.exports = { OPPOSITE, ROCK_TONES, STEPS, draw, isCompass, newSeed };
