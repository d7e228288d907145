"""`arena diff`: asking two bots about the same decisions, to find where they choose differently."""

from collections import Counter, deque
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.errors import ArenaError
from arena.game.cards import NotationError
from arena.game.moves import Move
from arena.game.records import Record
from arena.game.replay import replay_positions
from arena.hosting.bot_source import BotSource
from arena.lab.interview import BotEndedError, Interview
from arena.referee.clock import TimeControl
from arena.referee.live_game import NOTE_LIMIT, LiveGame
from arena.v1.bot_pb2 import Answer

_GAMES_AT_ONCE = 100


class Choice(NamedTuple):
    move: str
    """The move, or the last line of the bot's error."""
    note: str


class Disagreement(NamedTuple):
    game: int
    """Counted from 1."""
    move: int
    seat: int
    phase: str
    new: Choice
    old: Choice


@dataclass
class Diff:
    decisions: Counter[str] = field(default_factory=Counter)
    """By phase, how many decisions had more than one legal move."""
    disagreements: list[Disagreement] = field(default_factory=list)


def diff_bots(new: BotSource, old: BotSource, records: Sequence[Record], control: TimeControl | None) -> Diff:
    """Ask both bots about every decision of the games, which must be legal and finished."""
    choices = []
    for source in (new, old):
        with source.in_place() as bot, closing(Interview(bot, control)) as interview:
            try:
                choices.append(_choices(interview, records))
            except BotEndedError as ended:
                raise ArenaError(f"{bot.name} {ended.how}\n{interview.process.link.output()}".rstrip()) from None
    diff = Diff()
    for number, record in enumerate(records):
        for move, game in zip(range(len(record.moves)), replay_positions(record), strict=False):
            first, second = (own[number, move] for own in choices)
            differ = first.move != second.move
            diff.decisions[game.phase] += differ or len(game.legal_moves()) > 1
            if differ:
                diff.disagreements.append(Disagreement(number + 1, move, game.to_move, game.phase, first, second))
    return diff


def _choices(interview: Interview, records: Sequence[Record]) -> dict[tuple[int, int], Choice]:
    """Take the bot through the games from each seat. They go on as recorded, whatever it answers.

    Returns its choices, by the indexes of the record and the move.
    """
    unopened = deque((index, seat) for index, record in enumerate(records) for seat in range(record.rules.players))
    room, choices = min(interview.await_hello(), _GAMES_AT_ONCE), {}
    open_games: dict[LiveGame, tuple[int, int]] = {}
    while unopened or open_games:
        while unopened and len(open_games) < room:
            index, seat = unopened.popleft()
            open_games[interview.open_game(records[index], index)] = index, seat
        for live, (_, seat) in list(open_games.items()):
            while live.script and live.game.to_move != seat:
                live.follow_script()
            if not live.script:
                interview.process.tell_result(live)
                del open_games[live]
        for live, answer in interview.ask(list(open_games)):
            choices[open_games[live][0], len(live.game.moves)] = _choice(answer)
            live.follow_script()
    return choices


def _choice(answer: Answer) -> Choice:
    move = "error: " + answer.error.strip().rpartition("\n")[2] if answer.error else answer.move
    with suppress(NotationError):
        move = Move.parse(move).text
    return Choice(move[:NOTE_LIMIT], answer.note[:NOTE_LIMIT])
