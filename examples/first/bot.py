from arena import JOKER, Bot, Move, View


class MyBot(Bot):
    def choose(self, view: View) -> Move:
        # Of the legal moves, make the one that gets the most points.
        move = max(view.legal, key=lambda move: self.worth(view, move))
        self.note(f"one of {len(view.legal)} moves")
        return move

    def worth(self, view: View, move: Move) -> float:
        points = self.rng.random()  # This decides between equals.
        if move.kind == "play":
            # Lay many cards, but keep the jokers. Go out if we can.
            points += len(move.cards) - 4 * move.cards.count(JOKER)
            if move.cards == view.hand:
                points += 50

        # Your ideas go here.

        return points
