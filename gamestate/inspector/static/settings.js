// A record's settings: their types, and their values a page at a time.

import { get, player } from "./api.js";
import { fill, html, more, span } from "./dom.js";
import { editButton } from "./editor.js";
import { goTo } from "./timeline.js";
import { plain, sizeOf, value } from "./values.js";

const unfolded = new Map(); // for each large value that is open, the item that its page starts from

/** A setting, or an item of one: `path` has its position at each level. */
const queryOf = ({ id, name, path }) => ({ id, name, path: path.join(".") });
const keyOf = (spot) => JSON.stringify(queryOf(spot));

function cause(entry, isOwn) {
  if (!entry) return span("faint why", isOwn || player() ? "" : "default");
  const title = `Step ${entry.step}: ${entry.summary ?? entry.event.type}${entry.rule ? `, by the rule ${entry.rule}` : ""}`;
  return html("button", { class: "why", title, onclick: () => goTo(entry.step) }, `step ${entry.step}`);
}

function pager({ count, size, next }, from, turn) {
  const last = Math.floor((count - 1) / size) * size;
  const to = (label, sign, start) =>
    html(
      "button",
      {
        class: "more",
        "aria-label": label,
        title: label,
        "data-key": label,
        disabled: start === from,
        onclick: () => turn(start),
      },
      sign,
    );
  return html(
    "p",
    { class: "pager" },
    to("First page", "«", 0),
    to("Previous page", "‹", Math.max(from - size, 0)),
    span(
      "faint",
      `${[from, Math.min(from + size, count) - 1].map((n) => n.toLocaleString("en")).join("–")} of ${count.toLocaleString("en")}`,
    ),
    to("Next page", "›", next ?? from),
    to("Last page", "»", last),
  );
}

/** A large value, which is read only while it is open. */
function folder(size, spot, label) {
  const body = html("div", { class: "items" });
  async function turn(start) {
    const from = start < size.count ? start : 0;
    unfolded.set(keyOf(spot), from);
    const page = await get("value", { ...queryOf(spot), from });
    const rows = page.items.map((item, n) =>
      "key" in item
        ? row(
            plain(item.key),
            item.value,
            { ...spot, path: [...spot.path, from + n] },
            `${label}[${plain(item.key)}]`,
          )
        : html("p", { class: "value text" }, item.value.$bytes ?? item.value),
    );
    fill(body, page.count > page.size && pager(page, from, turn), rows);
  }
  const ontoggle = ({ target }) =>
    target.open ? turn(unfolded.get(keyOf(spot)) ?? 0) : unfolded.delete(keyOf(spot));
  const summary = html("summary", { class: "opaque", "data-key": keyOf(spot) }, sizeOf(size));
  return html("details", { class: "value", open: unfolded.has(keyOf(spot)), ontoggle }, summary, body);
}

function row(name, data, spot, label, type, why) {
  return html(
    "div",
    { class: "row" },
    html("span", { class: "name clipped", title: name }, name),
    data?.$large ? folder(data.$large, spot, label) : span("value", value(data, [], 2)),
    why,
    !["grid", "column"].includes(data?.$large?.kind) && editButton(queryOf(spot), label),
    type && html("span", { class: "declared clipped", title: type }, type),
  );
}

export async function settings(about, from) {
  const { id, settings: values } = about.record;
  const page = await get("why", { id, from });
  function setting({ setting: name, entry }) {
    if (!Object.hasOwn(values, name)) return null; // another client has moved meanwhile
    const type = Object.hasOwn(about.types, name) && about.types[name];
    const data = Object.hasOwn(about.members, name) ? { $opaque: about.members[name] } : values[name];
    return row(name, data, { id, name, path: [] }, name, type, cause(entry, about.own.includes(name)));
  }
  return [page.settings.map(setting), page.next && more("More settings", () => settings(about, page.next))];
}
