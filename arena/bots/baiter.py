"""`baiter`: offers its low singles to be snatched, and trades them for cards that build big sets."""

from arena import JOKER, Bot, Move, View

# Once an opponent's hand or the deck is down to this many cards, there is no time left to build sets.
ENDGAME_HAND = 6
ENDGAME_DECK = 6


class Baiter(Bot):
    def choose(self, view: View) -> Move:
        hand, snatched = view.hand, view.snatched
        if view.phase == "play":
            return self.play(view)
        if snatched and view.phase == "take-or-leave":
            grows_a_set = snatched.jokers or snatched.value in hand or len(snatched) > 2
            return Move.parse("take" if grows_a_set else "leave")
        if snatched:
            was_bait = len(snatched) < 3 and not snatched.jokers
            return Move.parse("discard" if was_bait else "reclaim")
        return max(view.legal, key=lambda move: self.growth(hand, move))

    def play(self, view: View) -> Move:
        """Lay the smallest and lowest group as bait, or in the endgame the largest and highest."""
        hand = view.hand
        groups = [m for m in view.legal if JOKER not in m.cards and len(m.cards) == hand.count(m.cards[0])]
        if len(groups) <= 1:
            return max(view.legal, key=lambda move: len(move.cards))
        shortest_hand = min(view.hand_sizes[seat] for seat in view.opponents)
        if shortest_hand <= ENDGAME_HAND or view.deck_size <= ENDGAME_DECK:
            return max(groups, key=lambda move: (len(move.cards), move.cards))
        return min(groups, key=lambda move: (len(move.cards), move.cards))

    def growth(self, hand: tuple[int, ...], move: Move) -> float:
        """Rate a draw or a grab by how much its cards add to the groups in the hand."""
        if not move.cards:
            return 0.5 if move.kind == "draw" else 0.2
        return sum(10 if card == JOKER else hand.count(card) + card / 100 for card in move.cards)
