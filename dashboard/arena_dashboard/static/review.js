// Puts the review of a game into words.

export const MARKS = { mistake: "?", blunder: "??" };

// Nothing is shown as certain while the game goes on.
export const percent = (chance) => (chance > 0.99 ? ">99%" : chance < 0.01 ? "<1%" : `${Math.round(100 * chance)}%`);

const points = (share) => `${share < -0.005 ? "−" : "+"}${Math.abs(Math.round(100 * share))}`;

export function verdict(name, { played, best, chance, loss, mark, description }) {
  const now = `${name}: ${percent(chance)} chance of winning.`;
  if (played === best) return `${now} The move made next, “${played}”, is the best.`;
  const after = `The move made next, “${played}”, leaves ${percent(chance - loss)}`;
  if (mark) return `${now} ${after}: a ${mark}. ${description}.`;
  return loss < 0.01 ? `${now} The move made next, “${played}”, is about as good as the best.` : `${now} ${after}.`;
}

export function balance(name, { loss, gifts, luck, rest }) {
  return `${name}: own moves ${points(-loss)}, opponents' moves ${points(gifts)}, luck ${points(luck)}, unexplained ${points(rest)}.`;
}
