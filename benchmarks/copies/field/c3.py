"""Deal the rival a few possible hands and lay the set that fares best against their best reply."""

from collections import Counter

from arena import JOKER, Bot, Move, View


def reply(hand: Counter[int], value: int, size: int) -> float:
    """Return what the rival gains by snatching this set, less the jokers and broken groups."""
    costs = [
        1.5 * max(0, size - n) + (n > size)
        for card, n in hand.items()
        if value < card < JOKER and n + hand[JOKER] >= size
    ]
    return max(0.0, 1.5 * size - min(costs, default=100.0))


class LookAhead(Bot):
    def choose(self, view: View) -> Move:
        if view.phase in ("draw", "grab"):
            return max(view.legal, key=lambda m: sum(c / 9 + view.hand.count(c) for c in m.cards))
        if view.phase != "play":
            keep = any(c in view.hand or c > 10 for c in view.snatched or ())
            return next(m for m in view.legal if (m.kind in ("take", "reclaim")) == keep)
        rival = view.opponents[0]
        known, unseen, top = view.known[rival], view.unseen, view.tops[rival]
        hidden = min(view.hand_sizes[rival] - len(known), len(unseen))
        worlds = [Counter([*known, *self.rng.sample(unseen, hidden)]) for _ in range(6)]

        def outcome(move: Move) -> float:
            value, size = move.cards[0], len(move.cards)
            rest = Counter(view.hand) - Counter(move.cards)
            if not rest:
                return 99 if view.scores[view.seat] + 2 * size >= view.scores[rival] else -99
            gain = 2 * size if top is not None and len(top) == size and top.value < value else 0
            loss = sum(reply(world, value, size) for world in worlds) / len(worlds)
            return gain - loss + 2 * rest[JOKER] - 3 * len(set(rest) - {JOKER}) - value / 5

        return max(view.legal, key=outcome)
