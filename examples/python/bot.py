"""Snatches when it can, and otherwise lays its largest group."""

from arena import JOKER, Bot, Move, View


class Snatcher(Bot):
    # The arena makes one instance for each game, so `self` can remember things about that game.
    # For chance, use self.rng: then `--seed` and `arena debug` can repeat what happened.

    def choose(self, view: View) -> Move:
        """Return one of view.legal. print(view) shows everything that you know."""
        if view.phase == "play":
            move = max(view.legal, key=lambda move: self.merit(view, move.cards))
            self.note(f"merit {self.merit(view, move.cards)}")  # `arena replay` shows it.
            return move
        if view.snatched and view.phase == "take-or-leave":
            # We have snatched a set. Cards that join one of our groups cost no extra turn to lay.
            return Move.parse("take" if view.snatched.value in view.hand else "leave")
        if view.phase == "reclaim-or-discard":
            # Our set was snatched and left. If we discard it, we must draw as many cards.
            return Move.parse("reclaim")
        # Grab or draw whatever adds most to the groups in hand.
        return max(view.legal, key=lambda move: sum(view.hand.count(card) for card in move.cards))

    def merit(self, view: View, cards: tuple[int, ...]) -> int:
        """How much we would like to lay these cards. A card is a number from 1 to 13, or JOKER."""
        if len(cards) == len(view.hand):
            return 100  # Going out ends the game. Is that always wise?
        tops = [view.tops[seat] for seat in view.opponents]
        snatched = sum(len(top) for top in tops if top and view.rules.beats(cards, top))
        return len(cards) + snatched - 3 * cards.count(JOKER)
