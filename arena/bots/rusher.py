"""`rusher`: empties its hand in as few turns as it can, to catch the others with theirs full."""

from arena import JOKER, Bot, Move, View


class Rusher(Bot):
    def choose(self, view: View) -> Move:
        hand, snatched = view.hand, view.snatched
        if view.phase == "play":
            return max(view.legal, key=lambda move: self.haste(view, move))
        if snatched and view.phase == "take-or-leave":
            costs_no_turn = snatched.value in hand or snatched.value == JOKER
            return Move.parse("take" if costs_no_turn else "leave")
        if snatched:
            # Taking the set back costs one turn. Drawing costs up to one for each card.
            free_cards = sum(all(card in hand or card == JOKER for card in slot) for slot in view.display)
            return Move.parse("discard" if free_cards >= len(snatched) and not snatched.jokers else "reclaim")
        return min(view.legal, key=lambda move: (self.extra_turns(hand, move), -sum(move.cards)))

    def haste(self, view: View, move: Move) -> tuple[bool, bool, int, int]:
        """Return a sort key for a play. Emptying the hand is best, then a whole group, a larger one, a higher one.

        A large set is seldom matched and a high one seldom beaten, so neither is likely to be snatched.
        """
        cards = move.cards
        whole = cards[0] != JOKER and len(cards) == view.hand.count(cards[0])
        return len(cards) == len(view.hand), whole and JOKER not in cards, len(cards), cards[0]

    def extra_turns(self, hand: tuple[int, ...], move: Move) -> float:
        """Estimate how many more turns it takes to empty the hand after this draw, grab or pass."""
        if not move.cards:
            return 0.7 if move.kind == "draw" else 0.1
        return len(set(move.cards) - {*hand, JOKER})
