// The address tree, and its search.

import { hrefOf, lastStep, lastWord, stepsOf } from "./addresses.js";
import { get, latestOnly } from "./api.js";
import { byId, fill, hint, html, reveal, span } from "./dom.js";
import { choose, drawing, session, watch } from "./session.js";
import { terrainOf } from "./terrain.js";

const tree = byId("tree");
const search = byId("search");
const opened = new Map([["", ""]]); // each open node, and the child that its page starts from
let opening = []; // the nodes that were opened only to show the chosen address
let revealed = null;
let pages = [""]; // where each page of the search starts, up to the one that is shown

function item({ id, kind, template, leaf = true }, level, label) {
  const isOpen = opened.has(id);
  function twist(event) {
    event.preventDefault();
    toggle(id);
  }
  const attributes = {
    role: "treeitem",
    href: hrefOf(id),
    title: id,
    tabindex: -1,
    "data-key": id,
    vars: { level },
    "aria-level": level + 1,
    "aria-selected": String(id === session.chosen),
    "aria-expanded": !leaf && String(isOpen),
  };
  return html(
    "a",
    attributes,
    html("span", { class: "twisty", onclick: leaf ? null : twist }),
    html("span", { class: `dot ${kind}`, vars: { hue: terrainOf(template ?? "").hue } }),
    span("clipped", label),
    id === session.walker?.at && span("here", session.actor ? "here" : "friend"),
    template && !lastStep(id).startsWith(template) && span("faint clipped template", lastWord(template)),
  );
}

function pager(label, level, key, turn) {
  async function onclick() {
    await turn();
    await draw();
    reveal(tree, tree.querySelector(`[data-key="${CSS.escape(key.replace(/^next/, "previous"))}"]`));
  }
  return html(
    "button",
    { role: "treeitem", class: "more", tabindex: -1, "data-key": key, vars: { level }, onclick },
    label,
  );
}

async function branch(under, level) {
  const page = await get("tree", { under, from: opened.get(under) });
  const rows = page.nodes.map(async (node) => [
    item(node, level, under ? lastStep(node.id) : node.id),
    !node.leaf && opened.has(node.id) && (await branch(node.id, level + 1)),
  ]);
  const back = async () => opened.set(under, (await get("tree", { under, before: page.from })).from);
  return [
    page.from && pager("First page", level, `first ${under}`, () => opened.set(under, "")),
    page.from && pager("Previous page", level, `previous ${under}`, back),
    await Promise.all(rows),
    page.next && pager("Next page", level, `next ${under}`, () => opened.set(under, page.next)),
  ].filter(Boolean);
}

/** A match has its owners on a second line, since many records share a name. */
function match(node) {
  const row = item(node, 0, lastStep(node.id));
  row.append(span("owners", stepsOf(node.id).slice(0, -1).join(" › ")));
  return row;
}

async function results(query) {
  const found = [];
  let next = pages.at(-1);
  do {
    const page = await get("search", { q: query, from: next });
    found.push(...page.found);
    next = page.next;
    const from = next;
    const unfinished = next && found.length < 100;
    fill(
      tree,
      pages.length > 1 && pager("Previous page", 0, "previous", () => pages.pop()),
      found.map(match),
      unfinished ? hint("Searching…") : next && pager("Next page", 0, "next", () => pages.push(from)),
      !next && !found.length && hint("Nothing matches."),
    );
  } while (next && found.length < 100 && query === search.value.trim());
}

const draw = latestOnly(async () => {
  const query = search.value.trim();
  await (query ? results(query) : branch("", 0).then((rows) => fill(tree, rows)));
  const current =
    tree.querySelector(":focus") ?? tree.querySelector("[aria-selected=true]") ?? tree.firstElementChild;
  current?.setAttribute("tabindex", 0);
});

function toggle(id) {
  if (!opened.delete(id)) opened.set(id, "");
  opening = opening.filter((other) => other !== id);
  draw();
}

async function follow() {
  const lineage = session.about.lineage ?? [];
  const isNew = session.chosen !== revealed;
  if (isNew) {
    const listed = (id) => tree.querySelector(`[data-key="${CSS.escape(id)}"]`) && !search.value;
    opening.filter((id) => !lineage.includes(id)).forEach((id) => opened.delete(id));
    opening = lineage.filter((id) => opening.includes(id) || !opened.has(id));
    ["", ...lineage].slice(0, -1).forEach((owner, level) => {
      if (!listed(lineage[level])) opened.set(owner, lineage[level]);
    });
    if (lineage.length && !opened.has(session.chosen)) opened.set(session.chosen, "");
    revealed = session.chosen;
  }
  await draw();
  if (isNew) reveal(tree, tree.querySelector("[aria-selected=true]"));
}

watch(drawing("tree-panel", follow));

search.addEventListener("input", () => {
  pages = [""];
  tree.scrollTop = 0;
  draw();
});

search.addEventListener("keydown", async (event) => {
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  await draw();
  const first = tree.querySelector("a");
  first?.focus();
  if (first && event.key === "Enter") choose(first.dataset.key);
});

tree.addEventListener("keydown", (event) => {
  const items = [...tree.querySelectorAll("[role=treeitem]")];
  const row = event.target;
  const at = items.indexOf(row);
  const parent = items
    .slice(0, at)
    .findLast((other) => Number(other.ariaLevel ?? Infinity) < Number(row.ariaLevel));
  const moves = {
    ArrowDown: () => items[at + 1]?.focus(),
    ArrowUp: () => (items[at - 1] ?? search).focus(),
    ArrowRight: () => (row.ariaExpanded === "false" ? toggle(row.dataset.key) : items[at + 1]?.focus()),
    ArrowLeft: () => (row.ariaExpanded === "true" ? toggle(row.dataset.key) : parent?.focus()),
    Home: () => items[0].focus(),
    End: () => items.at(-1).focus(),
  };
  if (moves[event.key] && !event.altKey) {
    event.preventDefault();
    moves[event.key]();
  }
});
