"""Each different number in hand costs a turn, so pick whatever leaves the tidiest hand."""

from collections import Counter

from arena import JOKER, Bot, Move, View


def mess(hand: Counter[int]) -> float:
    """Count the turns needed to go out, where a lone card is worse than a big group."""
    groups = [count for card, count in hand.items() if card != JOKER]
    return sum(1 + 0.5 / count for count in groups) - 0.6 * hand[JOKER]


class Tidy(Bot):
    def choose(self, view: View) -> Move:
        hand = Counter(view.hand)

        def after(move: Move) -> float:
            if move.kind == "play":
                rest = hand - Counter(move.cards)
                return mess(rest) if rest else -100.0
            if move.kind == "grab":
                return mess(hand + Counter(card for card in view.npc if card in move.cards))
            if move.kind in ("take", "reclaim"):
                return mess(hand + Counter(view.snatched or ()))
            if move.kind == "discard":
                return mess(hand) + 0.4 * len(view.snatched or ())
            if move.text == "draw deck":
                return mess(hand) + 1.5 * (1 - len(hand) / 14)
            return mess(hand + Counter(move.cards))

        return min(view.legal, key=after)
