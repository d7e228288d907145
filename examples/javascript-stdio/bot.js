// A bot that speaks JSON lines on stdin and stdout, and so needs nothing but Node.
// Use console.error for your own output: the end of it is shown with a fault.

const JOKER = 14;

// Your bot is this function. It returns one of decision.legal, such as "play 7 7 X".
// Cards are numbers from 1 to 13, or JOKER. The arena's bot.proto describes every field.
function choose(decision) {
  const { phase, legal, hand, snatched } = decision;
  switch (phase) {
    case "play": // Go out if we can. Otherwise lay many cards, but keep the jokers.
      return best(legal, (cards) => (cards.length === hand.length ? 100 : cards.length - 3 * count(cards, JOKER)));
    case "take-or-leave": // We have snatched a set. Cards that join a group cost no extra turn to lay.
      return hand.includes(snatched[0]) ? "take" : "leave";
    case "reclaim-or-discard": // Ours was snatched and left. If we discard it, we must draw as many cards.
      return "reclaim";
    default: // Grab or draw whatever adds most to the groups in hand.
      return best(legal, (cards) => cards.reduce((sum, card) => sum + count(hand, card), 0));
  }
}

const count = (cards, wanted) => cards.filter((card) => card === wanted).length;
const cardsOf = (move) => (move.match(/\d+|X/g) ?? []).map((word) => (word === "X" ? JOKER : Number(word)));
const best = (moves, merit) => moves.reduce((a, b) => (merit(cardsOf(b)) > merit(cardsOf(a)) ? b : a));

// The rest is the protocol: say hello, then answer every decision. They come from many games at once.
const say = (message) => console.log(JSON.stringify(message));
say({ hello: { max_games: 128 } });
require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    for (const decision of JSON.parse(line).decisions) {
      try {
        say({ answers: [{ id: decision.id, move: choose(decision) }] });
      } catch (error) {
        say({ answers: [{ id: decision.id, error: String(error.stack ?? error) }] }); // Forfeits only this game.
      }
    }
  });
