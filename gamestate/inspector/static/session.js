// What every panel shares: the store's state and the chosen address, and the ways to change them.

import { hrefOf, standAt } from "./addresses.js";
import { ApiError, get, latestOnly, post } from "./api.js";
import { byId } from "./dom.js";

export const session = {
  state: null, // the answer of /api/state
  chosen: null, // an address
  about: null, // the answer of /api/record, or { missing } with the reason
  place: null, // the place that the chosen record is in, or else the friend's
  actor: null, // in a world with no friend, the chosen person
};

const panels = [];
let drawn = "";
let said = 0;

/** Registers a panel's drawing function, which runs whenever the world, the rules or the choice changes. */
export const watch = (draw) => panels.push(draw);

export function choose(address) {
  location.hash = hrefOf(address);
}

function chosenInUrl() {
  try {
    return decodeURIComponent(location.hash.slice(1)) || null;
  } catch {
    return location.hash.slice(1); // a stray %: the server says what is wrong with it
  }
}

export const refresh = latestOnly(async () => {
  const state = await get("state");
  const before = session.state?.friend?.at;
  const at = state.friend?.at;
  if (at && at !== before && chosenInUrl() === before) history.replaceState(null, "", hrefOf(at));
  const wanted = chosenInUrl() ?? at ?? "game";
  const signature = JSON.stringify([state, wanted]);
  if (signature === drawn) return;
  document.body.ariaBusy = true;
  const about = await get("record", { id: wanted }).catch((error) => ({ missing: error.message }));
  Object.assign(session, {
    state,
    about,
    chosen: about.record?.id ?? wanted,
    place: about.place ?? at ?? null,
    actor: !at && /^person(\(|$)/.test(about.record?.template) ? about.record.id : null,
  });
  standAt(session.place);
  drawn = signature;
  await Promise.all(panels.map((draw) => draw())).finally(() => (document.body.ariaBusy = false));
});

let queue = Promise.resolve();

/** Runs one action after those before it, so that keys pressed quickly each see the last one's result. */
export function inTurn(action) {
  return (queue = queue.then(action).catch(report));
}

/** Posts a change, and redraws. Call it in turn. */
export async function act(path, body) {
  try {
    return await post(path, body);
  } finally {
    await refresh();
  }
}

export async function dispatch(event) {
  const step = await post("dispatch", { event, actor: session.actor });
  const before = session.state.friend?.at;
  if (before && step.state.friend?.at !== before) history.replaceState(null, "", hrefOf(before)); // so as to follow
  say([...step.said, ...step.dropped].join(" "));
  await refresh();
}

export function say(text, isFault = false) {
  clearTimeout(said);
  Object.assign(byId("said"), { textContent: text, className: isFault ? "fault" : "" });
  said = setTimeout(() => (byId("said").textContent = ""), 4000 + text.length * 40);
}

export function report(error) {
  say(error.message, error.type !== "Refused");
  if (!(error instanceof ApiError)) console.error(error);
}
