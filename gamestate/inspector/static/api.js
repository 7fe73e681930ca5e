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
      message: "The inspector has stopped. Start it again to go on.",
    });
  });
  const data = parse(await response.text());
  if (!response.ok) throw new ApiError(data.error);
  return data;
}

export function get(path, query = {}) {
  return request(
    `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`,
  );
}

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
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
