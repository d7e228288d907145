"""High cards win fights, so get rid of the numbers from the bottom up and collect high ones."""

from arena import JOKER, Bot, Move, View

HIGH = 9


class Ladder(Bot):
    def choose(self, view: View) -> Move | str:
        if view.phase == "play":
            lowest = view.hand[0]
            cards = [card for card in view.hand if card == lowest]
            if all(card in (lowest, JOKER) for card in view.hand):
                cards = list(view.hand)
            return next(move for move in view.legal if list(move.cards) == cards)
        if view.snatched is not None:
            good = view.snatched.value >= HIGH
            if view.phase == "take-or-leave":
                return "take" if good else "leave"
            if view.phase == "reclaim-or-discard":
                return "reclaim" if good else "discard"
        # The deck is a gamble, worth about a seven.
        return max(view.legal, key=lambda move: min(move.cards, default=7))
