"""Count the unseen cards to find the odds that a set is snatched, and lay the safest bet."""

from math import comb

from arena import JOKER, Bot, Move, View


def danger(view: View, value: int, size: int) -> float:
    """Estimate the chance that the rival holds a higher set of this size, with one joker at most."""
    rival = view.opponents[0]
    known, unseen = view.known[rival], view.unseen
    hidden = min(view.hand_sizes[rival] - len(known), len(unseen))
    safe = 1.0
    for card in range(value + 1, JOKER):
        need = max(1, size - (JOKER in known)) - known.count(card)
        out = unseen.count(card)
        short = range(min(need, hidden + 1))
        ways = sum(comb(out, k) * comb(len(unseen) - out, hidden - k) for k in short)
        safe *= ways / comb(len(unseen), hidden)
    return 1 - safe


class CardCounter(Bot):
    def choose(self, view: View) -> Move:
        hand = view.hand

        def bet(move: Move) -> float:
            value, size = move.cards[0], len(move.cards)
            top = view.tops[view.opponents[0]]
            hit = top is not None and len(top) == size and top.value < value
            if move.cards.count(value) < hand.count(value):
                return -50
            jokers = move.cards.count(JOKER) if len(set(hand)) > 2 else 0
            return size * (1.5 * hit - danger(view, value, size)) - 2 * jokers - value / 10

        def promise(card: int) -> float:
            return 4 if card == JOKER else hand.count(card) + view.unseen.count(card) / 10 - 0.7

        if view.phase == "play":
            return max(view.legal, key=bet)
        if view.snatched is not None and view.phase.endswith(("leave", "discard")):
            keep = sum(map(promise, view.snatched)) > 0
            return next(m for m in view.legal if (m.kind in ("take", "reclaim")) == keep)
        return max(view.legal, key=lambda move: sum(map(promise, move.cards)))
