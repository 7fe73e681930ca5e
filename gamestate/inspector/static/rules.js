// The rules that run in the chosen place, with their times and their source, and then the others.

import { get, player } from "./api.js";
import { byId, fill, gradually, html, span } from "./dom.js";
import { duration } from "./values.js";

const TOKENS =
  /("""[^]*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(#.*)|\b(and|async|await|case|class|const|def|elif|else|for|function|if|import|in|is|lambda|let|match|not|or|raise|return|throw|try|while|with|yield|None|True|False)\b/;
const opened = new Set();
let shownFor = null;

function highlighted(source) {
  const kinds = [null, "text", "faint", "keyword"];
  return source
    .split(TOKENS)
    .map((piece, index) => piece && (index % 4 ? span(kinds[index % 4], piece) : piece));
}

function listing({ file, line, text }, time) {
  const shares = time && ["view", "rule", "apply"].map((part) => ` · ${part} ${duration(time[part].median)}`);
  const where = () => span("faint clipped", file.split(/[\\/]/).at(-1), line && `:${line}`, shares);
  const code = () => html("pre", { tabindex: 0 }, highlighted(text));
  function enlarge() {
    fill(byId("enlarged").firstElementChild, html("p", { title: file }, where()), code());
    byId("enlarged").showModal();
  }
  return [
    html(
      "p",
      { title: file },
      where(),
      span("spacer"),
      html("button", { class: "more", onclick: enlarge }, "Enlarge"),
    ),
    code(),
  ];
}

function entry(rule, time) {
  const body = html("div");
  const answers = rule.on
    .map(({ when, event, template, at }) => [when, event, template, at && `at ${at}`].filter(Boolean).join(" "))
    .join(", ");
  async function toggled({ target }) {
    opened[target.open ? "add" : "delete"](rule.name);
    if (!target.open) return;
    const { source } = rule.on.length ? await get("source", { rule: rule.name }) : {};
    const absence = rule.on.length ? "Its source cannot be found." : "It is built in.";
    fill(body, source ? listing(source, time) : html("p", { class: "faint" }, absence));
  }
  const title = time && `${time.calls} calls here; the slowest took ${duration(time.total.worst)}`;
  const summary = html(
    "summary",
    { "data-key": rule.name },
    span("rule-name", rule.name),
    html("span", { class: "faint clipped", title: answers }, answers),
    span("spacer"),
    time && html("span", { class: "time", title }, duration(time.total.median)),
  );
  return html(
    "details",
    { class: time ? "rule runs" : "rule", open: opened.has(rule.name), ontoggle: toggled },
    summary,
    body,
  );
}

export async function drawRules(times, foremost) {
  const { rules } = await get("rules");
  const timeOf = ({ name }) => Object.hasOwn(times, name) && times[name];
  const running = Object.keys(times).map(
    (name) => rules.find((rule) => rule.name === name) ?? { name, on: [] },
  );
  running.sort((a, b) => (b.name === foremost) - (a.name === foremost));
  if (shownFor !== running[0]?.name) {
    opened.clear();
    opened.add((shownFor = running[0]?.name));
    byId("rules").scrollTop = 0;
  }
  const others = rules.filter((rule) => !timeOf(rule));
  fill(
    byId("rules"),
    running.map((rule) => entry(rule, timeOf(rule))),
    others.length > 0 && [
      html("h3", {}, player() ? "All rules" : "Not called here"),
      gradually(others, (rule) => entry(rule)),
    ],
  );
}
