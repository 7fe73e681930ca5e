// The lines of play, the steps around the present one, and what that one did.

import { link, shortened } from "./addresses.js";
import { get, latestOnly } from "./api.js";
import { byId, fill, hint, html, more, span } from "./dom.js";
import { drawLines } from "./lines.js";
import { act, drawing, inTurn, session, watch } from "./session.js";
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

/** A step whose event the chosen player did not see. */
const unseen = ({ actor }) => span("faint", actor ? `A move by ${shortened(actor)}` : "A hidden move");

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
    page.steps.map((entry) =>
      stepButton(entry.step, span("clipped", entry.summary ?? (entry.event ? caption(entry) : unseen(entry)))),
    ),
    side !== "early" && high < length && more("Later", () => steps(high + 1, high + 50, "late")),
  ];
}

async function detail() {
  const { position, first } = session.state;
  if (position === first)
    return hint("Each event that you play is a step here. Go back and play another to start a branch.");
  const load = (from) => get(`steps/${position}`, { from });
  const entry = await load(0);
  const by = entry.event &&
    entry.actor &&
    entry.actor !== session.state.friend?.id && [span("faint", " for "), link(entry.actor)];
  return [
    html(
      "p",
      { class: "code" },
      entry.summary ?? (entry.event ? message(entry.event, entry.addresses) : unseen(entry)),
      by,
      entry.rule && [span("faint", " by "), span("rule-name", entry.rule)],
    ),
    effects(entry, load),
  ];
}

async function draw() {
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
}

watch(drawing("timeline-panel", draw));

scrub.addEventListener("input", async () => {
  isScrubbing = true;
  await goTo(scrub.valueAsNumber);
  isScrubbing = false;
  scrub.value = session.state.position; // the store may have refused
});
byId("undo").addEventListener("click", undo);
byId("redo").addEventListener("click", redo);
