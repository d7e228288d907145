"""Try each whole group in a few quick playouts of a simplified game without draws or an NPC."""

from collections import Counter

from arena import JOKER, Bot, Move, View


class Playouts(Bot):
    def choose(self, view: View) -> Move:
        if view.phase in ("draw", "grab"):
            return max(view.legal, key=lambda m: sum(view.hand.count(c) + c / 20 for c in m.cards))
        if view.phase != "play":
            keep = view.snatched is not None and view.snatched.value in view.hand
            return next(m for m in view.legal if (m.kind in ("take", "reclaim")) == keep)
        known, unseen = view.known[view.opponents[0]], view.unseen
        hidden = min(view.hand_sizes[view.opponents[0]] - len(known), len(unseen))
        deals = [[*known, *self.rng.sample(unseen, hidden)] for _ in range(4)]
        whole = [m for m in view.legal if m.cards == (m.cards[0],) * view.hand.count(m.cards[0])]
        if len(set(view.hand) - {JOKER}) <= 1:
            return max(view.legal, key=lambda m: len(m.cards))
        return max(whole, key=lambda m: sum(self.playout(view, m, deal) for deal in deals))

    def playout(self, view: View, move: Move, deal: list[int]) -> int:
        hands, points = [Counter(view.hand), Counter(deal)], [0, 0]
        top = view.tops[view.opponents[0]]
        last_value, last_size = (top.value, len(top)) if top else (0, 0)
        side, value = 0, move.cards[0]
        while True:
            size = hands[side].pop(value)
            points[side] += 2 * size
            if not hands[0] or not hands[1]:
                return points[0] - points[1]
            if size == last_size and value > last_value:
                points[1 - side] -= 2 * size
            side, last_value, last_size = 1 - side, value, size
            hits = [card for card, n in hands[side].items() if n == size and card > value]
            value = min(hits or hands[side])
