// Buttons for the events of the chosen place. Pointing at one shows its view.

import { link } from "./addresses.js";
import { get, parse } from "./api.js";
import { COMPASS, byPoint } from "./compass.js";
import { byId, fill, hint, html, more, span } from "./dom.js";
import { choose, dispatch, drawing, inTurn, refresh, say, session, watch } from "./session.js";
import { caption } from "./values.js";
import { preview } from "./view.js";

// A page may hold little but refusals, so a few are read until there are enough others.
const ENOUGH = 20;
const MAX_PAGES = 4;

let listed = [];
let hasUnread = false; // whether more events follow those that are listed
let headings = new Map(); // the trial for each compass point
let times = {};
let isPlayable = false;
let pointedAt = null; // the event whose view is shown, as JSON
let pointedFor = null; // what was chosen then

const keyOf = (trial) => JSON.stringify(trial.event);
const hasHeading = (trial) => [...headings.values()].includes(trial);
const namesChosen = (trial) => session.chosen !== session.place && trial.addresses.includes(session.chosen);
const numbered = () => listed.filter((trial) => !hasHeading(trial) && trial.outcome !== "refused");

function press(trial) {
  if (!trial) return;
  return isPlayable ? dispatch(trial.event) : say("The friend is not here. Press f to go back to them.");
}

export const pressNumber = (number) => inTurn(() => press(numbered()[number - 1]));

/** The points in which the rules would let the walker go now. */
export const openPoints = () =>
  [...headings].filter(([, { outcome }]) => outcome !== "refused").map(([point]) => point);

export function walk(point) {
  return inTurn(async () => {
    if (!session.walker) return say("There is nobody to walk.");
    if (!isPlayable) {
      choose(session.walker.at);
      await refresh();
    }
    return dispatch(headings.get(point)?.event ?? { type: "Leave", place: session.walker.at, dir: point });
  });
}

/** An event such as `Place(x, y)` or `Dig((x, y))`, with another cell in it. Null if it names none. */
function withCell(event, [x, y]) {
  if ("x" in event && "y" in event) return { ...event, x, y };
  const name = Object.keys(event).find((field) => event[field]?.$tuple?.length === 2);
  return name ? { ...event, [name]: { $tuple: [x, y] } } : null;
}

/** Plays the event that names a cell, and gives whether there is one. It may lie beyond the pages that were read. */
export function playAt(cell) {
  const moved = (trial) => ({ event: withCell(trial.event, cell) });
  const unread = hasUnread ? listed.filter((trial) => !hasHeading(trial)).map(moved) : [];
  const trial =
    numbered().find((other) => keyOf(moved(other)) === keyOf(other)) ?? unread.find(({ event }) => event);
  if (trial) inTurn(() => press(trial));
  return Boolean(trial);
}

function show(trial) {
  pointedAt = trial && keyOf(trial);
  pointedFor = session.chosen;
  for (const other of byId("events").querySelectorAll("button"))
    other.classList.toggle("shown", other.dataset.event === pointedAt);
  return preview(trial, times);
}

function button(trial, key, label, action, extra = {}) {
  const attributes = {
    class: `event ${trial?.outcome ?? "absent"}`,
    title: trial?.reason,
    "aria-disabled": String(!isPlayable || !trial || trial.outcome === "refused"),
    "data-key": key,
    "data-event": trial && keyOf(trial),
    onclick: action,
    onfocus: () => trial && show(trial),
    onpointermove: () => trial && pointedAt !== keyOf(trial) && show(trial),
  };
  return html("button", { ...attributes, ...extra }, label);
}

/** Every point has a button, so that the focus stays on it where there is no such way. */
function compass() {
  const points = Object.entries(COMPASS).map(([point, [x, y]]) => {
    const trial = headings.get(point);
    const name = trial ? `${trial.event.type} ${trial.event.dir ?? point}` : `No way ${point}`;
    const action = () => (isPlayable ? walk(point) : press(trial));
    const extra = { vars: { x: x + 2, y: y + 2 }, "aria-label": name, tabindex: trial ? null : -1 };
    return button(trial, point, point, action, extra);
  });
  return headings.size > 0 && html("div", { class: "compass" }, points);
}

function buttons(page, query) {
  const rest = page.events.filter((trial) => !hasHeading(trial));
  const { accepted = [], refused = [] } = Object.groupBy(rest, (trial) =>
    trial.outcome === "refused" && !namesChosen(trial) ? "refused" : "accepted",
  );
  const shortcuts = numbered().slice(0, 9);
  async function further() {
    const next = await get("events", { ...query, from: page.next });
    listed.push(...next.events);
    times = { ...next.times, ...times };
    return buttons(next, query);
  }
  function one(trial) {
    const number = shortcuts.indexOf(trial) + 1;
    const label = [html("span", {}, caption(trial)), number > 0 && isPlayable && html("kbd", {}, number)];
    // By its turn, an earlier click may have left the place that has this event.
    const action = () => inTurn(() => press(listed.find((other) => keyOf(other) === keyOf(trial))));
    return button(trial, keyOf(trial), label, action);
  }
  return [
    accepted.map(one),
    refused.length > 3 ? more(`${refused.length} refused`, () => refused.map(one)) : refused.map(one),
    page.next && more("More events", further),
  ];
}

/** An event that no player chooses. One with fields to fill in goes to the box below. */
function unchosen(event) {
  const trial = { event, addresses: [], outcome: "available" };
  if (Object.keys(event).length === 1)
    return button(trial, keyOf(trial), span("type", event.type), () => inTurn(() => press(trial)));
  function onclick() {
    const text = (byId("custom-event").value = keyOf(trial));
    const blank = text.indexOf(":", text.indexOf(",")) + 1;
    const caret = text[blank] === '"' ? blank + 1 : text.length - 1;
    byId("custom-event").focus();
    byId("custom-event").setSelectionRange(caret, caret);
  }
  const attributes = { class: "event", title: "Fill it in below, then send it", "data-key": event.type, onclick };
  return html("button", attributes, span("type", `${event.type}…`));
}

/** The first events here, after those of the chosen thing if the place has too many to reach it. */
async function firstPage(query) {
  const { chosen, about } = session;
  const page = await get("events", query);
  const count = (wanted) => page.events.filter(({ outcome }) => outcome === wanted).length;
  const isThin = () => count("available") < ENOUGH && !count("failed"); // a failure may be a slow one
  for (let pages = 1; pages < MAX_PAGES && page.next && isThin(); pages++) {
    const { events, times: later, next } = await get("events", { ...query, from: page.next });
    Object.assign(page, { events: [...page.events, ...events], times: { ...later, ...page.times }, next });
  }
  if (!page.next || chosen === query.at || about.missing || page.events.some(namesChosen)) return page;
  const own = await get("events", { ...query, about: chosen });
  return { ...page, events: [...own.events, ...page.events], times: { ...own.times, ...page.times } };
}

/** If one of the game's `offer` functions fails, the other events can still be played. */
async function load(query) {
  const empty = (reason) => ({ events: [], times: {}, reason });
  if (session.state.read_only) return empty(session.state.read_only);
  try {
    return await firstPage(query);
  } catch (error) {
    query.offers = false;
    return { ...(await firstPage(query).catch(() => empty())), fault: error.message };
  }
}

async function draw() {
  const { place, actor, walker } = session;
  const query = { at: place, actor };
  const page = await load(query);
  listed = [...page.events];
  hasUnread = Boolean(page.next);
  headings = byPoint(listed);
  times = page.times;
  isPlayable = !page.imagined;
  const where = actor ? walker?.at : place;
  fill(
    byId("events-title"),
    where && link(where),
    page.imagined && span("faint", " if the friend were here"),
    actor && [span("faint", " as "), link(actor)],
  );
  fill(
    byId("events"),
    page.fault && html("p", { class: "reason" }, page.fault),
    compass(),
    html("div", { class: "choices" }, buttons(page, query)),
    !listed.length && !page.fault && hint(page.reason ?? "No event can be tried here."),
    page.unchosen?.length > 0 &&
      html("div", { class: "choices unchosen" }, span("faint", "Not for players:"), page.unchosen.map(unchosen)),
  );
  const accepted = listed.filter((trial) => trial.outcome !== "refused");
  const hasButton = [...byId("events").querySelectorAll("button")].some(
    ({ dataset }) => dataset.event === pointedAt,
  );
  const kept =
    pointedFor === session.chosen && hasButton ? listed.find((trial) => keyOf(trial) === pointedAt) : null;
  const wanted = kept ?? accepted.find(namesChosen) ?? listed.find(namesChosen);
  await show(wanted ?? accepted.find((trial) => trial.event.type !== "Leave") ?? accepted[0] ?? listed[0]);
}

watch(drawing("events-panel", draw));

byId("custom").addEventListener("submit", (event) => {
  event.preventDefault();
  try {
    const typed = parse(byId("custom-event").value);
    inTurn(() => dispatch(typed));
  } catch (error) {
    say(`That is not JSON: ${error.message}`, true);
  }
});
