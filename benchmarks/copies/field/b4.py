"""Play it like rummy: throw out lonely cards and pick up matching ones to build big sets."""

from arena import JOKER, Bot, Move, View


class Collector(Bot):
    def choose(self, view: View) -> Move | str:
        hand = view.hand
        if view.phase == "play":
            numbers = sorted(set(hand) - {JOKER})
            if len(numbers) <= 1:
                return max(view.legal, key=lambda move: len(move.cards))
            if view.hand_sizes[view.opponents[0]] <= 4:
                number = max(numbers, key=hand.count)  # The end is near, so cash in.
            else:
                number = min(numbers, key=hand.count)
            return "play " + " ".join([str(number)] * hand.count(number))
        if view.snatched is not None and view.phase == "take-or-leave":
            return "take" if view.snatched.value in hand else "leave"
        if view.snatched is not None and view.phase == "reclaim-or-discard":
            if len(view.snatched) > 1 or view.snatched.value in hand:
                return "reclaim"
            return "discard"
        return max(view.legal, key=lambda move: sum(hand.count(card) for card in move.cards))
