// What every panel shares: the store's state and the chosen address, and the ways to change them.

import { hrefOf, standAt } from "./addresses.js";
import { ApiError, get, latestOnly, player, post, setPlayer } from "./api.js";
import { byId } from "./dom.js";

export const session = {
  state: null, // the answer of /api/state
  chosen: null, // an address
  about: null, // the answer of /api/record, or { missing } with the reason
  place: null, // the place that the chosen record is in, or else the walker's
  actor: null, // the chosen player or, in a world with no friend, the person who was last chosen, or else the first
  people: [], // those whom the player, if there is one, can see
  walker: null, // { id, at } for the actor, or else the friend
};

const panels = [];
let drawn = "";
let sayTimer = 0;
let tasks = 0; // the actions and drawings that are not finished

/** Registers a drawing function, which runs whenever the world, the rules or the choice changes. */
export const watch = (draw) => panels.push(draw);

/** Wraps a panel's drawing function. A panel that fails shows why in place of its old contents. */
export function drawing(id, draw) {
  return async (...args) => {
    const viewer = player();
    try {
      await draw(...args);
      if (viewer === player()) delete byId(id).dataset.stale;
    } catch (error) {
      byId(id).dataset.stale = `This panel could not be drawn. ${error.message}`;
      if (error.type === "Unreachable") drawn = "";
      if (!(error instanceof ApiError)) console.error(error);
    }
  };
}

export const isPerson = (template) => /^person(\(|$)/.test(template);

export function choose(address) {
  location.hash = hrefOf(address);
}

/** Shows one player's view, or with null the whole world. What was chosen may be hidden from them. */
export function choosePlayer(address) {
  setPlayer(address);
  for (const panel of document.querySelectorAll("section")) panel.dataset.stale = "";
  drawn = "";
  say("");
  return refresh();
}

function chosenInUrl() {
  try {
    return decodeURIComponent(location.hash.slice(1)) || null;
  } catch {
    return location.hash.slice(1); // a stray %: the server says what is wrong with it
  }
}

const recordOf = (id) => get("record", { id }).catch((error) => ({ missing: error.message }));
const standing = ({ record, place }) => (place ? { id: record.id, at: place } : null);

function busyUntil(promise) {
  document.body.ariaBusy = ++tasks > 0;
  return promise.finally(() => (document.body.ariaBusy = --tasks > 0));
}

/** Whether a held key repeats faster than the page can follow. It is then ignored, so that play stops with it. */
export const isKeyAhead = ({ repeat }) => repeat && tasks > 0;

export const refresh = latestOnly(async () => {
  try {
    const state = await get("state");
    if (JSON.stringify([state, player(), chosenInUrl()]) !== drawn) await busyUntil(draw(state));
  } catch (error) {
    const prefix = error.type === "Unreachable" ? "" : "The page may be out of date. ";
    Object.assign(byId("notice"), { textContent: prefix + error.message, hidden: false });
    drawn = "";
  }
});

async function draw(state) {
  const viewer = player();
  if (session.state && state.session !== session.state.session) {
    Object.assign(session, { actor: null, walker: null });
    say("The inspector was started again.");
  }
  const { people } = await get("people");
  const actor = player() ?? (state.friend ? null : (session.actor ?? people[0]));
  let walker = actor ? standing(await recordOf(actor)) : state.friend;
  const before = session.walker?.at;
  if (walker && walker.at !== before && before && chosenInUrl() === before)
    history.replaceState(null, "", hrefOf(walker.at));
  drawn = JSON.stringify([state, player(), chosenInUrl()]);
  const wanted = chosenInUrl() ?? walker?.at ?? "game";
  const about = await recordOf(wanted);
  if (viewer !== player()) return (drawn = ""); // the choice has asked for another drawing
  const isFree = !player() && !state.friend;
  if (isFree && isPerson(about.record?.template)) walker = standing(about);
  Object.assign(session, {
    state,
    about,
    people,
    walker,
    chosen: about.record?.id ?? wanted,
    place: about.place ?? walker?.at ?? null,
    actor: player() ?? (isFree ? (walker?.id ?? null) : null),
  });
  standAt(session.place);
  await Promise.all(panels.map((panel) => Promise.resolve().then(panel).catch(report)));
}

let queue = Promise.resolve();

/** Runs one action after those before it, so that keys pressed quickly each see the last one's result. */
export function inTurn(action) {
  return (queue = busyUntil(queue.then(action).catch(report)));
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
  const before = session.walker;
  const step = await post("dispatch", { event, actor: session.actor });
  const hasMoved = step.changes.some(({ address, part }) => address === before?.id && part === "where");
  if (hasMoved && session.chosen !== before.id) history.replaceState(null, "", hrefOf(before.at)); // so as to follow
  say([...step.said, ...step.dropped].join(" "));
  await refresh();
}

export function say(text, isFault = false) {
  clearTimeout(sayTimer);
  Object.assign(byId("said"), { textContent: text, className: isFault ? "fault" : "" });
  sayTimer = setTimeout(() => (byId("said").textContent = ""), 4000 + text.length * 40);
}

export function report(error) {
  if (error.type === "Unreachable") refresh();
  else say(error.message, error.type !== "Refused");
  if (!(error instanceof ApiError)) console.error(error);
}
