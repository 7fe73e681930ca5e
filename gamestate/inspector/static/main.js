// Starts the page. Each panel registers itself with the session when it is imported.

import "./header.js";
import "./notices.js";
import "./tree.js";
import "./record.js";
import "./map.js";
import "./events.js";
import "./timeline.js";
import "./keys.js";
import { refresh, report } from "./session.js";

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  report(event.reason);
});
addEventListener("hashchange", () => refresh());
setInterval(() => document.hidden || refresh(), 1000); // for rules that were saved, and other clients' moves
refresh();
