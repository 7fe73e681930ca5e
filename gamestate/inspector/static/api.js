// Requests to the inspector's own server.

export class ApiError extends Error {
  constructor({ type, message }) {
    super(message);
    this.type = type;
  }
}

// A number that JavaScript would respell, such as 1.0 or a 64-bit integer, keeps its own text.
function exactly(key, value, context) {
  const respelled = typeof value === "number" && context && context.source !== String(value);
  return respelled ? JSON.rawJSON(context.source) : value;
}

export const parse = (text) => JSON.parse(text, exactly);

async function request(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new ApiError({
      type: "Unreachable",
      message: "The inspector has stopped. Its terminal says where any unsaved play is, and how to go on.",
    });
  });
  const data = parse(await response.text());
  if (!response.ok) throw new ApiError(data.error);
  return data;
}

let viewer = new URLSearchParams(location.search).get("player") || null;

/** The player whose view is shown, or null. It is in the page's URL, so that each tab can have its own. */
export const player = () => viewer;

export function setPlayer(address, hash = "") {
  viewer = address || null;
  history.replaceState(null, "", `/${viewer ? `?${new URLSearchParams({ player: viewer })}` : ""}${hash}`);
}

// Back and Forward choose a record. An older URL must not bring back another player's secrets.
addEventListener("popstate", () => setPlayer(viewer, location.hash));

const withCommon = (fields) => ({ ...fields, player: player(), brief: true });

export function get(path, query = {}) {
  const given = Object.entries(withCommon(query)).filter(([, value]) => value != null);
  return request(`${path}?${new URLSearchParams(given)}`);
}

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(withCommon(body)) });
}

/** Runs a task one call at a time. Of the calls made meanwhile only the last runs, so none pile up. */
export function latestOnly(task) {
  let running = null;
  let wanted = null;
  async function drain() {
    try {
      while (wanted) {
        const args = wanted;
        wanted = null;
        await task(...args);
      }
    } finally {
      running = null;
    }
  }
  return (...args) => {
    wanted = args;
    return (running ??= drain());
  };
}
