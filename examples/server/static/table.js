// Draws a view. Elements that stay are kept, so the keyboard's focus stays too.

export const $ = (id) => document.getElementById(id);

const SUITS = { "♠": "spades", "♥": "hearts", "♣": "clubs", "♦": "diamonds" };
const RANKS = { A: "ace", J: "jack", Q: "queen", K: "king" };
const label = ({ rank, suit }) => `${RANKS[rank] ?? rank} of ${SUITS[suit]}`;
const order = ({ rank, suit }) => Object.keys(SUITS).indexOf(suit) * 20 + "A2345678910JQK".indexOf(rank);
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** Phones draw a bare suit sign as an emoji. */
export const plain = (text) => text.replace(/[♠♥♣♦]/g, "$&\ufe0e");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Makes these cards the children of `holder`, and moves none that is there already. */
function place(holder, tag, cards) {
  const wanted = new Set(cards.map(({ id }) => id));
  for (const child of [...holder.children]) if (!wanted.has(child.dataset.id)) child.remove();
  cards.forEach((card, index) => {
    if (holder.children[index]?.dataset.id === card.id) return;
    const made = element(tag, "card");
    Object.assign(made.dataset, card);
    if (tag === "button") made.setAttribute("aria-label", label(card));
    holder.insertBefore(made, holder.children[index] ?? null);
  });
}

function seat({ name, kind, last, cards }, view) {
  const backs = Array.from({ length: Math.min(cards, 9) }, () => element("span", "card back"));
  return element(
    "li",
    name === (view.turn ?? view.winner) ? "active" : "",
    element("strong", "", kind === "bot" ? `${name} (bot)` : name),
    element("div", "backs", ...backs),
    element("span", "", kind === "open" ? "free seat" : view.pile.length ? count(cards, "card") : "ready"),
    element("span", "last", plain(last)),
  );
}

function headline({ you, turn, winner, seats, plays }) {
  if (winner) return winner === you ? "You win!" : `${winner} wins.`;
  if (!turn) return `Waiting for ${count(seats.filter(({ kind }) => kind === "open").length, "more player")}…`;
  if (turn !== you) return `${turn} is playing…`;
  return plays.length ? "Your turn." : "Your turn. Nothing matches.";
}

/** With no card left to draw, the same button passes. */
export const canDraw = ({ stock, pile }) => stock > 0 || pile.length > 1;

/** What a visitor chooses from: the seats that this browser has taken, and a free one if there is any. */
export function drawSeats(taken, { free, over }) {
  const choice = ({ you, token }) => Object.assign(element("button", "primary", `Play as ${you}`), { value: token });
  const state = over ? "This game is over." : free ? "You have been invited to a game of Crazy Eights." : "Every seat is taken.";
  $("invitation").textContent = taken.length ? "Which seat is yours?" : state;
  $("taken").replaceChildren(...taken.map(choice));
  $("join").textContent = taken.length ? "Take another seat" : "Take a seat";
  $("join").className = taken.length ? "" : "primary";
  $("join").hidden = !free;
  $("own").hidden = Boolean(free || taken.length);
}

export function draw(view) {
  const me = view.seats.findIndex(({ name }) => name === view.you);
  const isMine = view.turn === view.you;
  const top = view.pile.at(-1);
  const focused = [...$("hand").children].indexOf(document.activeElement);

  $("table").className = view.winner ? "over" : isMine ? "mine" : "";
  $("waiting").hidden = Boolean(top);
  $("middle").hidden = !top;
  $("others").replaceChildren(...[...view.seats.slice(me + 1), ...view.seats.slice(0, me)].map((s) => seat(s, view)));
  $("stock").textContent = canDraw(view) ? `Draw (${view.stock})` : "Pass";
  $("draw").setAttribute("aria-label", canDraw(view) ? `Draw a card, ${view.stock} in the stock` : "Pass");
  $("draw").setAttribute("aria-disabled", !isMine);
  $("draw").classList.toggle("needed", isMine && !view.plays.length);
  place($("pile"), "span", view.pile);
  $("pile").setAttribute("aria-label", top ? `Top card: ${label(top)}` : "No card yet");
  $("follow").textContent = view.suit ? plain(`${view.suit} ${SUITS[view.suit]}`) : "";
  $("turn").textContent = headline(view);
  $("you").textContent = `You are ${view.you}`;
  document.title = `${isMine ? "Your turn – " : ""}Crazy Eights`;

  place($("hand"), "button", view.hand.toSorted((a, b) => order(a) - order(b)));
  const hand = [...$("hand").children];
  for (const card of hand) card.setAttribute("aria-disabled", !view.plays.some((p) => p.card === card.dataset.id));
  if (focused >= 0 && !hand.includes(document.activeElement)) {
    (hand[focused] ?? hand.at(-1) ?? $("turn")).focus({ preventScroll: true });
  }
}
