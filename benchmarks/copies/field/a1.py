"""Cards on the table are points, so lay as many as possible and never pick up by choice."""

from arena import Bot, Move, View


class Dumper(Bot):
    def choose(self, view: View) -> Move:
        if view.phase == "play":
            return max(view.legal, key=lambda move: len(move.cards))
        if view.phase == "grab":
            return view.legal[0]
        for move in view.legal:
            if move.text in ("leave", "reclaim", "draw deck"):
                return move
        return self.rng.choice(view.legal)
