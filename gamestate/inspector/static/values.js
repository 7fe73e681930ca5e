// How settings, events, commands and changes are shown.

import { lastStep, lastWord, link, shortened } from "./addresses.js";
import { player } from "./api.js";
import { counted, gradually, html, more, span } from "./dom.js";

/** A setting, or an outline of a view. `addresses` says which bare texts are addresses. */
export function value(data, addresses = [], depth = 0) {
  if (typeof data === "string") return addresses.includes(data) ? link(data) : text(data);
  if (data === null || typeof data !== "object" || JSON.isRawJSON?.(data)) {
    return span(typeof data === "boolean" ? `flag ${data}` : "number", JSON.stringify(data));
  }
  if (typeof data.$symbol === "string") return link(data.$symbol);
  if ("$opaque" in data) return span("opaque", data.$opaque);
  if (data.$large) return span("opaque", sizeOf(data.$large));
  if (data.$bytes !== undefined) return span("opaque", `bytes ${data.$bytes}`);
  if (data.$map)
    return value(Object.fromEntries(data.$map.map(([key, item]) => [plain(key), item])), addresses, depth);
  const brackets = data.$tuple ? "()" : data.$set ? "{}" : "[]";
  data = data.$tuple ?? data.$set ?? data;
  const isList = Array.isArray(data);
  const left = (isList ? data.at(-1) : data)?.$more;
  const entries = Object.entries(data).filter(([key, item]) => !/^\$(type|more)$/.test(key) && !isGap(item));
  const name = (key) => !isList && [span("name", key.replace(/^\$\$/, "$")), " "];
  const entry = ([key, item]) =>
    html("div", { class: "entry" }, name(key), value(item, addresses, depth + 1));
  const body = () => [gradually(entries, entry), left && span("faint", `and ${left} more`)];
  const [opening, closing] = isList ? brackets : data.$type ? "()" : "{}";
  const type = data.$type && span("type", data.$type);
  if (entries.length <= 4 && !left && entries.every(([, item]) => isLeaf(item))) {
    const inline = entries.map(([key, item], index) => [
      index ? ", " : "",
      name(key),
      value(item, addresses),
    ]);
    return span("inline", type, opening, inline, closing);
  }
  const summary = html(
    "summary",
    {},
    type,
    span("faint", type ? "" : opening + (entries.length + (left ?? 0)) + closing),
  );
  const folder = html("details", { open: depth < 2 }, summary, depth < 2 && body());
  if (depth >= 2)
    folder.addEventListener("toggle", () => folder.append(html("div", {}, body())), { once: true });
  return folder;
}

export function sizeOf({ kind, count, shape, of }) {
  if (shape) return `${shape.join("×")} ${of}s`;
  return (
    { text: counted(count, "character"), bytes: counted(count, "byte") }[kind] ??
    `${kind} of ${counted(count, "item")}`
  );
}

/** A value as bare text, for a key or a button. */
export function plain(data) {
  if (typeof data === "string") return data;
  if (data?.$large) return sizeOf(data.$large);
  if (data?.$tuple) return `(${data.$tuple.map(plain).join(", ")})`;
  return typeof data?.$symbol === "string" ? shortened(data.$symbol) : JSON.stringify(data);
}

const isGap = (data) => data?.$more !== undefined && Object.keys(data).length === 1;
const isLeaf = (data) =>
  data === null ||
  typeof data !== "object" ||
  JSON.isRawJSON?.(data) ||
  "$symbol" in data ||
  "$large" in data ||
  "$opaque" in data;

function text(string) {
  const whole = () => span("text", JSON.stringify(string));
  if (string.length <= 500) return whole();
  return span(
    "text",
    JSON.stringify(string.slice(0, 500)),
    more("the rest", () => JSON.stringify(string.slice(500))),
  );
}

/** An event, a command, or where something is, as it is written in a rule. */
export function message({ type, ...fields }, addresses) {
  const shown = Object.entries(fields).filter(([name, field]) => field !== null || name === "value");
  const isMessage = (name, field) =>
    typeof field?.type === "string" && name !== "value" && name !== "settings";
  const parts = shown.map(([name, field], index) => [
    index ? ", " : "",
    isMessage(name, field) ? message(field, addresses) : value(field, addresses, 2),
  ]);
  return span("message", span("type", type), "(", parts, ")");
}

/** An event in a few plain words, for a button. A thing whose address does not say what it is gets its template. */
export function caption({ event: { type, ...fields }, addresses, templates }) {
  function word(field) {
    const address = field.$symbol ?? field;
    if (!addresses.includes(address)) return [" ", plain(field).slice(0, 200)];
    const kind = Object.hasOwn(templates, address) && lastWord(templates[address]);
    const isTold = !kind || lastStep(address).includes(kind);
    return [" ", shortened(address), !isTold && [" ", span("kind", kind)]];
  }
  const shown = type === "Leave" ? [fields.dir] : Object.values(fields).filter((field) => field !== null);
  return [span("type", type), shown.map(word)];
}

export function change({ address, part, name, ...sides }, addresses) {
  const row = (...rest) => html("div", { class: "change" }, link(address), " ", rest);
  if (part === "record")
    return row("new" in sides ? span("made", `made, ${sides.new.template}`) : span("gone", "removed"));
  const label = { setting: name, world: name, waiting: part }[part] ?? `${part} ${name}`.trim();
  function side(key) {
    if (!(key in sides)) return span("faint", "none");
    if (part === "where" && sides[key].at) return link(sides[key].at);
    return part === "where" || part === "way" ? message(sides[key], addresses) : value(sides[key], [], 2);
  }
  if (sides.items) return row(span("name", label), " ", changedItems(sides));
  return row(span("name", label), " ", side("old"), span("faint", " → "), side("new"));
}

/** The items of a collection that differ. Many are folded away. */
function changedItems({ items, more: hasMore }) {
  const side = (item, key) => (key in item ? value(item[key], [], 2) : span("faint", "none"));
  const one = (item) => [
    "key" in item && span("faint", `[${item.key?.$tuple?.map(plain).join(", ") ?? plain(item.key)}] `),
    side(item, "old"),
    span("faint", " → "),
    side(item, "new"),
  ];
  if (items.length === 1) return one(items[0]);
  return html(
    "details",
    { open: items.length <= 3 },
    html("summary", { class: "faint" }, hasMore && "over ", counted(items.length, "item")),
    items.map((item) => html("div", { class: "entry" }, html("span", {}, one(item)))),
  );
}

/** What a step did, or would do. `load(from)` gives the same report from a later item on. */
export function effects(report, load) {
  function list(name, draw, page) {
    const rest = page.counts[name] - page.next;
    const further =
      page.next != null &&
      rest > 0 &&
      more(`${rest} more`, async () => list(name, draw, await load(page.next)));
    return [page[name].map((item) => draw(item, page.addresses)), further];
  }
  const command = (item, addresses) => html("div", { class: "command" }, message(item, addresses));
  const section = (title, name, draw) => [
    html("h3", {}, title),
    report.counts[name]
      ? html("div", { class: "code" }, list(name, draw, report))
      : html("p", { class: "faint" }, "None"),
  ];
  const words = report.said.length > 0 && [
    html("h3", {}, "Words"),
    report.said.map((line) => html("p", {}, line)),
  ];
  return [section("Changes", "changes", change), player() ? words : section("Commands", "commands", command)];
}

export const duration = (time) => {
  const ms = Number(time.rawJSON ?? time);
  return ms < 1 ? `${Math.round(ms * 1000)} µs` : `${ms.toFixed(1)} ms`;
};
