"""Farm the NPC for big groups while there is time, then cash them in, largest first."""

from collections import Counter

from arena import JOKER, Bot, Move, View


class Farmer(Bot):
    def choose(self, view: View) -> Move:
        hand, npc = Counter(view.hand), Counter(view.npc)
        groups = len(set(hand) - {JOKER})
        turns_left = min(view.hand_sizes[view.opponents[0]] / 1.8, view.deck_size / 3 + 1)
        farming = turns_left > sum(n >= 3 for n in hand.values()) + 1

        def crop(card: int) -> float:
            return npc[card] * (1 + hand[card])

        def sow(move: Move) -> float:
            value, size = move.cards[0], len(move.cards)
            crops = [crop(c) for c, n in npc.items() if n == size and c < value]
            top = view.tops[view.opponents[0]]
            if top is not None and len(top) == size and top.value < value:
                crops.append(max(crops, default=0) + size * (2 + hand[top.value]))
            broken = hand[value] - move.cards.count(value)
            return max(crops, default=0) - size - 3 * (broken + move.cards.count(JOKER)) - value / 9

        def reap(move: Move) -> float:
            jokers = move.cards.count(JOKER)
            return len(move.cards) - (0.9 if turns_left < 2 else 1.5) * jokers - move.cards[0] / 99

        if view.phase == "play":
            if groups <= 1:
                return max(view.legal, key=lambda move: len(move.cards))
            return max(view.legal, key=sow if farming else reap)
        if view.phase == "grab":
            return max(view.legal, key=lambda move: (crop(move.cards[0]), move.cards))
        if view.phase == "draw":
            return max(view.legal, key=lambda m: sum(hand[c] + 3 * (c == JOKER) for c in m.cards))
        cards = view.snatched or ()
        keep = any(c in hand for c in cards) or (farming and len(cards) > 1)
        return next(m for m in view.legal if (m.kind in ("take", "reclaim")) == keep)
