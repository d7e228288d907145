"""`counter`: remembers every card shown, and works out how likely each set is to be snatched."""

from math import comb

from arena import JOKER, Bot, Move, View

# These weights are measured in cards: the cost of a turn, the cost of spending a joker, the gain for each card
# snatched, and the preference for laying small sets first.
TURN = 2.0
JOKER_SPENT = 2.5
CARD_SNATCHED = 1.6
SMALL_SET_FIRST = 0.25


class Counter(Bot):
    def choose(self, view: View) -> Move:
        hand, snatched = view.hand, view.snatched
        if view.phase == "play":
            return self.play(view)
        if snatched and view.phase == "take-or-leave":
            worth_a_turn = len(snatched) > 1 and not self.ending(view)
            return Move.parse("take" if snatched.jokers or snatched.value in hand or worth_a_turn else "leave")
        if snatched:
            offers = sorted((self.fit(hand, slot) for slot in view.display), reverse=True)
            useful_slots = sum(offer > 0 for offer in offers[: len(snatched)])
            return Move.parse("reclaim" if snatched.jokers or len(snatched) - useful_slots > 1 else "discard")
        return max(view.legal, key=lambda move: self.gain(view, move))

    def play(self, view: View) -> Move:
        hand = view.hand
        longest = max(view.legal, key=lambda move: len(move.cards))
        if len(longest.cards) == len(hand):
            return longest
        whole_groups = [move for move in view.legal if move.cards.count(move.cards[0]) == hand.count(move.cards[0])]
        ending = self.ending(view)
        return max(whole_groups, key=lambda move: self.merit(view, move.cards, ending))

    def merit(self, view: View, cards: tuple[int, ...], ending: bool) -> float:
        """Rate laying `cards`: what the set snatches, less what it risks and uses up. Higher is better."""
        tops = (view.tops[seat] for seat in view.opponents)
        snatched = sum(len(top) for top in tops if top and view.rules.beats(cards, top))
        # The first card is not at stake, since a single that is snatched is only traded for a better card.
        at_stake = CARD_SNATCHED * (len(cards) - 1) + JOKER_SPENT * cards.count(JOKER)
        merit = CARD_SNATCHED * snatched - self.risk(view, cards) * at_stake
        if ending:
            return merit + 2 * len(cards)
        return merit - JOKER_SPENT * cards.count(JOKER) - SMALL_SET_FIRST * len(cards) - cards[0] / 10

    def risk(self, view: View, cards: tuple[int, ...]) -> float:
        """Return the chance that some opponent holds a higher group of the same size as `cards`."""
        unseen, safe = view.unseen, 1.0
        for seat in view.opponents:
            known = view.known[seat]
            hidden = view.hand_sizes[seat] - len(known)
            for number in range(cards[0] + 1, JOKER):
                needed, copies = len(cards) - known.count(number), unseen.count(number)
                if 0 <= needed <= hidden:
                    # This is the hypergeometric chance that exactly `needed` of its hidden cards have this number.
                    ways = comb(copies, needed) * comb(len(unseen) - copies, hidden - needed)
                    safe *= 1 - ways / comb(len(unseen), hidden)
        return 1 - safe

    def ending(self, view: View) -> bool:
        """Return whether the deck is low, or an opponent could empty its hand in about two turns."""
        for seat in view.opponents:
            known = view.known[seat]
            if len(set(known) - {JOKER}) + (view.hand_sizes[seat] - len(known)) / 2 <= 2:
                return True
        return view.deck_size < 4

    def gain(self, view: View, move: Move) -> float:
        """Rate a draw, a grab or a pass. A draw from the deck gets the mean over the unseen cards."""
        if move.cards:
            return self.fit(view.hand, move.cards)
        if move.kind == "pass":
            return 0
        return sum(self.fit(view.hand, (card,)) for card in view.unseen) / len(view.unseen)

    def fit(self, hand: tuple[int, ...], cards: tuple[int, ...]) -> float:
        """Rate adding `cards` to the hand. One that joins a group is laid at no cost, and any other costs a turn."""
        return sum(
            1 + JOKER_SPENT if card == JOKER else (1 + hand.count(card) / 4 if card in hand else 1 - TURN) + card / 30
            for card in cards
        )
