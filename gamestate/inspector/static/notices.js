// The lines under the header: faults in the rules, and facts about the save that would be easy to miss.

import { byId, fill, html } from "./dom.js";
import { leftOut, saveHistory } from "./saving.js";
import { say, session, watch } from "./session.js";

let before = null; // the state that was last drawn
let dismissedIn = null; // the session whose upgrade has been read

const line = (...children) => html("p", {}, children);

function upgrade({ upgraded, source, session: id }) {
  if (!upgraded || dismissedIn === id) return null;
  const [from, to] = upgraded.map((version) => JSON.stringify(version));
  const how = from === to ? "to fit the game's classes" : `from version ${from} to ${to}`;
  function onclick({ target }) {
    dismissedIn = id;
    target.parentElement.remove();
  }
  return line(
    `${source} was upgraded ${how}. That is not written until you save. `,
    html("button", { class: "more", onclick }, "Dismiss"),
  );
}

watch(() => {
  const { state } = session;
  const sets = state.rule_sets;
  const faults = new Set([
    ...sets.filter((set) => set.failed).map((set) => set.notice),
    ...sets[state.rule_set].stops.filter((stop) => !state.faults.some((fault) => fault.includes(stop))),
    ...state.faults,
  ]);
  fill(
    byId("notice"),
    [...faults].map((fault) => line(fault)),
  );
  byId("notice").hidden = !faults.size;

  const lost = leftOut(state);
  fill(
    byId("remarks"),
    upgrade(state),
    state.needs_upgrade &&
      line("The game has changed, so the next move upgrades the world. Undo cannot go back past that."),
    lost &&
      line(lost, " ", html("button", { class: "more", onclick: saveHistory }, "Save all to a database")),
  );

  const old = before?.session === state.session ? before.rule_sets : sets;
  const fresh = sets.find((set, index) => set.reloads > old[index].reloads && !set.failed);
  if (fresh) say(fresh.notice);
  before = state;
});
