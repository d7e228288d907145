"""Spend odd cards to harvest the NPC while the game is young, then cash in the big sets."""

from arena import JOKER, Bot, Move, View


class Farmer(Bot):
    def choose(self, view: View) -> Move | str:
        rival = view.opponents[0]
        growing = view.deck_size > 25 and view.hand_sizes[rival] > 6
        if view.phase == "play":
            return max(view.legal, key=lambda move: self.worth(view, move.cards, growing=growing))
        if view.phase == "take-or-leave":
            return "take" if growing else "leave"
        if view.phase == "reclaim-or-discard":
            return "discard" if growing else "reclaim"
        return max(view.legal, key=lambda move: sum(self.crop(view, c) for c in move.cards))

    def crop(self, view: View, card: int) -> int:
        """Rate a number by how big its set can grow."""
        return 20 if card == JOKER else 3 * view.hand.count(card) + view.npc.count(card)

    def worth(self, view: View, cards: tuple[int, ...], *, growing: bool) -> float:
        size, value = len(cards), cards[0]
        if size == len(view.hand):
            return 1000.0
        ripe = [n for n in set(view.npc) if n < value and view.npc.count(n) == size]
        matches = max((view.hand.count(n) for n in ripe), default=0)
        left_over = view.hand.count(value) - cards.count(value)
        waste = 3 * left_over + 4 * cards.count(JOKER)
        if growing:
            return 2 * size * min(matches, 2) - size - waste - value / 20
        # A grab now only puts minus points back into my hand.
        return (0 if ripe else 2 * size) - waste + value / 20
