"""A snatch costs the opponent two points a card, so attack at every chance, as cheaply as I can."""

from arena import JOKER, Bot, Move, View


class Pirate(Bot):
    def choose(self, view: View) -> Move | str:
        if view.phase == "play":
            return self.attack(view)
        if view.phase == "take-or-leave":
            return "take" if JOKER in (view.snatched or ()) else "leave"
        if view.phase == "reclaim-or-discard":
            return "reclaim" if JOKER in (view.snatched or ()) else "discard"
        # Stock up on ammunition: jokers, and cards that make a set bigger.
        return max(
            view.legal,
            key=lambda move: sum(card + 5 * view.hand.count(card) for card in move.cards),
        )

    def attack(self, view: View) -> Move:
        biggest = max(view.legal, key=lambda move: len(move.cards))
        if len(biggest.cards) == len(view.hand):
            return biggest
        target = view.tops[view.opponents[0]]
        if target is not None:
            hits = [move for move in view.legal if len(move.cards) == len(target) and move.cards[0] > target.value]
            if hits:
                return min(hits, key=lambda move: (move.cards.count(JOKER), move.cards[0]))
        # No target: wait with a whole group, the smallest one.
        whole = [m for m in view.legal if view.hand.count(m.cards[0]) == len(m.cards)]
        return min(whole, key=lambda move: (move.cards[-1] == JOKER, len(move.cards)))
