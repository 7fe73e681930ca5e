// The form that edits a setting. It lies outside the record's rows, so that no redraw loses what is being typed.

import { lastStep } from "./addresses.js";
import { get, player } from "./api.js";
import { byId, fill, html, kept } from "./dom.js";
import { act, inTurn, session, watch } from "./session.js";

const form = byId("editor");
const fault = form.querySelector(".reason");
let edited = null; // { query, label, choices, version }

const isEditable = () => !player() && !session.state.read_only;
const version = () => `${session.state.session} ${session.state.revision}`;
const keyOf = (query) => `edit ${JSON.stringify(query)}`;

function open({ text, ...what }) {
  const { query, label, choices } = (edited = what);
  const named = { name: "text", "aria-label": `New value of ${label}` };
  const option = ([name, value]) => html("option", { value }, name);
  const field = choices
    ? html("select", named, choices.map(option))
    : html("textarea", { ...named, rows: 1, spellcheck: "false" });
  field.value = text;
  fill(form.querySelector("label"), `${label} of ${lastStep(query.id)}`, field);
  [form.hidden, fault.hidden] = [false, true];
  field.focus();
  if (text.length < 100) field.select?.();
  else field.scrollTop = field.scrollHeight; // a long value is more often added to than replaced
  form.scrollIntoView({ block: "nearest" });
}

function close() {
  const pencil = document.querySelector(`[data-key="${CSS.escape(keyOf(edited.query))}"]`);
  if (form.contains(document.activeElement)) pencil?.focus();
  [edited, form.hidden] = [null, true];
  fill(form.querySelector("label"));
}

export function editButton(query, label) {
  const onclick = async () => open({ query, label, version: version(), ...(await get("form", query)) });
  const attributes = { class: "edit", "aria-label": `Edit ${label}`, title: "Edit", "data-key": keyOf(query) };
  return isEditable() && html("button", { ...attributes, onclick }, "✎");
}

async function submit() {
  const sent = edited;
  if (!sent) return; // Enter was pressed twice
  try {
    await act("edit", { ...sent.query, text: form.elements.text.value });
    if (edited === sent) close();
  } catch (error) {
    Object.assign(fault, { textContent: error.message, hidden: false });
    form.scrollIntoView({ block: "nearest" });
  }
}

watch(() => {
  if (kept.editor) open(JSON.parse(kept.editor));
  delete kept.editor;
  // An item is named by its position, which a move may have given to another.
  if (edited && (!isEditable() || (edited.query.path && edited.version !== version()))) close();
});
addEventListener("pagehide", () => {
  if (edited) kept.editor = JSON.stringify({ ...edited, text: form.elements.text.value });
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(submit);
});
form.addEventListener("reset", close);
form.addEventListener("keydown", (event) => {
  if (event.key === "Escape") close();
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.target.name !== "text") return;
  event.preventDefault();
  form.requestSubmit();
});
