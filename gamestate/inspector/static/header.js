// The top of the page: what is open, whether it is won, and the choice of a player and of rules.

import { stepsOf } from "./addresses.js";
import { player } from "./api.js";
import { byId, counted, fill, html } from "./dom.js";
import { act, choosePlayer, inTurn, session, watch } from "./session.js";

watch(() => {
  const { source, places, instances, clock, unsaved, won, rule_sets, rule_set } = session.state;
  const counts = [
    counted(places, "place"),
    counted(instances, "instance"),
    clock !== 0 && `clock ${JSON.stringify(clock)} ms`,
  ];
  document.title = `${source ?? "New world"}${unsaved ? " (unsaved)" : ""} – gamestate inspector`;
  byId("source").textContent = source ?? "New world";
  byId("counts").textContent = counts.filter(Boolean).join(" · ");
  byId("won").hidden = !won;
  offer(
    byId("rule-set"),
    rule_sets.map(({ name }, index) => [String(index), name]),
    String(rule_set),
  );
  const people = [...new Set([...session.people, ...(player() ? [player()] : [])])];
  offer(
    byId("player"),
    [["", "Whole world"], ...people.map((id) => [id, nameAmong(people, id)])],
    player() ?? "",
  );
  byId("players").hidden = !people.length;
});

/** As few of an address's last steps as tell it from the others. */
function nameAmong(all, id) {
  const ending = (address, count) => stepsOf(address).slice(-count).join(".");
  const count = [1, 2, 3].find((n) =>
    all.every((other) => other === id || ending(other, n) !== ending(id, n)),
  );
  return count ? ending(id, count) : id;
}

/** The options are left alone if they are the same, since replacing them would close an open menu. */
function offer(menu, options, chosen) {
  if (JSON.stringify([...menu.options].map(({ value, text }) => [value, text])) !== JSON.stringify(options))
    fill(
      menu,
      options.map(([value, text]) => html("option", { value }, text)),
    );
  menu.value = chosen;
}

export const useRules = (index) => inTurn(() => act("rules", { rule_set: index }));

byId("rule-set").addEventListener("change", (event) => useRules(event.target.selectedIndex));
byId("player").addEventListener("change", ({ target: { value } }) => inTurn(() => choosePlayer(value)));
