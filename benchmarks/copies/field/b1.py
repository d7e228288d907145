"""Empty the hand quickly by laying the biggest set and never picking up a card by choice."""

from arena import Bot, Move, View


class Hurry(Bot):
    def choose(self, view: View) -> Move | str:
        if view.phase == "take-or-leave":
            return "leave"
        if view.phase == "reclaim-or-discard":
            return "reclaim"
        if view.phase == "draw":
            for move in view.legal:
                if len(move.cards) == 1 and move.cards[0] in view.hand:
                    return move
        best = view.legal[0]
        if view.phase == "play":
            for move in view.legal:
                if len(move.cards) > len(best.cards):
                    best = move
        return best
