"""Watch the score: protect a lead with high sets, and take risks with low ones when behind."""

from arena import JOKER, Bot, Move, View


class Scorekeeper(Bot):
    def choose(self, view: View) -> Move | str:
        ahead = view.scores[view.seat] > view.scores[view.opponents[0]]
        if view.phase == "play":
            for move in view.legal:
                if len(move.cards) == len(view.hand):
                    return move
            plain = [move for move in view.legal if JOKER not in move.cards]
            if ahead:
                return max(plain, key=lambda move: sum(move.cards))
            low = [move for move in plain if move.cards[0] <= 7]
            return max(low or plain, key=lambda move: len(move.cards))
        if view.phase == "take-or-leave":
            return "leave" if ahead else "take"
        if view.phase == "reclaim-or-discard":
            return "reclaim" if ahead else "discard"
        if ahead:
            for move in view.legal:
                if len(move.cards) == 1 and move.cards[0] in view.hand:
                    return move
        return max(view.legal, key=lambda move: sum(move.cards))
