// The address holds only the game's name, so it is the invitation. A seat's token stays in the browser's storage.

import { newToken, post, watch } from "./server.js";
import { $, draw, plain } from "./table.js";

const LOST = "The server cannot be reached. Trying again…";
const UNSENT = "The server cannot be reached. Your move will be sent when it is back.";

const game = location.hash.slice(1);
const path = `games/${encodeURIComponent(game)}`;
// A tab keeps its own seat. A new tab goes back to the first seat that this browser took.
const token = sessionStorage.getItem(`seat ${game}`) ?? localStorage.getItem(`seat ${game}`) ?? newToken();
let view = { revision: -1 };
let isBusy = false;

const notify = (text) => ($("notice").textContent = plain(text));
const show = (id) => ["lobby", "invited", "table"].forEach((other) => ($(other).hidden = other !== id));

function keep(name, token) {
  sessionStorage.setItem(`seat ${name}`, token);
  if (!localStorage.getItem(`seat ${name}`)) localStorage.setItem(`seat ${name}`, token);
}

/** One request at a time. Gives nothing if another is under way. */
async function send(path, token, body, delayed = LOST) {
  if (isBusy) return null;
  isBusy = true;
  const reply = await post(path, token, body, () => notify(delayed));
  isBusy = false;
  notify("");
  return reply;
}

async function start(event) {
  event.preventDefault();
  const seats = { people: 1, bots: 0 };
  for (const { value } of $("lobby").querySelectorAll("select")) if (value) seats[value]++;
  const reply = await send("games", token, seats);
  if (!reply?.game) return reply && notify(reply.error);
  keep(reply.game, token);
  location.hash = reply.game;
}

async function join(token) {
  const reply = await send(`${path}/seats`, token, {});
  if (!reply?.you) return reply && notify(reply.error);
  keep(game, token);
  location.reload();
}

async function move(event) {
  const { revision } = view;
  const reply = await send(`${path}/moves`, token, { revision, event }, UNSENT);
  if (reply?.said?.length) $("news").textContent = plain(reply.said.join(" "));
  // A refusal is about the view that it was made on. After a 409, the stream brings the newer one.
  if (reply?.error && reply.status !== 409 && view.revision === revision) notify(reply.error);
}

function play({ id: card, rank }) {
  if (rank !== "8" || view.turn !== view.you) return move({ type: "Play", card });
  $("suits").returnValue = "";
  $("suits").onclose = () => $("suits").returnValue && move({ type: "Play", card, suit: $("suits").returnValue });
  $("suits").showModal();
}

function update(next) {
  if (next.revision > view.revision || $("notice").textContent === LOST) notify("");
  if (next.revision <= view.revision) return;
  // The line of news tells another player's move. Your own draw is told by its reply, which stays while it is your turn.
  const other = next.seats.find(({ name }) => name === view.turn && name !== next.you);
  if (other || next.turn !== next.you) $("news").textContent = other?.last ? plain(`${other.name} ${other.last}.`) : "";
  show("table");
  draw((view = next));
}

addEventListener("hashchange", () => location.reload());
// The second click of a double click would land on whatever the first one left there.
addEventListener("click", (e) => e.detail > 1 && (e.stopPropagation(), e.preventDefault()), { capture: true });
$("lobby").onsubmit = start;
$("join").onclick = () => join(token);
$("another").onclick = () => join(newToken());
$("draw").onclick = () => move({ type: "Draw" });
$("hand").onclick = ({ target }) => target.dataset.id && play(target.dataset);
$("link").value = location.href;
$("share").onclick = async () => {
  $("link").select();
  await navigator.clipboard?.writeText(location.href); // there is none without TLS
  $("news").textContent = navigator.clipboard ? "Copied." : "The link is selected: copy it.";
};

if (game) {
  const refusal = await watch(`${path}/views`, token, update, () => isBusy || notify(LOST));
  show(refusal.status === 403 ? "invited" : "lobby");
  notify(refusal.status === 403 ? "" : "There is no such game.");
} else show("lobby");
