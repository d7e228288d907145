// A visitor's game. Only what the server lists as legal is offered.

import { button, element, embedded, pause } from "./dom.js";
import { chanceInWords } from "./review.js";
import { card, drawTable, groupsOf, narration, parseMove, result, spell, spoken } from "./table.js";
import { _ } from "./words.js";

const JOKER = 14;
const ATTEMPTS = 3;
const UNREACHABLE = _("the arena cannot be reached: try again");
const ANSWER_MS = 20_000;
const STEP_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 800;
const PROMPTS = {
  play: _("Your turn. Choose the cards of a set, and lay them."),
  grab: _("Your set beats a group of the NPC. Choose the one to grab."),
  draw: _("Draw from the display or the deck."),
  "take-or-leave": _("You have snatched a set. Take it into your hand, or leave it to its owner?"),
  "reclaim-or-discard": _("Your set was snatched and left. Take it back, or discard it and draw as many cards?"),
};
const WORDS = { take: _("Take it"), leave: _("Leave it"), reclaim: _("Take it back"), discard: _("Discard it"), pass: _("Draw nothing") };

const root = document.querySelector(".viewer");
const [felt, log, prompt, buttons] = [".felt", ".log", ".prompt p", ".prompt .buttons"].map((s) => root.querySelector(s));
let game = embedded("game");
let chosen = new Set();
let hint = null;
const duel = game.frames[0].npc.length > 0;

const now = () => game.frames.at(-1);
const myHand = () => now().seats[game.seat].hand;
const legal = (kind, cards) => game.legal.find((move) => move.kind === kind && String(move.cards) === String(cards));

function draw(frame, interaction = {}) {
  drawTable(felt, frame, { names: game.names, viewer: game.seat, duel, ...interaction });
}

function tell(frame) {
  log.append(element("li", "", ...narration(frame, frame.lines)));
  log.scrollTop = log.scrollHeight;
}

// A first click takes a number's whole group. Another number replaces it, so the choice is always a set.
function toggle(index) {
  const hand = myHand();
  const same = [...hand.keys()].filter((other) => hand[other] === hand[index]);
  if (hand[index] !== JOKER && !same.some((other) => chosen.has(other))) {
    chosen = new Set([...[...chosen].filter((other) => hand[other] === JOKER), ...same]);
  } else if (!chosen.delete(index)) {
    chosen.add(index);
  }
  offer();
  felt.querySelectorAll(".hand button")[index].focus();
}

function handButtons() {
  let count = 0;
  const one = (number, index) => {
    const made = button("choice", spell([number]), () => toggle(index), card(number));
    return Object.assign(made, { ariaPressed: String(chosen.has(index)) });
  };
  return groupsOf(myHand()).map((group) => element("span", "picks", ...group.map((number) => one(number, count++))));
}

function offer() {
  const laying = game.legal[0]?.kind === "play";
  draw(now(), {
    handOf: (seat) => (laying && seat === game.seat ? handButtons() : null),
    offer: (kind, cards) => legal(kind, cards) && (() => send(legal(kind, cards))),
    advice: hint && { label: _("hint"), move: hint.best },
  });
  if (game.outcome) {
    const { places } = game.outcome;
    const shared = places.filter((place) => place === 1).length > 1;
    const verdict = places[game.seat] > 1 ? _("The game is over.") : shared ? _("You share first place.") : _("You win!");
    prompt.textContent = `${verdict} ${result(game.names, game.outcome, now())}`;
    buttons.replaceChildren(button("second", _("Play again"), () => document.querySelector("#new-game form").requestSubmit()));
    if (root.dataset.reviewUrl) buttons.prepend(Object.assign(element("a", "button", _("Review the game")), { href: root.dataset.reviewUrl }));
    return;
  }
  prompt.textContent = hint
    ? _("The champion would choose “{move}”, and gives you a {chance}.", { move: spoken(hint.best), chance: chanceInWords(hint.chance, game.names.length) })
    : PROMPTS[now().phase];
  buttons.replaceChildren(...game.legal.filter(({ kind }) => WORDS[kind]).map((move) => button("", WORDS[move.kind], () => send(move))));
  if (laying) {
    const move = legal("play", myHand().filter((number, index) => chosen.has(index)));
    buttons.append(Object.assign(button("", move ? _("Lay {cards}", { cards: spell(move.cards) }) : _("Lay"), () => send(move)), { disabled: !move }));
  }
  if (root.dataset.hintUrl && !hint) buttons.append(button("second", _("Hint"), askForHint));
}

async function askForHint() {
  const [asked, address] = [game, new URL(root.dataset.hintUrl, location.href)];
  address.searchParams.set("game", game.id);
  address.searchParams.set("number", game.moves);
  const answer = await fetch(address).then((response) => response.json()).catch(() => ({ error: UNREACHABLE }));
  // A move may have been sent meanwhile.
  if (game !== asked || !buttons.children.length) return;
  if (answer.error) {
    prompt.textContent = _("There is no hint, because {error}.", answer);
    return;
  }
  hint = answer;
  const { kind, cards } = parseMove(hint.best);
  if (kind === "play") chosen = new Set(cards.map((number, index) => myHand().indexOf(number) + index - cards.indexOf(number)));
  offer();
  const worded = [...buttons.children].find(({ textContent }) => textContent === WORDS[kind]);
  (worded ?? (kind === "play" ? buttons.firstChild : felt.querySelector("button:has(.advised)")))?.focus({ preventScroll: true });
}

// The server makes a move only once, so it is safe to send one again whose answer was lost.
async function post(body) {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    try {
      return await (await fetch(root.dataset.movesUrl, { method: "POST", body, signal: AbortSignal.timeout(ANSWER_MS) })).json();
    } catch {
      await pause(500 * attempt);
    }
  }
  return { error: UNREACHABLE };
}

async function send(move) {
  draw(now());
  buttons.replaceChildren();
  prompt.textContent = "…";
  const token = document.querySelector("[name=csrf_token]").value;
  const body = new URLSearchParams({ csrf_token: token, game: game.id, number: game.moves, move: move.text });
  const answer = await post(body);
  if (answer.stale) {
    prompt.textContent = _("That move was not made, because the game has moved on or was replaced.");
    buttons.append(button("", _("Show the present game"), () => location.assign(location.pathname)));
    return;
  }
  if (!answer.error) {
    [game, chosen, hint] = [answer, new Set(), null];
    for (const frame of game.frames) {
      draw(frame);
      tell(frame);
      prompt.textContent = frame.lines.join(" ");
      if (frame !== now()) await pause(STEP_MS);
    }
  }
  offer();
  if (answer.error) prompt.textContent = _("That did not work, because {error}.", answer);
  root.querySelector(".buttons a, button:enabled")?.focus({ preventScroll: true });
  prompt.parentElement.scrollIntoView({ block: "nearest" });
}

// The second click of a double click would land on the button for the next move.
root.addEventListener("click", (event) => event.detail > 1 && event.target.closest(".middle, .prompt") && event.stopPropagation(), true);

game.frames.forEach(tell);
offer();
