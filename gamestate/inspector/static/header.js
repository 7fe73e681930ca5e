// The top of the page: what is open, the switch between rule sets, and saving.

import { byId, counted, fill, html } from "./dom.js";
import { act, inTurn, say, session, watch } from "./session.js";

watch(() => {
  const { source, places, instances, clock, unsaved, saves_to, rule_sets, rule_set } = session.state;
  const counts = [
    counted(places, "place"),
    counted(instances, "instance"),
    clock !== 0 && `clock ${JSON.stringify(clock)} ms`,
  ];
  document.title = `${unsaved ? "• " : ""}${source ?? "New world"} – gamestate inspector`;
  byId("source").textContent = source ?? "New world";
  byId("counts").textContent = counts.filter(Boolean).join(" · ");
  byId("save").title = `Save to ${saves_to} (Ctrl+S)`;
  byId("save").classList.toggle("primary", unsaved);
  fill(
    byId("rule-set"),
    rule_sets.map(({ name }, index) => html("option", { selected: index === rule_set }, name)),
  );
  const { notice, failed } = rule_sets.find((set) => set.failed) ?? {};
  Object.assign(byId("notice"), { textContent: notice ?? "", hidden: !failed });
  announce(rule_sets);
});

let reloads = null;

function announce(sets) {
  const fresh = sets.find((set, index) => reloads && set.reloads !== reloads[index] && !set.failed);
  if (fresh) say(fresh.notice);
  reloads = sets.map((set) => set.reloads);
}

export const useRules = (index) => inTurn(() => act("rules", { rule_set: index }));

export function save() {
  return inTurn(async () => {
    const saved = await act("save").catch(replaceIfAgreed).catch(saveAsideIfAgreed);
    say(`Saved to ${saved.saved_to ?? saved.saves_to}`);
  });
}

function replaceIfAgreed(error) {
  if (error.type !== "FileChanged" || !confirm(`${error.message}\n\nReplace it?`)) throw error;
  return act("save", { overwrite: true });
}

function saveAsideIfAgreed(error) {
  const question = `${error.message}\n\nSave the world now shown to a new file instead?`;
  if (error.type === "Unreachable" || !confirm(question)) throw error;
  return act("save-aside");
}

byId("rule-set").addEventListener("change", (event) => useRules(event.target.selectedIndex));
byId("save").addEventListener("click", save);
