// The lines of play, each drawn from the line that it forks from.

import { byId, fill, hint, html, reveal, span } from "./dom.js";
import { act, inTurn, session } from "./session.js";

/** Each line before those that fork from it, the latest fork first, so that no two cross. */
function inOrder(lines) {
  const names = new Set(lines.map(({ name }) => name));
  const forks = Map.groupBy(lines, ({ forks_from }) => (names.has(forks_from) ? forks_from : null));
  const from = (name) =>
    (forks.get(name) ?? [])
      .toSorted((a, b) => b.forks_at - a.forks_at)
      .flatMap((line) => [line, ...from(line.name)]);
  return from(null);
}

export function drawLines({ lines, count }) {
  const { first, length, line: current } = session.state;
  const longest = Math.max(...lines.map((line) => line.length), length, first + 1);
  const share = (step) => Math.max(step - first, 0) / (longest - first);
  const rows = inOrder(lines);
  function bar({ name, length: end, forks_at: fork, forks_from: parent }, row) {
    const above = rows.findIndex((line) => line.name === parent);
    const vars = { from: share(fork), to: share(end), rise: above < 0 ? 0 : row - above };
    const attributes = {
      class: "line",
      "aria-pressed": String(name === current),
      "data-key": name,
      title: parent ? `Leaves ${parent} after step ${fork}, and ends at step ${end}` : `Ends at step ${end}`,
      onclick: () => inTurn(() => act("switch", { line: name })),
    };
    const rail = span("rail", html("span", { class: parent ? "fork" : null, vars }));
    return html("button", attributes, span("clipped", name), rail);
  }
  byId("scrub").style.setProperty("--to", share(length));
  fill(
    byId("lines"),
    count > 1 && rows.map(bar),
    count > lines.length && hint(`and ${count - lines.length} older lines`),
  );
  reveal(byId("lines"), byId("lines").querySelector("[aria-pressed=true]"));
}
