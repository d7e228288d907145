"""Go shopping at the NPC by laying sets that grab its groups while the hand is still large."""

from arena import JOKER, Bot, Move, View


class Shopper(Bot):
    def choose(self, view: View) -> Move | str:
        if view.phase == "play":
            whole = [m for m in view.legal if m.cards == (m.cards[0],) * view.hand.count(m.cards[0])]
            if view.hand_sizes[view.opponents[0]] > 5:
                for move in whole:
                    for card in view.npc:
                        fits = view.npc.count(card) == len(move.cards) and card < move.cards[0]
                        if fits and card in view.hand:
                            return move
            return max(whole, key=lambda move: len(move.cards))
        if view.phase == "grab":
            for move in view.legal:
                if move.cards[0] in view.hand:
                    return move
            return view.legal[-1]
        if view.phase == "take-or-leave":
            return "take" if view.snatched is not None and JOKER in view.snatched else "leave"
        if view.phase == "reclaim-or-discard":
            return "reclaim"
        # Numbers that the NPC holds can be added to later.
        for move in view.legal:
            if move.cards and move.cards[0] in view.npc:
                return move
        return self.rng.choice(view.legal)
