// Saving, and what to do with play that a save cannot hold.

import { byId, counted } from "./dom.js";
import { act, inTurn, say, session, watch } from "./session.js";

watch(() => {
  const { unsaved, saves_to } = session.state;
  byId("unsaved").hidden = !unsaved;
  byId("save").title = `Save to ${saves_to} (Ctrl+S)`;
  byId("save").classList.toggle("primary", unsaved);
});

/** A sentence on the steps that a save of the world alone has left out, if it has. */
export function leftOut({ left_out: { later, elsewhere, lines } }) {
  const parts = [
    later > 0 && counted(later, "later step"),
    elsewhere > 0 && `${counted(elsewhere, "step")} on ${counted(lines, "other line")}`,
  ].filter(Boolean);
  return parts.length > 0 && `A save file holds one world. It leaves out ${parts.join(" and ")}.`;
}

export function save() {
  return inTurn(async () => {
    const saved = await act("save").catch(replaceIfAgreed).catch(saveAsideIfAgreed);
    say([`Saved to ${saved.saves_to}`, leftOut(saved)].filter(Boolean).join(". "));
  });
}

export function saveHistory() {
  return inTurn(async () => {
    const { saves_to } = await act("save-aside", { history: true });
    say(`Saved to ${saves_to}, with every line and step. Save now writes there.`);
  });
}

function replaceIfAgreed(error) {
  if (error.type !== "FileChanged" || !confirm(`${error.message}\n\nReplace it?`)) throw error;
  return act("save", { overwrite: true });
}

function saveAsideIfAgreed(error) {
  const history = session.state.saves_history;
  const offer = history ? "the game and its history to a new database" : "the world now shown to a new file";
  if (error.type === "Unreachable" || !confirm(`${error.message}\n\nSave ${offer} instead?`)) throw error;
  return act("save-aside", { history });
}

byId("save").addEventListener("click", save);
