// The game in this browser's storage. localStorage is synchronous, so a write still lands as the page closes.

const KEY = `gamestate ${new URL(".", location.href).pathname}`;

let known = null; // the text that this tab last read or wrote

// {name, save, isPlayed}, or null. It throws if storage is blocked.
export function read() {
  known = localStorage.getItem(KEY);
  if (known === null) return null;
  try {
    const { name, save, isPlayed } = JSON.parse(known);
    return { name: String(name), save: String(save), isPlayed };
  } catch {
    return { name: "world", save: known, isPlayed: true };
  }
}

export function write(entry) {
  const text = JSON.stringify(entry);
  localStorage.setItem(KEY, text);
  known = text;
}

export function wasWrittenElsewhere() {
  try {
    return ![known, null].includes(localStorage.getItem(KEY));
  } catch {
    return false;
  }
}
