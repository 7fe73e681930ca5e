// A colour and a sketch for each template. Familiar words get fitting ones, and the rest a steady colour.

import { lastWord } from "./addresses.js";

// Sketches are strokes in a box from -12 to 12.
const WAVES = "M-11-3q3-4 5.5 0t5.5 0t5.5 0t5.5 0M-11 5q3-4 5.5 0t5.5 0t5.5 0t5.5 0";
const PINES = "M-4-10l-7 14h14zM-4 4v6M3-3l2-4l6 13h-7M6 6v4";
const FAMILIAR = [
  [/deep/, 228, WAVES],
  [/^sea$|ocean|lake|water|river|pond/, 205, WAVES],
  [/beach|sand|desert/, 48, "M-11 8q6-5 11 0t11 0M0-8a4 4 0 1 0 .01 0"],
  [/^tree/, 95, "M0 3v8M-7 3a4.5 4.5 0 0 1-1-8a8 8 0 0 1 16 0a4.5 4.5 0 0 1-1 8z"],
  [/fairy|witch|magic/, 290, "M0-11l3 8l8 3l-8 3l-3 8l-3-8l-8-3l8-3z"],
  [/forest|wood/, 145, PINES],
  [/clearing|meadow|garden|yard|field|green/, 115, "M-9 8q0-6-2-9M-6 8q0-8 2-12M3 8q0-5-2-8M7 8q0-9 3-13"],
  [/mountain|hill|cave/, 255, "M-12 9l8-17l6 11l3-6l7 12z"],
  [/castle|tower|king/, 345, "M-10 10v-19h4v4h4v-4h4v4h4v-4h4v19zM-3 10v-5a3 3 0 0 1 6 0v5"],
  [/camp|tent/, 28, "M-12 9l12-18l12 18zM-4 9l4-7l4 7"],
  [/house|hut|home|living/, 15, "M-11 0l11-10l11 10M-8-2v12h16v-12M-2 10v-6h4v6"],
  [/cemetery|grave|dungeon/, 265, "M-7 10v-13a7 7 0 0 1 14 0v13M-11 10h22M0-4v9M-3-1h6"],
  [/crossing|path|road/, 38, "M0-11v22M-7-8h14l3 3l-3 3h-14z"],
  [/goal|target|exit/, 45, "M0-10a10 10 0 1 0 .01 0M0-4a4 4 0 1 0 .01 0"],
  [/tile|floor|cell$|square/, 215, "M0-5l5 5l-5 5l-5-5z"],
  [/^(room|place)$/, 215],
];
const ROOM = "M-7 10v-20h14v20M-11 10h22M3 0v2";

export const hueOf = (word) =>
  [...word].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 200);

export function terrainOf(template) {
  const word = template && lastWord(template).toLowerCase();
  const [, hue, sketch = ROOM] = FAMILIAR.find(([pattern]) => pattern.test(word)) ?? [];
  return { hue: hue ?? hueOf(word), sketch };
}
