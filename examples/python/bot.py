"""Snatches when it can, and otherwise lays its largest group. Try it: arena match examples/python greedy"""

from arena import JOKER, Bot, Move, View


class Snatcher(Bot):
    def choose(self, view: View) -> Move:
        if view.phase == "play":
            return max(view.legal, key=lambda move: self.merit(view, move.cards))
        if view.snatched and view.phase == "take-or-leave":
            return Move.parse("take" if view.snatched.value in view.hand else "leave")
        if view.phase == "reclaim-or-discard":
            return Move.parse("reclaim")
        # Grab or draw whatever adds most to the groups in hand.
        return max(view.legal, key=lambda move: sum(view.hand.count(card) for card in move.cards))

    def merit(self, view: View, cards: tuple[int, ...]) -> int:
        if len(cards) == len(view.hand):
            return 100
        tops = [view.tops[seat] for seat in view.opponents]
        snatched = sum(len(top) for top in tops if top and view.rules.beats(cards, top))
        return len(cards) + snatched - 3 * cards.count(JOKER)
