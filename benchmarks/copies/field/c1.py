"""Rate the hand that each move leaves with one evaluation function that likes few, large groups."""

from collections import Counter

from arena import JOKER, Bot, Move, View


def worth(hand: Counter[int]) -> float:
    groups = sum(n**1.35 * (0.8 + card / 40) - 1.8 for card, n in hand.items() if card != JOKER)
    return float(groups + 1.8 * hand[JOKER])


class Evaluator(Bot):
    def choose(self, view: View) -> Move:
        return max(view.legal, key=lambda move: self.evaluate(view, move))

    def evaluate(self, view: View, move: Move) -> float:
        hand, cards = Counter(view.hand), Counter(move.cards)
        rival = view.opponents[0]
        if move.kind == "play":
            size, rest = len(move.cards), hand - cards
            if not rest:
                return 100 if view.scores[view.seat] + 2 * size >= view.scores[rival] else -100
            groups = Counter(view.npc).items()
            grabs = [Counter({c: n}) for c, n in groups if n == size and c < move.cards[0]]
            top = view.tops[rival]
            snatches = top is not None and len(top) == size and top.value < move.cards[0]
            after = max((worth(rest + grab) for grab in grabs), default=worth(rest))
            return after + size * (2.4 if snatches else 1.0)
        if move.kind == "grab":
            cards = Counter(card for card in view.npc if card in cards)
        elif move.kind in ("take", "reclaim"):
            cards = Counter(view.snatched or ())
        elif move.kind == "discard":
            return worth(hand) + 0.3 * len(view.snatched or ())
        return worth(hand + cards)
