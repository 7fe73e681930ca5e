// What each rule would be given for an event, and what would come of it. Nothing is played.

import { latestOnly, player, post } from "./api.js";
import { byId, fill, hint, html, span } from "./dom.js";
import { drawRules } from "./rules.js";
import { drawing, session } from "./session.js";
import { effects, message, value } from "./values.js";

function call({ rule, outcome, view }) {
  return [
    html("h3", {}, span("rule-name", rule), span(`tag ${outcome}`, outcome)),
    view !== undefined && html("div", { class: "code" }, value(view)),
  ];
}

const listRules = drawing("rules-panel", drawRules);

async function draw(trial, times) {
  fill(byId("view-title"), trial && message(trial.event, trial.addresses));
  if (!trial) {
    fill(byId("view"), hint("Point at an event to see what its rule is given."));
    return listRules(times);
  }
  const { place: at, actor } = session;
  const load = (from) => post("preview", { event: trial.event, at, actor, from });
  const tried = await load(0).catch((error) => ({ outcome: "failed", reason: error.message, calls: [] }));
  fill(
    byId("view"),
    tried.reason && html("p", { class: `reason ${tried.outcome}` }, tried.reason),
    tried.effects && effects(tried.effects, async (from) => (await load(from)).effects),
    tried.calls.map(call),
    player() && hint("A player is shown neither what a rule is given nor what a move would do."),
  );
  await listRules(times, (tried.calls.find(({ outcome }) => outcome !== "passed") ?? tried.calls[0])?.rule);
}

export const preview = latestOnly(drawing("view-panel", draw));
