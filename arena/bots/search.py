"""`search`: tries each likely move in many games that fit what it has seen, and plays them out by habit."""

from functools import cache
from math import ceil, log2, tanh

from arena import JOKER, Bot, Game, Move, View

PLAYOUTS = 100
"""For a decision among six or more moves. A smaller one gets fewer."""
FULL_EFFORT_SECONDS = 2.0
"""With less on the clock, it cuts back."""

# A lead of this many points counts as most of a win. That is far less noisy than counting wins.
_CLEAR_LEAD = 8
# What the habit's own move starts with, in wins. Without it, noise would often pick a worse one.
_HEAD_START = 2.0

_TAKE, _LEAVE, _RECLAIM, _DISCARD = map(Move.parse, ("take", "leave", "reclaim", "discard"))


class Search(Bot):
    # Every decision of a list has the same time_left, so a short list keeps it true.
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
                world = view.sample(self.rng)  # The same for every move, so that its luck cancels out.
                for move in moves:
                    totals[move] += play_out(world.copy(), move, alert=number % 2 == 1)
            moves = sorted(moves, key=totals.__getitem__, reverse=True)[: ceil(len(moves) / 2)]
        return moves[0]


def is_likely(view: View, move: Move) -> bool:
    """Worth trying: no group split and no joker spent but to snatch or go out, and no card that starts a group."""
    hand, cards = view.hand, move.cards
    if move.kind == "draw":
        return len(cards) != 1 or cards[0] in (*hand, JOKER)
    if move.kind != "play" or len(cards) == len(hand) or (JOKER not in cards and len(cards) == hand.count(cards[0])):
        return True
    return any(top and view.rules.beats(cards, top) for top in (view.tops[seat] for seat in view.opponents))


def play_out(game: Game, move: Move, alert: bool) -> float:
    """How well it ends for the seat that makes the move, from -1 to 1."""
    seat = game.to_move
    game.apply(move)
    while not game.over:
        game.apply(habit(game) if game.to_move == seat else guess(game, alert))
    scores = game.outcome().scores
    return sum(tanh((scores[seat] - score) / _CLEAR_LEAD) for score in scores) / (len(scores) - 1)


def habit(game: Game) -> Move:
    """A quick rule that reads only what the seat to move knows. Its weights were tuned by playing."""
    hand = game.hands[game.to_move]
    if game.phase == "play":
        return _usual_set(game, hand)
    if game.phase == "take-or-leave":
        return _TAKE if game.snatched[-1] == JOKER or game.snatched[0] in hand else _LEAVE
    if game.phase == "reclaim-or-discard":
        return _RECLAIM if game.snatched[-1] == JOKER else _DISCARD
    legal = game.legal_moves()
    best, most = legal[-1], 0  # The last is to pass, or else the deck.
    for move in legal:
        worth = 0
        for card in move.cards:
            worth += 9 if card == JOKER else hand.count(card)
        if worth and worth >= most:
            best, most = move, worth
    return best


def guess(game: Game, alert: bool) -> Move:
    """An opponent's move. It lays its largest group, unless it is `alert` and a group snatches."""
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
    jokers = hand.count(JOKER)
    if jokers == len(hand):
        return _lay(JOKER, 0, jokers)
    if hand[0] == hand[-1 - jokers]:
        return _lay(hand[0], len(hand) - jokers, jokers)
    tops, a_card = [], 0.8
    for seat, stack in enumerate(game.stacks):
        if seat != game.to_move:
            tops += stack[-1:]
            if len(game.hands[seat]) <= 4:  # The end is near, so large sets must go now.
                a_card = 3.0
    best, most = (0, 0, 0), -99.0
    for number in dict.fromkeys(hand[: len(hand) - jokers]):
        held = hand.count(number)
        # Low numbers go first, which keeps the high ones for snatching.
        merit = plain = a_card * held + (1 - number / 10 if held == 1 else -number / 5.5)
        for top in tops:
            missing = len(top) - held
            if top[0] < number and 0 <= missing <= jokers:
                snatch = 1.8 * len(top) + 1 - 1.3 * missing
                if not missing:
                    merit += snatch
                elif plain + snatch > most:
                    best, most = (number, held, missing), plain + snatch
        if merit > most:
            best, most = (number, held, 0), merit
    return _lay(*best)


@cache
def _lay(number: int, count: int, jokers: int) -> Move:
    return Move.parse("play" + f" {number}" * count + " X" * jokers)
