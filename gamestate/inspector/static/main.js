// Starts the page. Each panel registers itself with the session when it is imported.

import "./header.js";
import "./notices.js";
import "./tree.js";
import "./record.js";
import "./map.js";
import "./events.js";
import "./timeline.js";
import "./keys.js";
import { kept } from "./dom.js";
import { refresh, report } from "./session.js";

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  report(event.reason);
});
addEventListener("hashchange", () => refresh());
// The second half of a double click would play again, or land on whatever the first has put under the pointer.
const REPEATABLE = "#undo, #redo, #zoom-in, #zoom-out, .pager *, summary, .twisty";
function ignoreDoubleClick(event) {
  if (event.detail !== 2 || event.target.closest(REPEATABLE)) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", ignoreDoubleClick, { capture: true });
for (const box of document.querySelectorAll("#search, #custom-event")) {
  box.value = kept[box.id] ?? box.value; // what was typed before the page was reloaded
  addEventListener("pagehide", () => (kept[box.id] = box.value));
}
addEventListener("visibilitychange", () => refresh());
setInterval(() => document.hidden || refresh(), 1000); // for rules that were saved, and other clients' moves
refresh();
