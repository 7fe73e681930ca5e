// Buttons for the events of the chosen place. Pointing at one shows its view.

import { link } from "./addresses.js";
import { get, parse } from "./api.js";
import { byId, fill, hint, html, more, span } from "./dom.js";
import { COMPASS, pointOf } from "./drawing.js";
import { choose, dispatch, inTurn, refresh, say, session, watch } from "./session.js";
import { caption } from "./values.js";
import { preview } from "./view.js";

let listed = [];
let times = {};
let isPlayable = false;
let pointedAt = null; // the event whose view is shown, as JSON
let pointedFor = null; // what was chosen then

const headingOf = ({ event }) => (event.type === "Leave" ? pointOf(event.dir) : null);
const namesChosen = (trial) => session.chosen !== session.place && trial.addresses.includes(session.chosen);
const numbered = () => listed.filter((trial) => !headingOf(trial) && trial.outcome !== "refused");

function press(trial) {
  if (!trial) return;
  return isPlayable ? dispatch(trial.event) : say("The friend is not here. Press f to go back to them.");
}

export const pressNumber = (number) => inTurn(() => press(numbered()[number - 1]));

export function walk(point) {
  return inTurn(async () => {
    const place = session.state.friend?.at;
    if (!isPlayable) {
      choose(place);
      await refresh();
    }
    const way = listed.find((trial) => headingOf(trial) === point);
    return place && dispatch(way ? way.event : { type: "Leave", place, dir: point });
  });
}

function show(trial) {
  pointedAt = trial && JSON.stringify(trial.event);
  pointedFor = session.chosen;
  for (const other of byId("events").querySelectorAll("button"))
    other.classList.toggle("shown", other.dataset.event === pointedAt);
  return preview(trial, times);
}

function button(trial, key, label, vars = {}) {
  const attributes = {
    class: `event ${trial.outcome}`,
    title: trial.reason,
    vars,
    "aria-disabled": String(!isPlayable || trial.outcome === "refused"),
    "aria-label": headingOf(trial) && `Leave ${trial.event.dir}`,
    "data-key": key,
    "data-event": JSON.stringify(trial.event),
    onclick: () => inTurn(() => press(trial)),
    onfocus: () => show(trial),
    onpointerenter: () => show(trial),
  };
  return html("button", attributes, label);
}

function compass() {
  const points = Object.entries(COMPASS).map(([point, [x, y]]) => {
    const trial = listed.find((other) => headingOf(other) === point);
    const vars = { x: x + 2, y: y + 2 };
    return trial ? button(trial, point, point, vars) : html("span", { vars });
  });
  return listed.some(headingOf) && html("div", { class: "compass" }, points);
}

function buttons(page) {
  const rest = page.events.filter((trial) => !headingOf(trial));
  const { accepted = [], refused = [] } = Object.groupBy(rest, (trial) =>
    trial.outcome === "refused" ? "refused" : "accepted",
  );
  const shortcuts = numbered().slice(0, 9);
  async function further() {
    const next = await get("events", { at: session.place, actor: session.actor, from: page.next });
    listed.push(...next.events);
    times = { ...next.times, ...times };
    return buttons(next);
  }
  function one(trial) {
    const number = shortcuts.indexOf(trial) + 1;
    const label = [
      span("clipped", caption(trial.event, trial.addresses)),
      number > 0 && isPlayable && html("kbd", {}, number),
    ];
    return button(trial, JSON.stringify(trial.event), label);
  }
  return [
    accepted.map(one),
    refused.length > 3 ? more(`${refused.length} refused`, () => refused.map(one)) : refused.map(one),
    page.next && more("More events", further),
  ];
}

/** The first events here, after those of the chosen thing if the place has too many to reach it. */
async function firstPage() {
  const { place: at, actor, chosen, about } = session;
  const page = await get("events", { at, actor });
  if (!page.next || chosen === at || about.missing || page.events.some(namesChosen)) return page;
  const own = await get("events", { at, actor, about: chosen });
  return { ...page, events: [...own.events, ...page.events], times: { ...own.times, ...page.times } };
}

watch(async () => {
  const page = await firstPage().catch((error) => ({ events: [], times: {}, error }));
  listed = [...page.events];
  times = page.times;
  isPlayable = !page.imagined;
  fill(
    byId("events-title"),
    session.place && link(session.place),
    page.imagined && span("faint", " if the friend were here"),
    session.actor && [span("faint", " as "), link(session.actor)],
    !session.actor && !session.state.friend && span("faint", " choose a person to act as"),
  );
  const none = !listed.length && hint(page.error?.message ?? "No event can be tried here.");
  fill(byId("events"), compass(), html("div", { class: "choices" }, buttons(page)), none);
  const accepted = listed.filter((trial) => trial.outcome !== "refused");
  const kept =
    pointedFor === session.chosen ? listed.find((trial) => JSON.stringify(trial.event) === pointedAt) : null;
  const wanted = kept ?? accepted.find(namesChosen) ?? listed.find(namesChosen);
  await show(wanted ?? accepted.find((trial) => trial.event.type !== "Leave") ?? accepted[0] ?? listed[0]);
});

byId("custom").addEventListener("submit", (event) => {
  event.preventDefault();
  try {
    const typed = parse(byId("custom-event").value);
    inTurn(() => dispatch(typed));
  } catch (error) {
    say(`That is not JSON: ${error.message}`, true);
  }
});
