from arena import JOKER, Bot, Move, View


class MyBot(Bot):
    def choose(self, view: View) -> Move:
        # Make the legal move that gets the most points.
        move = max(view.legal, key=lambda m: self.worth(view, m))
        self.note(f"one of {len(view.legal)} moves")
        return move

    def worth(self, view: View, move: Move) -> float:
        points = self.rng.random()  # This decides between equals.
        if move.kind == "play":
            # Lay many cards, keep the jokers, and go out.
            points += len(move.cards) - 4 * move.cards.count(JOKER)
            if move.cards == view.hand:
                points += 50

        # Your ideas go here.

        return points
