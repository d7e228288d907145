"""Snatch the opponent's top set whenever possible, and otherwise lay some number at random."""

from arena import JOKER, Bot, Move, View


class Thief(Bot):
    def choose(self, view: View) -> Move | str:
        if view.phase == "play":
            top = view.tops[view.opponents[0]]
            if top is not None:
                attacks = [m for m in view.legal if len(m.cards) == len(top) and m.cards[0] > top.value]
                if attacks:
                    return min(attacks, key=lambda move: (move.cards.count(JOKER), move.cards[0]))
            number = self.rng.choice(view.hand)
            for move in view.legal:
                if move.cards == (number,) * view.hand.count(number):
                    return move
        if view.phase == "take-or-leave":
            # Taking the set makes the opponent draw unknown or leftover cards.
            return "take" if len(view.hand) > 5 else "leave"
        if view.phase == "reclaim-or-discard":
            return "reclaim"
        for move in view.legal:
            if JOKER in move.cards:
                return move
        return self.rng.choice(view.legal)
