"""A visitor's unrated game against house bots."""

import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import sqrt

from arena.bots import REVISIONS
from arena.errors import InputError
from arena.game.cards import NotationError
from arena.game.engine import Game, IllegalMoveError
from arena.game.frames import Frame, seat_frame
from arena.game.moves import Move
from arena.game.narration import YOU
from arena.game.outcome import Outcome
from arena.game.rules import Rules
from arena.referee.deals import Dealer, new_secret
from arena.sdk.bot import Bot, new_instance
from arena.sdk.loader import load_bot
from arena.service.games import plays
from arena.store.database import Store
from arena.store.models import PlayRow
from arena.text import quote

# The bots run in the dashboard's process, and `search` goes by its clock: with one second, it does a quarter of its
# work, and with next to none it plays by habit. Only one visitor at a time gets the second.
_TIME_LEFT, _NO_TIME = 1.0, 0.01
_thinking = threading.Lock()


@dataclass(frozen=True)
class Sitting:
    """All that the browser is told."""

    rules: Rules
    seat: int
    names: list[str]
    frames: list[Frame]
    """From the move asked for to the present."""
    moves: int
    legal: Sequence[Move]
    outcome: Outcome | None


def sit_down(store: Store, rules: Rules, opponent: str, earlier_key: str | None) -> str:
    """Returns the key to the game, which takes the place of the visitor's earlier one."""
    if opponent not in REVISIONS:
        raise InputError(f"{quote(opponent)} is not a house bot: choose from {', '.join(REVISIONS)}")
    row = PlayRow(
        key=secrets.token_hex(16), secret=new_secret(), opponent=opponent, seat=secrets.randbelow(rules.players)
    )
    row.rules, row.players, row.options = rules.name, rules.players, list(rules.options)
    row.moves = " / ".join(_with_the_bots_moves(row, _dealt(row)))
    with store.write() as session:
        plays.add(session, row, earlier_key)
    return row.key


def sitting(store: Store, key: str, since: int = 0) -> Sitting | None:
    """None if the game has expired."""
    with store.read() as session:
        row = plays.find(session, key)
    if row is None:
        return None
    game, names, frames, events = _dealt(row), _names(row), [], 0
    for number, move in enumerate([None, *_moves(row)]):
        if move:
            events = len(game.events)
            game.apply(move)
        if number >= since:
            frames.append(seat_frame(game.view(row.seat), game.to_move, events, names))
    legal, outcome = game.view(row.seat).legal, game.outcome() if game.over else None
    return Sitting(game.rules, row.seat, names, frames, len(game.moves), legal, outcome)


def make_move(store: Store, key: str, number: int, move: str) -> Sitting:
    """`number` is how many moves the browser knows of. The bots answer before this returns."""
    with store.read() as session:
        row = plays.find(session, key)
    stale = InputError("the game has moved on in another window, or has expired: reload the page")
    if row is None or number != len(_moves(row)):
        raise stale
    game = _dealt(row)
    for played in _moves(row):
        game.apply(played)
    try:
        game.apply(move)
    except (NotationError, IllegalMoveError) as error:
        raise InputError(str(error)) from None
    moves = " / ".join(_with_the_bots_moves(row, game))
    with store.write() as session:
        stored = plays.advance(session, row, moves)
    if not stored or (after := sitting(store, key, number + 1)) is None:
        raise stale
    return after


def _dealer(row: PlayRow) -> Dealer:
    return Dealer(Rules.of(row.rules, row.players, row.options), row.secret, 0)


def _dealt(row: PlayRow) -> Game:
    dealer = _dealer(row)
    return Game(dealer.rules, dealer.deck(0))


def _moves(row: PlayRow) -> list[str]:
    return row.moves.split(" / ") if row.moves else []


def _names(row: PlayRow) -> list[str]:
    names = [row.opponent if row.players == 2 else f"{row.opponent} {number}" for number in range(1, row.players)]
    return [*names[: row.seat], YOU, *names[row.seat :]]


def _with_the_bots_moves(row: PlayRow, game: Game) -> list[str]:
    """House bots remember nothing but their view, so each decision can have an instance of its own."""
    may_think = _thinking.acquire(blocking=False)
    time_left = _TIME_LEFT / sqrt(row.players - 1) if may_think else _NO_TIME
    try:
        while not game.over and game.to_move != row.seat:
            bot = new_instance(_house_bot(row.opponent), _dealer(row).seeds(len(game.moves))[game.to_move])
            game.apply(bot.choose(game.view(game.to_move, time_left)))
    finally:
        if may_think:
            _thinking.release()
    return [move.text for move in game.moves]


@cache
def _house_bot(name: str) -> type[Bot]:
    return load_bot(f"arena.bots.{name}")
