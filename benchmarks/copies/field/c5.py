"""Remember which sets the rival let stand and which cards they collect, and exploit both."""

from collections import Counter

from arena import JOKER, Bot, Move, View


class Profiler(Bot):
    def choose(self, view: View) -> Move:
        rival = view.opponents[0]
        spared: dict[int, int] = {}  # By size, the value of my latest set that was left alone.
        mine: tuple[int, ...] = ()
        for event in view.history:
            if event.kind == "play" and event.seat == view.seat:
                mine = event.cards
            elif event.kind == "play" and mine:
                if len(event.cards) == len(mine) and event.cards[0] > mine[0]:
                    spared.pop(len(mine), None)
                else:
                    spared[len(mine)] = mine[0]
        wanted, hand = Counter(view.known[rival]), Counter(view.hand)

        def appeal(card: int) -> float:
            return 5 if card == JOKER else hand[card] + 0.4 * wanted[card] + card / 13 - 0.8

        def lay(move: Move) -> float:
            value, size, top = move.cards[0], len(move.cards), view.tops[rival]
            score = -value / 4 - 6 * (move.cards.count(value) < hand[value])
            score -= 2.5 * move.cards.count(JOKER) * (len(hand) > 2)
            if top is not None and len(top) == size and top.value < value:
                score += 2.5 * size
            if any(card > value and n == size for card, n in wanted.items()):
                return score - size - wanted[value]
            return score + (1.5 if value >= spared.get(size, JOKER + 1) else -0.4 * size)

        if view.phase == "play":
            return max(view.legal, key=lay)
        if view.phase in ("draw", "grab"):
            return max(view.legal, key=lambda move: sum(map(appeal, move.cards)))
        keep = sum(map(appeal, view.snatched or ())) > 0
        return next(m for m in view.legal if (m.kind in ("take", "reclaim")) == keep)
