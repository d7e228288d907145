// Draws one frame as a card table. It knows no rules: the server says what lies where.

import { button, element } from "./dom.js";
import { _ } from "./words.js";

const JOKER = 14;

export const spell = (cards) => cards.map((card) => (card === JOKER ? _("joker") : card)).join(" ");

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

// Names a move in the page's language. In English that is its notation.
export function spoken(text) {
  const [kind, ...words] = text.split(" ");
  const cards = words.join(" ");
  if (text === "draw deck") return _("draw deck");
  if (kind === "play") return _("play {cards}", { cards });
  if (kind === "draw") return _("draw {cards}", { cards });
  if (kind === "grab") return _("grab {cards}", { cards });
  return { take: _("take"), leave: _("leave"), reclaim: _("reclaim"), discard: _("discard"), pass: _("pass") }[kind];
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
  const backs = hidden ? picture("set hidden-cards", _("{count} hidden", { count: hidden }), ...Array.from({ length: hidden }, () => card())) : null;
  return [...groupsOf(shown).map((group) => set(group)), backs];
}

function seatPanel(frame, number, { names, viewer, handOf, advice }) {
  const seat = frame.seats[number];
  const robbed = frame.victim === number;
  const stack = seat.stack.map((cards, index) => set(cards, index === seat.stack.length - 1 && !robbed ? "top" : "covered"));
  if (robbed) stack.push(element("span", "snatch", set(frame.snatched, "snatched"), _("snatched by {name}", { name: names[frame.turn] })));
  const heading = element(
    "div", "who",
    element("strong", "name", names[number]),
    frame.to_move === number && element("span", "tag good", _("to move")),
    frame.to_move === number && advice && element("span", "tag advice", `${advice.label}: ${spoken(advice.move)}`),
    element("span", "score", _("score {score}", seat)),
  );
  const cards = handOf?.(number) ?? hand(seat, viewer === null || viewer === number);
  const classes = `seat ${frame.to_move === number ? "to-move" : ""}`;
  return element("div", classes, heading, area(_("Stack"), "stack", ...stack), area(_("Hand {held}", seat), "hand", ...cards));
}

function middle(frame, { duel, offer }) {
  // What can be chosen is a button.
  const choosable = (kind, cards, drawn, label) => {
    const choose = offer?.(kind, cards);
    return choose ? button("choice", label, choose, drawn) : drawn;
  };
  const deck = frame.deck_size ? picture("set", frame.deck_size === 1 ? _("1 card") : _("{deck_size} cards", frame), card()) : null;
  const slots = frame.display.map((slot) => choosable("draw", slot, set(slot, slot[1] ? "pair" : ""), _("Draw {cards}", { cards: spell(slot) })));
  const groups = groupsOf(frame.npc).map((group) => choosable("grab", [group[0]], set(group), _("Grab {cards}", { cards: spell(group) })));
  return element(
    "div", "middle",
    area(_("Deck {deck_size}", frame), "deck", deck && choosable("draw", [], deck, _("Draw from the deck"))),
    area(_("Display"), "display", ...slots),
    duel && area("NPC", "npc", ...groups),
    frame.discards.length > 0 && area(_("Out of the game"), "discards", ...groupsOf(frame.discards).map((group) => set(group, "covered"))),
  );
}

// `viewer` is the seat whose cards are shown, or null for all. That seat, or else the first, sits at the bottom.
// `advice` is a move to point out for the seat to move, with a label.
export function drawTable(felt, frame, options) {
  const seats = frame.seats.length;
  const bottom = options.viewer ?? 0;
  const others = Array.from({ length: seats - 1 }, (unused, step) => seatPanel(frame, (bottom + step + 1) % seats, options));
  const far = element("div", seats > 2 ? "others several" : "others", ...others);
  felt.replaceChildren(far, middle(frame, options), seatPanel(frame, bottom, options));
  if (options.advice) pointOut(felt, options.advice.move);
}

// A move may end in a snatch by another seat than the one that made it, so a snatch has a line of its own.
export function narration(frame, lines) {
  if (!lines.length) return [_("The cards are dealt.")];
  if (frame.phase !== "take-or-leave") return [lines.join(" ")];
  return [`${lines.slice(0, -1).join(" ")} `, element("span", "own-line", lines.at(-1))];
}

// `frame` is the last one, whose hands decide between equal scores.
export function result(names, { scores, places }, frame) {
  const order = names.map((name, seat) => seat).sort((a, b) => places[a] - places[b]);
  const line = (values) => (Math.abs(values.score) === 1 ? _("{place}. {name}, {score} point", values) : _("{place}. {name}, {score} points", values));
  const list = order.map((seat) => line({ place: places[seat], name: names[seat], score: scores[seat] }));
  const held = (seat) => frame.seats[seat].held;
  const ties = order.slice(1).map((lower, index) => [order[index], lower]).filter(([a, b]) => scores[a] === scores[b] && held(a) < held(b));
  const why = ties.map(([a, b]) => _("On equal points, the smaller hand wins: {few} to {many}.", { few: held(a), many: held(b) }));
  return [list.join(" · "), ...why].join(" · ");
}
