// The chosen record: where it is, its settings, its ways and its contents.

import { lastStep, lastWord, link } from "./addresses.js";
import { get } from "./api.js";
import { byId, fill, gradually, hint, html, more, span } from "./dom.js";
import { drawing, session, watch } from "./session.js";
import { settings } from "./settings.js";

const row = (name, ...rest) =>
  html("div", { class: "row" }, html("span", { class: "name clipped", title: name }, name), rest);
const section = (title, count, rows) =>
  count > 0 && [html("h3", {}, title, span("count", count.toLocaleString("en"))), rows];

function where(record) {
  if (record.set_aside) return span("faint", "set aside");
  const holder = record.at ?? record.carried_by;
  return holder && [span("faint", record.at ? "in" : "carried by"), link(holder)];
}

function way({ dir, state }, ways) {
  const { to = ways[dir], door, shut } = ways[dir];
  const gate = door ?? shut;
  return row(
    dir,
    span("value", link(to), gate && [span("faint", " via "), link(gate)]),
    state !== "open" && span(`tag ${state}`, state === "door" ? "open" : state),
  );
}

function contents(id, page) {
  const thing = (node) =>
    html(
      "div",
      { class: "row" },
      span("value", link(node.id)),
      !lastStep(node.id).startsWith(node.template) && span("faint", lastWord(node.template)),
    );
  const rest = async () => contents(id, await get("contents", { id, from: page.next }));
  return [
    page.contents.map(thing),
    page.next && more(`${(page.count - page.next).toLocaleString("en")} more`, rest),
  ];
}

async function draw() {
  const { about, chosen } = session;
  if (about.missing)
    return fill(byId("record"), html("h2", { class: "title" }, lastStep(chosen)), hint(about.missing));
  const { record, lineage, ways } = about;
  const [settingRows, held] = await Promise.all([settings(about, 0), get("contents", { id: chosen })]);
  const isEmpty = !Object.keys(record.settings).length && !ways.length && !held.count;
  fill(
    byId("record"),
    html(
      "nav",
      { "aria-label": "Owners" },
      lineage.slice(0, -1).map((owner) => [link(owner, lastStep(owner)), span("faint", " › ")]),
    ),
    html("h2", { class: "title", title: chosen }, lastStep(chosen)),
    html("p", { class: "facts" }, span("tag", record.template), where(record)),
    section("Settings", Object.keys(record.settings).length, settingRows),
    section("Contents", held.count, contents(chosen, held)),
    section(
      "Ways",
      ways.length,
      gradually(ways, (entry) => way(entry, record.ways)),
    ),
    isEmpty && hint("It has no settings, and holds nothing."),
  );
}

watch(drawing("record-panel", draw));
