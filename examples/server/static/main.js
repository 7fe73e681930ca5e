// The address holds only the game's name, so it is the invitation. A seat's token stays in the browser's storage.

import * as seats from "./seats.js";
import { request, watch } from "./server.js";
import { $, canDraw, draw, drawSeats, plain } from "./table.js";

const LOST = "The server cannot be reached. Trying again…";
const UNSENT = "The server cannot be reached. Your move will be sent when it is back.";

const game = location.hash.slice(1);
const path = `games/${encodeURIComponent(game)}`;
let moves = []; // those tapped and not yet seen in a view, of which the first is being sent
let view = { revision: -1 };
let onView = () => {};
let wasDraw = false; // whether the last click drew a card

const notify = (text) => ($("notice").textContent = plain(text));
const show = (id) => ["lobby", "seats", "table"].forEach((other) => ($(other).hidden = other !== id));

async function send(path, token, body, delayed = LOST) {
  const reply = await request(path, token, body, () => notify(delayed));
  notify("");
  return reply;
}

/** A handler that takes no second tap while it waits for the server. */
const once = (button, action) => async (event) => {
  event.preventDefault();
  button.disabled = true;
  await action();
  button.disabled = false;
};

async function start() {
  const wanted = { people: 1, bots: 0 };
  for (const { value } of $("lobby").querySelectorAll("select")) if (value) wanted[value]++;
  const token = seats.newToken();
  const reply = await send("games", token, wanted);
  if (reply.error) return notify(reply.error);
  seats.remember(reply.game, token);
  seats.choose(reply.game, token);
  location.hash = reply.game;
}

/** Shows no cards until it is clear whose they are. */
async function offerSeats() {
  const ask = async (token) => ({ token, ...(await send(`${path}/seats`, token)) });
  const [table, ...known] = await Promise.all([seats.newToken(), ...seats.remembered(game)].map(ask));
  if (table.error) return refuse(table);
  const taken = known.filter(({ you }) => you).sort((a, b) => a.you.localeCompare(b.you));
  if (taken.length === 1 && !table.free) return sit(taken[0].token);
  drawSeats(taken, table);
  show("seats");
}

async function join() {
  const token = seats.newToken();
  seats.remember(game, token); // first, since the tab may close before the answer comes
  const reply = await send(`${path}/seats`, token, {});
  if (reply.you) return sit(token);
  seats.forget(game, token);
  await offerSeats();
  notify(reply.error);
}

function sit(token) {
  show(null);
  seats.choose(game, token);
  watch(`${path}/views`, token, update, () => $("notice").textContent === UNSENT || notify(LOST)).then(refuse);
}

function refuse({ status, error }) {
  seats.leave(game);
  show("lobby");
  notify(status === 404 ? "There is no such game." : error);
}

function changeSeat() {
  seats.leave(game);
  location.reload();
}

/** Taps wait for the moves before them, and are dropped if one of those is refused or ends the turn. */
async function move(event) {
  if ($("notice").textContent === UNSENT || moves.push(event) > 1) return;
  while (moves.length && (await make(moves[0]))) {
    moves = moves.slice(1).filter(({ type }) => type !== "Draw" || canDraw(view)); // or it would pass
  }
  moves = [];
}

/** Gives whether the move was made and the same turn goes on. */
async function make(event) {
  const { revision } = view;
  const reply = await send(`${path}/moves`, seats.chosen(game), { revision, event }, UNSENT);
  // A refusal is about the view that it was made on. After a 409, the stream brings the newer one.
  if (reply.error && reply.status !== 409 && view.revision === revision) notify(reply.error);
  if (reply.error) return false;
  if (reply.said.length) $("news").textContent = plain(reply.said.join(" "));
  while (view.revision === revision) await new Promise((resolve) => (onView = resolve));
  return view.revision === revision + 1 && view.turn === view.you;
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
  const other = next.seats.find(({ name }) => name === next.mover && name !== next.you);
  const isOwnDraw = !other && next.turn === next.you && next.revision === view.revision + 1;
  if (!isOwnDraw) $("news").textContent = other?.last ? plain(`${other.name} ${other.last}.`) : "";
  show("table");
  draw((view = next));
  $("change").hidden = seats.remembered(game).length < 2;
  onView();
}

/** The second click of a double click would land on whatever the first one left there. Only a draw may be repeated. */
function stopRepeat(event) {
  const isDraw = $("draw").contains(event.target) && canDraw(view);
  if (event.detail < 2) wasDraw = isDraw;
  if (event.detail < 2 || (isDraw && wasDraw)) return;
  event.stopPropagation();
  event.preventDefault();
}

addEventListener("hashchange", () => location.reload());
addEventListener("click", stopRepeat, { capture: true });
$("lobby").onsubmit = once($("lobby").querySelector("button"), start);
$("join").onclick = once($("join"), join);
$("taken").onclick = ({ target }) => target.value && sit(target.value);
$("change").onclick = changeSeat;
$("draw").onclick = () => move({ type: "Draw" });
$("hand").onclick = ({ target }) => target.dataset.id && play(target.dataset);
$("link").value = location.href;
$("share").onclick = async () => {
  $("link").select();
  await navigator.clipboard?.writeText(location.href); // there is none without TLS
  $("news").textContent = navigator.clipboard ? "Copied." : "The link is selected: copy it.";
};

try {
  if (seats.chosen(game)) sit(seats.chosen(game));
  else if (game) offerSeats();
  else show("lobby");
} catch {
  notify("This page keeps your seat in the browser's storage, which is blocked. Allow cookies for it, and reload.");
}
