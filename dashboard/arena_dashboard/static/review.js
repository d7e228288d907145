// Puts the review of a game into words.

import { spoken } from "./table.js";
import { _ } from "./words.js";

export const MARKS = { mistake: "?", blunder: "??" };

// Nothing is shown as certain while the game goes on.
export const percent = (chance) => (chance > 0.99 ? ">99%" : chance < 0.01 ? "<1%" : `${Math.round(100 * chance)}%`);

const points = (share) => `${share < -0.005 ? "−" : "+"}${Math.abs(Math.round(100 * share))}`;

export const markInWords = (mark) => (mark === "blunder" ? _("blunder") : _("mistake"));

// At more than two seats, the champion's figure is the chance against each rival, as Elo counts, and not that of winning.
export function chanceInWords(chance, seats) {
  const values = { chance: percent(chance) };
  return seats > 2 ? _("{chance} chance of finishing above a given rival", values) : _("{chance} chance of winning", values);
}

export function verdict(name, seats, { played, best, chance, loss, mark, description }) {
  const values = { name, played: spoken(played), best: spoken(best), chance: chanceInWords(chance, seats), left: percent(chance - loss) };
  if (played === best) return _("{name}: {chance}. The move made next, “{played}”, is the best.", values);
  if (loss < 0.01) return _("{name}: {chance}. The move made next, “{played}”, is about as good as the best.", values);
  if (!mark) return _("{name}: {chance}. The move made next, “{played}”, leaves {left}. Better is “{best}”.", values);
  const more = { mark: markInWords(mark), habit: description && _(description) };
  return _("{name}: {chance}. The move made next, “{played}”, leaves {left}: a {mark}. Better is “{best}”. {habit}.", { ...values, ...more });
}

export function balance(name, { loss, gifts, luck, rest }) {
  const values = { name, own: points(-loss), gifts: points(gifts), luck: points(luck), rest: points(rest) };
  return _("{name}: own moves {own}, opponents' moves {gifts}, luck {luck}, unexplained {rest}.", values);
}
