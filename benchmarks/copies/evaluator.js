// field/c1.py, rewritten in JavaScript. It breaks ties the other way, as a rewrite easily would.

const count = (cards, wanted) => cards.filter((card) => card === wanted).length;
const cardsOf = (move) => (move.match(/\d+|X/g) ?? []).map((word) => (word === "X" ? 14 : Number(word)));
const distinct = (cards) => [...new Set(cards)];
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function quality(cards) {
  const group = (card) => count(cards, card) ** 1.35 * (0.8 + card / 40) - 1.8;
  return sum(distinct(cards).map((card) => (card === 14 ? 1.8 * count(cards, 14) : group(card))));
}

function stacksOf({ stack_heights, set_sizes, set_cards }) {
  const [sizes, cards] = [[...set_sizes], [...set_cards]];
  return stack_heights.map((height) => sizes.splice(0, height).map((size) => cards.splice(0, size)));
}

function score(table, move) {
  const { hand, npc, snatched, turn, hand_sizes } = table;
  const [kind, named] = [move.split(" ")[0], cardsOf(move)];
  if (kind === "grab") return quality([...hand, ...npc.filter((card) => card === named[0])]);
  if (kind === "take" || kind === "reclaim") return quality([...hand, ...snatched]);
  if (kind === "discard") return quality(hand) + 0.3 * snatched.length;
  if (kind !== "play") return quality([...hand, ...named]);
  const [rest, stacks] = [[...hand], stacksOf(table)];
  for (const card of named) rest.splice(rest.indexOf(card), 1);
  const points = (seat) => stacks[seat].flat().length - hand_sizes[seat];
  if (!rest.length) return points(turn) + 2 * named.length >= points(1 - turn) ? 100 : -100;
  const beaten = (set) => set?.length === named.length && set[0] < named[0];
  const prizes = distinct(npc).map((number) => npc.filter((card) => card === number)).filter(beaten);
  const next = prizes.length ? Math.max(...prizes.map((prize) => quality([...rest, ...prize]))) : quality(rest);
  return next + named.length * (beaten(stacks[1 - turn].at(-1)) ? 2.4 : 1);
}

console.log(JSON.stringify({ hello: { max_games: 64 } }));
require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    for (const table of JSON.parse(line).decisions) {
      const move = table.legal.reduce((a, b) => (score(table, b) >= score(table, a) ? b : a));
      console.log(JSON.stringify({ answers: [{ id: table.id, move }] }));
    }
  });
