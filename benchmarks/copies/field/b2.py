"""Get rid of the low numbers first and collect high ones, which are hard to snatch."""

from arena import JOKER, Bot, Move, View


class LowFirst(Bot):
    def choose(self, view: View) -> Move | str:
        if view.phase == "play":
            lowest = min(view.hand)
            cards = [card for card in view.hand if card == lowest]
            if all(card in (lowest, JOKER) for card in view.hand):
                cards = list(view.hand)
            for move in view.legal:
                if list(move.cards) == cards:
                    return move
        high = view.snatched is not None and view.snatched.value >= 9
        if view.phase == "take-or-leave":
            return "take" if high else "leave"
        if view.phase == "reclaim-or-discard":
            return "reclaim" if high else "discard"
        best = max(view.legal, key=lambda move: max(move.cards, default=0))
        if view.phase == "draw" and view.deck_size > 0 and max(best.cards, default=0) < 8:
            return "draw deck"
        return best
