// Buttons for the events of the chosen place. Pointing at one shows its view.

import { get } from "./api.js";
import { byId, fill, hint, html, more, span } from "./dom.js";
import { COMPASS } from "./drawing.js";
import { dispatch, inTurn, say, session, watch } from "./session.js";
import { caption, link } from "./values.js";
import { preview } from "./view.js";

let listed = [];
let times = {};
let isPlayable = false;
let pointedAt = null;

const pointOf = ({ event }) => {
  const point = event.type === "Leave" && event.dir.toUpperCase().replace(/ORTH|OUTH|AST|EST/g, "");
  return Object.hasOwn(COMPASS, point) ? point : null;
};
const numbered = () => listed.filter((trial) => !pointOf(trial) && trial.outcome !== "refused");

function press(trial) {
  if (!trial) return;
  return isPlayable ? dispatch(trial.event) : say("The friend is not here. Press f to go back to them.");
}

export const pressNumber = (number) => inTurn(() => press(numbered()[number - 1]));

export function walk(point) {
  return inTurn(() => {
    const place = session.state.friend?.at;
    const way = isPlayable && listed.find((trial) => pointOf(trial) === point);
    return place && dispatch(way ? way.event : { type: "Leave", place, dir: point });
  });
}

function show(trial) {
  pointedAt = trial && JSON.stringify(trial.event);
  for (const other of byId("events").querySelectorAll("button")) other.classList.toggle("shown", other.dataset.event === pointedAt);
  return preview(trial, times);
}

function button(trial, key, label, vars = {}) {
  const attributes = {
    class: `event ${trial.outcome}`, title: trial.reason, vars, "aria-disabled": String(!isPlayable || trial.outcome === "refused"),
    "aria-label": pointOf(trial) && `Leave ${trial.event.dir}`, "data-key": key, "data-event": JSON.stringify(trial.event),
    onclick: () => inTurn(() => press(trial)), onfocus: () => show(trial), onpointerenter: () => show(trial),
  };
  return html("button", attributes, label);
}

function compass() {
  const points = Object.entries(COMPASS).map(([point, [x, y]]) => {
    const trial = listed.find((other) => pointOf(other) === point);
    const vars = { x: x + 2, y: y + 2 };
    return trial ? button(trial, point, point, vars) : html("span", { vars });
  });
  return listed.some(pointOf) && html("div", { class: "compass" }, points);
}

function buttons(page) {
  const rest = page.events.filter((trial) => !pointOf(trial));
  rest.sort((a, b) => (a.outcome === "refused") - (b.outcome === "refused"));
  const shortcuts = numbered().slice(0, 9);
  async function further() {
    const next = await get("events", { at: session.place, from: page.next });
    listed.push(...next.events);
    times = { ...next.times, ...times };
    return buttons(next);
  }
  function one(trial) {
    const number = shortcuts.indexOf(trial) + 1;
    const label = [span("clipped", caption(trial.event, trial.addresses)), number > 0 && isPlayable && html("kbd", {}, number)];
    return button(trial, JSON.stringify(trial.event), label);
  }
  return [rest.map(one), page.next && more("More events", further)];
}

watch(async () => {
  const page = await get("events", { at: session.place }).catch((error) => ({ events: [], times: {}, error }));
  listed = [...page.events];
  times = page.times;
  isPlayable = !page.imagined;
  fill(byId("events-title"), session.place && link(session.place), page.imagined && span("faint", " if the friend were here"));
  const none = !listed.length && hint(page.error?.message ?? "No event can be tried here.");
  fill(byId("events"), compass(), html("div", { class: "choices" }, buttons(page)), none);
  const accepted = listed.filter((trial) => trial.outcome !== "refused");
  const wanted =
    listed.find((trial) => JSON.stringify(trial.event) === pointedAt) ??
    listed.find((trial) => session.chosen !== session.place && trial.addresses.includes(session.chosen));
  await show(wanted ?? accepted.find((trial) => trial.event.type !== "Leave") ?? accepted[0] ?? listed[0]);
});

byId("custom").addEventListener("submit", (event) => {
  event.preventDefault();
  try {
    const typed = JSON.parse(byId("custom-event").value);
    inTurn(() => dispatch(typed));
  } catch (error) {
    say(`That is not JSON: ${error.message}`, true);
  }
});
