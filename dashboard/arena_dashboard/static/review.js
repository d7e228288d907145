// Puts the review of a game into words.

import { _ } from "./words.js";

export const MARKS = { mistake: "?", blunder: "??" };

// Nothing is shown as certain while the game goes on.
export const percent = (chance) => (chance > 0.99 ? ">99%" : chance < 0.01 ? "<1%" : `${Math.round(100 * chance)}%`);

const points = (share) => `${share < -0.005 ? "−" : "+"}${Math.abs(Math.round(100 * share))}`;

export const markInWords = (mark) => (mark === "blunder" ? _("blunder") : _("mistake"));

export function verdict(name, { played, best, chance, loss, mark, description }) {
  const values = { name, played, chance: percent(chance), left: percent(chance - loss), mark: markInWords(mark), habit: description && _(description) };
  if (played === best) return _("{name}: {chance} chance of winning. The move made next, “{played}”, is the best.", values);
  if (mark) return _("{name}: {chance} chance of winning. The move made next, “{played}”, leaves {left}: a {mark}. {habit}.", values);
  if (loss < 0.01) return _("{name}: {chance} chance of winning. The move made next, “{played}”, is about as good as the best.", values);
  return _("{name}: {chance} chance of winning. The move made next, “{played}”, leaves {left}.", values);
}

export function balance(name, { loss, gifts, luck, rest }) {
  const values = { name, own: points(-loss), gifts: points(gifts), luck: points(luck), rest: points(rest) };
  return _("{name}: own moves {own}, opponents' moves {gifts}, luck {luck}, unexplained {rest}.", values);
}
