"""`greedy`: lays its largest group. It anchors the Elo scale and finishes forfeited seats, so it never changes."""

from arena import JOKER, Bot, Move, View


class Greedy(Bot):
    def choose(self, view: View) -> Move:
        if view.phase == "play":
            return self.play(view)
        if view.phase == "draw":
            return self.draw(view)
        if view.phase == "grab":
            return self.grab(view)
        if view.phase == "take-or-leave":
            return Move.parse("take" if self.wants_to_take(view) else "leave")
        return Move.parse("reclaim" if self.wants_to_reclaim(view) else "discard")

    def play(self, view: View) -> Move:
        hand = view.hand
        numbers = [card for card in dict.fromkeys(hand) if card != JOKER]
        if len(numbers) > 1:
            number = max(numbers, key=hand.count)  # Of equal groups, max() returns the first, which is the lowest.
            hand = (number,) * hand.count(number)
        return next(move for move in view.legal if move.cards == hand)

    def wants_to_take(self, view: View) -> bool:
        snatched = view.snatched
        assert snatched
        return snatched.jokers > 0 or snatched.value in view.hand

    def wants_to_reclaim(self, view: View) -> bool:
        snatched = view.snatched
        assert snatched
        return snatched.jokers > 0 or len(snatched) >= 3

    def grab(self, view: View) -> Move:
        return max(view.legal, key=lambda move: (view.hand.count(move.cards[0]), move.cards))

    def draw(self, view: View) -> Move:
        def usefulness(move: Move) -> int:
            return sum([9 if card == JOKER else view.hand.count(card) for card in move.cards])

        slots = [move for move in view.legal if move.cards]
        best = max(slots, key=lambda move: (usefulness(move), move.cards), default=None)
        if best and usefulness(best) > 0:
            return best
        if Move.parse("pass") in view.legal:
            return Move.parse("pass")
        return Move.parse("draw deck") if view.deck_size or best is None else best
