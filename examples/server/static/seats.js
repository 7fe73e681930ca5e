// The tokens of a game's seats. The browser keeps every one that it made, and each tab keeps the one that it plays.

export const newToken = () => crypto.getRandomValues(new Uint32Array(5)).join("-");

/** Each token has its own key, so two tabs that sit at once lose neither. */
export const remember = (game, token) => localStorage.setItem(`seat ${game} ${token}`, token);
export const forget = (game, token) => localStorage.removeItem(`seat ${game} ${token}`);

export function remembered(game) {
  const keys = Object.keys(localStorage).filter((key) => `${key} `.startsWith(`seat ${game} `));
  return keys.map((key) => localStorage.getItem(key));
}

export const chosen = (game) => sessionStorage.getItem(`seat ${game}`);
export const choose = (game, token) => sessionStorage.setItem(`seat ${game}`, token);
export const leave = (game) => sessionStorage.removeItem(`seat ${game}`);
