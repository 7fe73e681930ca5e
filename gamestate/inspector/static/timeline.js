// The lines of play, the steps around the present one, and what that one did.

import { link } from "./addresses.js";
import { get, latestOnly } from "./api.js";
import { byId, fill, hint, html, more, span } from "./dom.js";
import { act, inTurn, session, watch } from "./session.js";
import { caption, effects, message } from "./values.js";

const scrub = byId("scrub");
const AROUND = 15;
let isScrubbing = false;

export const goTo = latestOnly((step) => inTurn(() => act("goto", { step })));
export const undo = () => inTurn(() => session.state.can_undo && act("undo"));
export const redo = () => inTurn(() => session.state.can_redo && act("redo"));

function stepButton(step, ...label) {
  const { position } = session.state;
  const attributes = {
    class: step > position ? "undone" : null,
    "aria-current": step === position && "step",
    "data-key": step,
    onclick: () => goTo(step),
  };
  return html("li", {}, html("button", attributes, span("number", step.toLocaleString("en")), label));
}

async function steps(from, to, side) {
  const { first, length } = session.state;
  const [low, high] = [Math.max(from, first + 1), Math.min(to, length)];
  const page = await get("steps", { from: low, count: Math.max(high - low + 1, 0) });
  const earlier =
    low > first + 1
      ? more("Earlier", () => steps(low - 50, low - 1, "early"))
      : stepButton(first, span("faint", first ? "The oldest kept" : "The start"));
  return [
    side !== "late" && earlier,
    page.steps.map((entry) => stepButton(entry.step, span("clipped", caption(entry.event, entry.addresses)))),
    side !== "early" && high < length && more("Later", () => steps(high + 1, high + 50, "late")),
  ];
}

function drawLines({ lines, count }) {
  const { first, length, line: current } = session.state;
  const longest = Math.max(...lines.map((line) => line.length), length, first + 1);
  const share = (step) => Math.max(step - first, 0) / (longest - first);
  scrub.style.setProperty("--to", share(length));
  const bar = ({ name, length: end, forks_at: fork, parent }) =>
    html(
      "button",
      {
        class: "line",
        "aria-pressed": String(name === current),
        "data-key": name,
        title: parent
          ? `Leaves ${parent} after step ${fork}, and ends at step ${end}`
          : `Ends at step ${end}`,
        onclick: () => inTurn(() => act("switch", { line: name })),
      },
      span("clipped", name),
      span(
        "rail",
        html("span", { class: parent ? "fork" : null, vars: { from: share(fork ?? 0), to: share(end) } }),
      ),
    );
  fill(
    byId("lines"),
    count > 1 && lines.map(bar),
    count > lines.length && hint(`and ${count - lines.length} older lines`),
  );
}

async function detail() {
  const { position, first } = session.state;
  if (position === first)
    return hint("Each event that you play is a step here. Go back and play another to start a branch.");
  const load = (from) => get(`steps/${position}`, { from });
  const entry = await load(0);
  const by = entry.actor &&
    entry.actor !== session.state.friend?.id && [span("faint", " for "), link(entry.actor)];
  return [
    html(
      "p",
      { class: "code" },
      message(entry.event, entry.addresses),
      by,
      entry.rule && [span("faint", " by "), span("rule-name", entry.rule)],
    ),
    effects(entry, load),
  ];
}

watch(async () => {
  const { position, first, length, can_undo, can_redo } = session.state;
  const [lines, list, shown] = await Promise.all([
    get("lines"),
    steps(position - AROUND, position + AROUND),
    detail(),
  ]);
  Object.assign(scrub, { min: first, max: length, disabled: first === length });
  if (!isScrubbing) scrub.value = position;
  byId("undo").disabled = !can_undo;
  byId("redo").disabled = !can_redo;
  byId("position").textContent = `step ${position.toLocaleString("en")} of ${length.toLocaleString("en")}`;
  drawLines(lines);
  fill(byId("steps"), list);
  fill(byId("step"), shown);
  const current = byId("steps").querySelector("[aria-current]");
  if (current) byId("steps").scrollTop = current.offsetTop - byId("steps").clientHeight / 2;
});

scrub.addEventListener("input", async () => {
  isScrubbing = true;
  await goTo(scrub.valueAsNumber);
  isScrubbing = false;
  scrub.value = session.state.position; // the store may have refused, as it does before an upgrade
});
byId("undo").addEventListener("click", undo);
byId("redo").addEventListener("click", redo);
