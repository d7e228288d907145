"""Naming the kind of mistake that a move is, by how it differs from the better move."""

from arena.game.cards import JOKER, Cards
from arena.game.engine import Game
from arena.game.moves import Move
from arena.messages import Message

Habit = str

# Stored reviews and users' programs hold these codes, so none may be renamed.
DESCRIPTIONS: dict[Habit, str] = {
    "ends-too-soon": Message("Going out too early"),
    "misses-the-end": Message("Playing on, when going out is better"),
    "spends-jokers": Message("Spending jokers too early"),
    "hoards-jokers": Message("Holding jokers back when they are needed"),
    "misses-snatch": Message("Passing up a snatch"),
    "needless-snatch": Message("Snatching when it does not pay"),
    "splits-group": Message("Laying only a part of a group"),
    "keeps-group-whole": Message("Laying a whole group, when a part of one is better"),
    "misses-grab": Message("Passing up a grab from the NPC"),
    "needless-grab": Message("Laying a set that forces a poor grab"),
    "too-large": Message("Laying large sets too early"),
    "too-small": Message("Laying a small set, when a larger one is due"),
    "too-high": Message("Laying a high number, when a lower one is better"),
    "too-low": Message("Laying a low number, when a higher one is better"),
    "takes": Message("Taking a snatched set that is better left"),
    "leaves": Message("Leaving a snatched set that is worth taking"),
    "reclaims": Message("Reclaiming a set that is better discarded"),
    "discards": Message("Discarding a set that is worth reclaiming"),
    "wrong-grab": Message("Grabbing the wrong group"),
    "leaves-joker": Message("Leaving a joker in the display"),
    "passes": Message("Passing up a free draw"),
    "needless-draw": Message("Drawing, when passing is better"),
    "draws-blind": Message("Drawing from the deck, when the display has better"),
    "shuns-deck": Message("Drawing from the display, when the deck is better"),
    "new-number": Message("Drawing a new number, when a card fits the hand"),
    "leaves-pair": Message("Drawing a single card, when a pair is better"),
    "needless-pair": Message("Drawing a pair, when a single card is better"),
    "draws-low": Message("Drawing a low card, when a higher one is better"),
    "draws-high": Message("Drawing a high card, when a lower one is better"),
}

_OF_KIND: dict[str, Habit] = {
    "take": "takes",
    "leave": "leaves",
    "reclaim": "reclaims",
    "discard": "discards",
    "grab": "wrong-grab",
    "pass": "passes",
}


def habit_of(game: Game, played: Move, best: Move) -> Habit:
    """Name the first difference between the two moves of the seat to move. It reads only what that seat knows."""
    if played.kind == "play":
        return _of_laying(game, played.cards, best.cards)
    if played.kind == "draw":
        return "needless-draw" if best.kind == "pass" else _of_drawing(game, played.cards, best.cards)
    return _OF_KIND[played.kind]


def _of_laying(game: Game, played: Cards, best: Cards) -> Habit:
    hand, beats = game.hands[game.to_move], game.rules.beats
    tops = [stack[-1] for seat, stack in enumerate(game.stacks) if stack and seat != game.to_move]
    npc_groups = [(number,) * game.npc.count(number) for number in set(game.npc)]

    def traits(cards: Cards) -> dict[tuple[Habit, Habit], int]:
        """Each is keyed by the habit if the played set has more of it than the best, and the habit if it has less."""
        return {
            ("ends-too-soon", "misses-the-end"): len(cards) == len(hand),
            ("spends-jokers", "hoards-jokers"): cards.count(JOKER),
            ("needless-snatch", "misses-snatch"): any(beats(cards, top) for top in tops),
            ("splits-group", "keeps-group-whole"): cards[0] != JOKER and cards.count(cards[0]) < hand.count(cards[0]),
            ("needless-grab", "misses-grab"): any(beats(cards, group) for group in npc_groups),
            ("too-large", "too-small"): len(cards),
            ("too-high", "too-low"): cards[0],
        }

    of_best = traits(best)
    return next(habits[own < of_best[habits]] for habits, own in traits(played).items() if own != of_best[habits])


def _of_drawing(game: Game, played: Cards, best: Cards) -> Habit:
    fitting = {JOKER, *game.hands[game.to_move]}
    if best.count(JOKER) > played.count(JOKER):
        return "leaves-joker"
    if not played:
        return "draws-blind"
    if not best:
        return "shuns-deck"
    if len(played) != len(best):
        return "leaves-pair" if len(played) < len(best) else "needless-pair"
    if fitting.issuperset(best) and not fitting.issuperset(played):
        return "new-number"
    return "draws-low" if played < best else "draws-high"
