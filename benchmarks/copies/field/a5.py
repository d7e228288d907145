"""Count cards to find the chance that a set gets snatched, and lay the best expected score."""

from math import comb

from arena import JOKER, Bot, Move, View


def survival(view: View, value: int, size: int) -> float:
    """Estimate the chance that the opponent cannot beat a set, one number at a time."""
    rival = view.opponents[0]
    known, pool = view.known[rival], view.unseen
    hidden = view.hand_sizes[rival] - len(known)
    chance = 1.0
    for card in range(value + 1, JOKER):
        missing = size - known.count(card) - min(known.count(JOKER), size - 1)
        out = pool.count(card)
        short = range(min(missing, hidden + 1))
        ways = sum(comb(out, k) * comb(len(pool) - out, hidden - k) for k in short)
        chance *= ways / comb(len(pool), hidden)
    return chance


class Actuary(Bot):
    def choose(self, view: View) -> Move | str:
        if view.phase == "play":
            return max(view.legal, key=lambda move: self.expected(view, move.cards))
        if view.phase == "take-or-leave":
            return "take" if (view.snatched or (0,))[0] in view.hand else "leave"
        if view.phase == "reclaim-or-discard":
            return "reclaim" if len(view.snatched or ()) > 1 else "discard"
        return max(view.legal, key=lambda m: sum(view.hand.count(c) - 0.5 for c in m.cards))

    def expected(self, view: View, cards: tuple[int, ...]) -> float:
        if len(cards) == len(view.hand):
            return 100.0
        stranded = view.hand.count(cards[0]) - cards.count(cards[0])
        kept = len(cards) * survival(view, cards[0], len(cards))
        return kept - stranded - 1.5 * cards.count(JOKER)
