"""A visitor's unrated game against house bots. Whoever holds a game's key may see it and move in it."""

import hashlib
import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import sqrt
from typing import NamedTuple

from sqlalchemy import delete, update

from arena.bots import REVISIONS
from arena.errors import InputError
from arena.game.cards import NotationError
from arena.game.engine import Game, IllegalMoveError
from arena.game.frames import Frame, seat_frame
from arena.game.moves import Move
from arena.game.narration import YOU
from arena.game.outcome import Outcome
from arena.game.records import Record
from arena.game.replay import game_before, replay_positions
from arena.game.rules import Rules
from arena.messages import Message
from arena.referee.deals import Dealer, new_secret
from arena.sdk.bot import Bot, new_instance
from arena.sdk.loader import load_bot
from arena.service.permissions import Actor, Right, require
from arena.store.database import Store
from arena.store.models import HumanGameRow
from arena.store.now import Now
from arena.text import quote

KEPT_SECONDS = 2 * 86400
"""How long a game is kept after its last move."""

# The bots run in the dashboard's process, so their thinking must stay short. `search` goes by its clock: with one
# second left it does a quarter of its usual work, and with next to none it does not search at all. Only one
# visitor at a time gets the second.
_TIME_LEFT, _NO_TIME = 1.0, 0.01
_thinking = threading.Lock()
_BETWEEN_MOVES = " / "


class StaleGameError(InputError):
    """The browser shows a position that is no longer the present one."""

    def __init__(self) -> None:
        super().__init__(Message("the game has moved on in another window, or has expired: reload the page"))


@dataclass(frozen=True)
class HumanGame:
    """All that the visitor's browser is told about the game."""

    id: str
    """This tells it from the same browser's other games, and does not give its key away."""
    rules: Rules
    opponent: str
    seat: int
    names: list[str]
    frames: list[Frame]
    """The table as the visitor saw it, from the move that was asked for to the present."""
    moves: int
    legal: Sequence[Move]
    outcome: Outcome | None


class PlayedSoFar(NamedTuple):
    id: str
    record: Record
    seat: int


def start_game(store: Store, actor: Actor, rules: Rules, opponent: str, earlier_key: str | None) -> str:
    """Deal a game, and return its key. The visitor's earlier game is deleted, and so are all that have expired."""
    require(actor, Right.VISIT)
    if opponent not in REVISIONS:
        raise InputError(
            "{opponent} is not a house bot: choose from {choices}",
            opponent=quote(opponent),
            choices=", ".join(REVISIONS),
        )
    row = HumanGameRow(
        key=secrets.token_hex(16),
        secret=new_secret(),
        rules=rules.name,
        players=rules.players,
        options=list(rules.options),
        opponent=opponent,
        seat=secrets.randbelow(rules.players),
        moves="",
    )
    row.moves = _let_the_bots_move(row, game_before(_record(row), 0))
    old = delete(HumanGameRow).where((HumanGameRow.moved_at < Now() - KEPT_SECONDS) | (HumanGameRow.key == earlier_key))
    with store.write() as session:
        session.execute(old.execution_options(synchronize_session=False))
        session.add(row)
    return row.key


def find_game(store: Store, actor: Actor, key: str) -> HumanGame | None:
    """Return the game as its visitor may see it, or None if it has expired."""
    require(actor, Right.VISIT)
    with store.read() as session:
        row = session.get(HumanGameRow, key)
    return _as_seen(row, since_move=0) if row else None


def played_so_far(store: Store, actor: Actor, key: str) -> PlayedSoFar | None:
    """Return the game with its hidden cards, or None if it has expired. None of it is for the browser until the end."""
    require(actor, Right.VISIT)
    with store.read() as session:
        row = session.get(HumanGameRow, key)
    return PlayedSoFar(_id_of(key), replace(_record(row), bots=tuple(_names(row))), row.seat) if row else None


def make_move(store: Store, actor: Actor, key: str, moves_seen: int, move: str, game_id: str) -> HumanGame:
    """Make the visitor's move and the bots' answers. The browser shows the game `game_id` after `moves_seen` moves.

    A move that is sent again, because its answer was lost, gets that answer.
    """
    require(actor, Right.VISIT)
    with store.read() as session:
        row = session.get(HumanGameRow, key)
    if row is None or game_id != _id_of(key) or moves_seen > len((record := _record(row)).moves):
        raise StaleGameError
    game = game_before(record, moves_seen)
    try:
        game.apply(move)
    except (NotationError, IllegalMoveError) as error:
        raise InputError(str(error)) if moves_seen == len(record.moves) else StaleGameError() from None
    if moves_seen == len(record.moves):
        unchanged = update(HumanGameRow).where(HumanGameRow.key == key, HumanGameRow.moves == row.moves)
        advance = unchanged.values(moves=_let_the_bots_move(row, game), moved_at=Now())
        with store.write() as session:
            session.execute(advance)
    with store.read() as session:
        row = session.get(HumanGameRow, key)
    if row is None or _record(row).moves[moves_seen] != game.moves[moves_seen].text:
        raise StaleGameError
    return _as_seen(row, moves_seen + 1)


def _as_seen(row: HumanGameRow, since_move: int) -> HumanGame:
    names, frames, events_before = _names(row), [], 0
    for game in replay_positions(_record(row)):
        if len(game.moves) >= since_move:
            frames.append(seat_frame(game.view(row.seat), game.to_move, events_before, names))
        events_before = len(game.events)
    return HumanGame(
        id=_id_of(row.key),
        rules=game.rules,
        opponent=row.opponent,
        seat=row.seat,
        names=names,
        frames=frames,
        moves=len(game.moves),
        legal=game.view(row.seat).legal,
        outcome=game.outcome() if game.over else None,
    )


def _id_of(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def _dealer(row: HumanGameRow) -> Dealer:
    return Dealer(Rules.of(row.rules, row.players, row.options), row.secret, 0)


def _record(row: HumanGameRow) -> Record:
    dealer = _dealer(row)
    return Record(dealer.rules, dealer.deck(0), moves=tuple(row.moves.split(_BETWEEN_MOVES)) if row.moves else ())


def _names(row: HumanGameRow) -> list[str]:
    names = [row.opponent if row.players == 2 else f"{row.opponent} {number}" for number in range(1, row.players)]
    return [*names[: row.seat], YOU, *names[row.seat :]]


def _let_the_bots_move(row: HumanGameRow, game: Game) -> str:
    """Play on until the visitor is to move, and return all the game's moves as they are stored."""
    may_think = _thinking.acquire(blocking=False)
    time_left = _TIME_LEFT / sqrt(row.players - 1) if may_think else _NO_TIME
    try:
        while not game.over and game.to_move != row.seat:
            # House bots remember nothing but their view, so each decision can have an instance of its own.
            bot = new_instance(_house_bot(row.opponent), _dealer(row).seeds(len(game.moves))[game.to_move])
            game.apply(bot.choose(game.view(game.to_move, time_left)))
    finally:
        if may_think:
            _thinking.release()
    return _BETWEEN_MOVES.join(move.text for move in game.moves)


@cache
def _house_bot(name: str) -> type[Bot]:
    return load_bot(f"arena.bots.{name}")
