// The browser keeps one game, which a new tab opens. Each tab also keeps its own, for a reload.
// Both stores are synchronous, so a write still lands as the page closes.
//
// An entry is {name, save, history, report, isPlayed, id, stamp, base}. `id` is the same for the whole of a game,
// `stamp` is new after each move, and `base` is the stamp of the shared entry that it continues.

const KEY = `gamestate ${new URL(".", location.href).pathname}`;

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

// An entry, or null if there is none or storage is blocked. One that is damaged can still be downloaded.
function read(store) {
  let text = null;
  try {
    text = window[store].getItem(KEY);
    const entry = JSON.parse(text);
    return entry && { history: "", report: "", stamp: "", ...entry, name: String(entry.name), save: String(entry.save) };
  } catch {
    return text === null ? null : { name: "world", save: text, history: "", stamp: "" };
  }
}

export const readShared = () => read("localStorage");
export const writeShared = (entry) => localStorage.setItem(KEY, JSON.stringify(entry));

export const readOwn = () => read("sessionStorage");

export function writeOwn(entry) {
  try {
    sessionStorage.removeItem(KEY); // so that a write that fails leaves no older game
    sessionStorage.setItem(KEY, JSON.stringify(entry));
  } catch {} // the player is warned when the shared entry is not written, which is the one that lasts
}
