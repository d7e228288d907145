// Draws one frame as a card table. It knows no rules: the server says what lies where.

import { button, element } from "./dom.js";

const JOKER = 14;

export const spell = (cards) => cards.map((card) => (card === JOKER ? "joker" : card)).join(" ");

export function card(number) {
  return number ? element("span", `card n${number}`, number === JOKER ? "X" : String(number)) : element("span", "card back");
}

function picture(className, label, ...children) {
  return Object.assign(element("span", className, ...children), { role: "img", ariaLabel: label });
}

const set = (cards, kind = "") => picture(`set ${kind}`, spell(cards), ...cards.map(card));

export function groupsOf(cards) {
  return [...new Set(cards)].map((number) => cards.filter((other) => other === number));
}

function area(label, className, ...children) {
  return element("div", `area ${className}`, element("span", "label", label), element("div", "cards", ...children));
}

// Reads a move's notation, such as "play 7 7 X" or "draw 3+13".
export function parseMove(text) {
  const [kind, ...words] = text.split(/[ +]/);
  return { kind, cards: words.filter((word) => word !== "deck").map((word) => (word === "X" ? JOKER : Number(word))) };
}

// Outlines the cards that a move would lay, draw, grab or pick up.
function pointOut(felt, text) {
  const { kind, cards } = parseMove(text);
  const outline = (selector) => felt.querySelector(`${selector}:not(.advised)`)?.classList.add("advised");
  if (kind === "play") cards.forEach((number) => outline(`.to-move .hand .n${number}`));
  if (kind === "draw") outline(cards.length ? `.display .set[aria-label="${spell(cards)}"]` : ".deck .set");
  if (kind === "grab") outline(`.npc .set:has(.n${cards[0]})`);
  if (kind === "take" || kind === "reclaim") outline(".snatched");
}

function hand(seat, open) {
  const shown = open ? seat.hand : seat.known;
  const hidden = seat.held - shown.length;
  const backs = hidden ? picture("set hidden-cards", `${hidden} hidden`, ...Array.from({ length: hidden }, () => card())) : null;
  return [...groupsOf(shown).map((group) => set(group)), backs];
}

function seatPanel(frame, number, { names, viewer, handOf, advice }) {
  const seat = frame.seats[number];
  const robbed = frame.victim === number;
  const stack = seat.stack.map((cards, index) => set(cards, index === seat.stack.length - 1 && !robbed ? "top" : "covered"));
  if (robbed) stack.push(element("span", "snatch", set(frame.snatched, "snatched"), `snatched by ${names[frame.turn]}`));
  const heading = element(
    "div", "who",
    element("strong", "name", names[number]),
    frame.to_move === number && element("span", "tag good", "to move"),
    frame.to_move === number && advice && element("span", "tag advice", `${advice.label}: ${advice.move}`),
    element("span", "score", `score ${seat.score}`),
  );
  const cards = handOf?.(number) ?? hand(seat, viewer === null || viewer === number);
  const classes = `seat ${frame.to_move === number ? "to-move" : ""}`;
  return element("div", classes, heading, area("Stack", "stack", ...stack), area(`Hand ${seat.held}`, "hand", ...cards));
}

function middle(frame, { duel, offer }) {
  // What can be chosen is a button.
  const choosable = (kind, cards, drawn, label) => {
    const choose = offer?.(kind, cards);
    return choose ? button("choice", label, choose, drawn) : drawn;
  };
  const deck = frame.deck_size ? picture("set", `${frame.deck_size} cards`, card()) : null;
  const slots = frame.display.map((slot) => choosable("draw", slot, set(slot, slot[1] ? "pair" : ""), `Draw ${spell(slot)}`));
  const groups = groupsOf(frame.npc).map((group) => choosable("grab", [group[0]], set(group), `Grab ${spell(group)}`));
  return element(
    "div", "middle",
    area(`Deck ${frame.deck_size}`, "deck", deck && choosable("draw", [], deck, "Draw from the deck")),
    area("Display", "display", ...slots),
    duel && area("NPC", "npc", ...groups),
    frame.discards.length > 0 && area("Out of the game", "discards", ...groupsOf(frame.discards).map((group) => set(group, "covered"))),
  );
}

// `viewer` is the seat whose cards are shown, or null for all. That seat, or else the first, sits at the bottom.
// `advice` is a move to point out for the seat to move, with a label.
export function drawTable(felt, frame, options) {
  const seats = frame.seats.length;
  const bottom = options.viewer ?? 0;
  const others = Array.from({ length: seats - 1 }, (_, step) => seatPanel(frame, (bottom + step + 1) % seats, options));
  const far = element("div", seats > 2 ? "others several" : "others", ...others);
  felt.replaceChildren(far, middle(frame, options), seatPanel(frame, bottom, options));
  if (options.advice) pointOut(felt, options.advice.move);
}

export function result(names, scores, places) {
  const order = names.map((_, seat) => seat).sort((a, b) => places[a] - places[b]);
  return order.map((seat) => `${places[seat]}. ${names[seat]}, ${scores[seat]} points`).join(" · ");
}
