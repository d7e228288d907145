"""`search`: a Monte Carlo search. It tries each likely move in many sampled games, played out by quick rules."""

from functools import cache
from math import ceil, log2, tanh

from arena import JOKER, Bot, Game, Move, View

PLAYOUTS = 100
"""How many games are played out for a decision among six or more moves. A decision among fewer gets fewer."""
FULL_EFFORT_SECONDS = 2.0
"""With less than this on its clock, the bot plays out fewer games."""

# A lead of this many points counts as most of a win. That is far less noisy than counting wins.
_CLEAR_LEAD = 8
# The move that `habit` picks starts with this many wins. Without them, noise would often favour a worse move.
_HEAD_START = 2.0

_TAKE, _LEAVE, _RECLAIM, _DISCARD = map(Move.parse, ("take", "leave", "reclaim", "discard"))


class Search(Bot):
    # All the decisions in one message carry the same time_left, so it stays accurate only if there are few.
    max_games = 4

    def choose(self, view: View) -> Move:
        usual = habit(view.sample(self.rng))
        moves = list(dict.fromkeys([usual, *(move for move in view.legal if is_likely(view, move))]))
        effort = 1.0 if view.time_left is None else min(view.time_left / FULL_EFFORT_SECONDS, 1) ** 2
        playouts = effort * PLAYOUTS * min((len(moves) + 2) / 8, 1)
        if playouts < len(moves):
            return usual
        # Successive halving: each round spends as much as the last, on the better half of the moves.
        totals, rounds = dict.fromkeys(moves, 0.0) | {usual: _HEAD_START}, ceil(log2(len(moves)))
        while len(moves) > 1:
            for number in range(max(round(playouts / rounds / len(moves)), 1)):
                # Every move is tried in the same sampled game, so that the luck of the sample cancels out.
                world = view.sample(self.rng)
                for move in moves:
                    totals[move] += play_out(world.copy(), move, alert=number % 2 == 1)
            moves = sorted(moves, key=totals.__getitem__, reverse=True)[: ceil(len(moves) / 2)]
        return moves[0]


def is_likely(view: View, move: Move) -> bool:
    """Return whether a move is worth searching.

    A play is not if it splits a group or spends a joker, unless it snatches or empties the hand. A draw is not if it
    takes a single card that starts a new group.
    """
    hand, cards = view.hand, move.cards
    if move.kind == "draw":
        return len(cards) != 1 or cards[0] in (*hand, JOKER)
    if move.kind != "play" or len(cards) == len(hand) or (JOKER not in cards and len(cards) == hand.count(cards[0])):
        return True
    return any(top and view.rules.beats(cards, top) for top in (view.tops[seat] for seat in view.opponents))


def play_out(game: Game, move: Move, alert: bool) -> float:
    """Make the move and play the game to its end. Return how well the seat that moved does, from -1 to 1."""
    seat = game.to_move
    game.apply(move)
    while not game.over:
        game.apply(habit(game) if game.to_move == seat else guess(game, alert))
    scores = game.outcome().scores
    return sum(tanh((scores[seat] - score) / _CLEAR_LEAD) for score in scores) / (len(scores) - 1)


def habit(game: Game) -> Move:
    """Pick a move by a quick rule that reads only what the seat to move knows. Its weights were tuned by playing."""
    hand = game.hands[game.to_move]
    if game.phase == "play":
        return _usual_set(game, hand)
    if game.phase == "take-or-leave":
        return _TAKE if game.snatched[-1] == JOKER or game.snatched[0] in hand else _LEAVE
    if game.phase == "reclaim-or-discard":
        return _RECLAIM if game.snatched[-1] == JOKER else _DISCARD
    legal = game.legal_moves()
    best, best_value = legal[-1], 0  # The last legal move is the default: a pass if allowed, or else the deck.
    for move in legal:
        usefulness = 0
        for card in move.cards:
            usefulness += 9 if card == JOKER else hand.count(card)
        if usefulness and usefulness >= best_value:
            best, best_value = move, usefulness
    return best


def guess(game: Game, alert: bool) -> Move:
    """Guess an opponent's move. It lays its largest group, unless it is `alert` and one of its groups snatches."""
    hand = game.hands[game.to_move]
    if game.phase == "reclaim-or-discard" and len(game.snatched) >= 3:
        return _RECLAIM
    numbers = hand[: len(hand) - hand.count(JOKER)]
    if game.phase != "play" or not numbers or numbers[0] == numbers[-1]:
        return habit(game)
    for seat, stack in enumerate(game.stacks if alert else ()):
        if stack and seat != game.to_move and len(top := stack[-1]) > 1:
            for number in dict.fromkeys(numbers):
                if number > top[0] and hand.count(number) == len(top):
                    return _lay(number, len(top), 0)
    number = max(numbers, key=hand.count)
    return _lay(number, hand.count(number), 0)


def _usual_set(game: Game, hand: list[int]) -> Move:
    """Pick the set that `habit` lays, by weighing each group's size, its number and what it would snatch."""
    jokers = hand.count(JOKER)
    if jokers == len(hand):
        return _lay(JOKER, 0, jokers)
    if hand[0] == hand[-1 - jokers]:
        return _lay(hand[0], len(hand) - jokers, jokers)
    tops, weight_per_card = [], 0.8
    for seat, stack in enumerate(game.stacks):
        if seat != game.to_move:
            tops += stack[-1:]
            if len(game.hands[seat]) <= 4:  # The end is near, so large sets must go now.
                weight_per_card = 3.0
    best, best_value = (0, 0, 0), -99.0
    for number in dict.fromkeys(hand[: len(hand) - jokers]):
        held = hand.count(number)
        # Low numbers go first, which keeps the high ones for snatching.
        merit = without_snatch = weight_per_card * held + (1 - number / 10 if held == 1 else -number / 5.5)
        for top in tops:
            missing = len(top) - held
            if top[0] < number and 0 <= missing <= jokers:
                snatch = 1.8 * len(top) + 1 - 1.3 * missing
                if not missing:
                    merit += snatch
                elif without_snatch + snatch > best_value:
                    best, best_value = (number, held, missing), without_snatch + snatch
        if merit > best_value:
            best, best_value = (number, held, 0), merit
    return _lay(*best)


@cache
def _lay(number: int, count: int, jokers: int) -> Move:
    """Return the move that lays `count` cards of `number` with `jokers` jokers."""
    return Move.parse("play" + f" {number}" * count + " X" * jokers)
