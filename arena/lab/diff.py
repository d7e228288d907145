"""`arena diff`: asking two bots about the same decisions, to find where they choose differently."""

import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty
from typing import NamedTuple, NoReturn

from arena.errors import ArenaError
from arena.game.cards import NotationError
from arena.game.moves import Move
from arena.game.records import Record
from arena.game.replay import replay_positions
from arena.hosting.bot_source import BotSource
from arena.referee.clock import TimeControl
from arena.referee.deals import Dealer
from arena.referee.heat import TICK_SECONDS
from arena.referee.link import STARTUP_SECONDS, Closed, RunnableBot
from arena.referee.live_game import NOTE_LIMIT, Conduct, LiveGame
from arena.referee.process import BotProcess, Inbox
from arena.v1.bot_pb2 import Answer, FromBot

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
        with source.in_place() as bot:
            choices.append(_Interview(bot, control).choices(records))
    diff = Diff()
    for number, record in enumerate(records):
        for move, game in zip(range(len(record.moves)), replay_positions(record), strict=False):
            first, second = (own[number, move] for own in choices)
            differ = first.move != second.move
            diff.decisions[game.phase] += differ or len(game.legal_moves()) > 1
            if differ:
                diff.disagreements.append(Disagreement(number + 1, move, game.to_move, game.phase, first, second))
    return diff


class _Interview:
    """Takes one process of a bot through recorded games from each seat. They go on as recorded, whatever it answers."""

    def __init__(self, bot: RunnableBot, control: TimeControl | None) -> None:
        self._bot, self._inbox = bot, Inbox()
        self._process = BotProcess(bot, control, STARTUP_SECONDS, self._inbox)
        self._seats: dict[LiveGame, tuple[int, int]] = {}
        """For each open game, the index of its record and the bot's seat."""
        self._next_tick = time.monotonic() + TICK_SECONDS

    def choices(self, records: Sequence[Record]) -> dict[tuple[int, int], Choice]:
        """Return the bot's choices, by the indexes of the record and the move."""
        process, choices = self._process, {}
        unopened = deque((index, seat) for index, record in enumerate(records) for seat in range(record.rules.players))
        try:
            room = min(max(self._next_message().hello.max_games, 1), _GAMES_AT_ONCE)
            process.mark_ready(None)
            while unopened or self._seats:
                while unopened and len(self._seats) < room:
                    self._open(records, *unopened.popleft())
                process.ask(list(self._games_to_decide()))
                process.flush()
                while process.open:
                    for answer in self._next_message().answers:
                        live = process.answered(answer.id) or self._fail(f"answered {answer.id}, which is not open")
                        choices[self._seats[live][0], len(live.game.moves)] = _choice(answer)
                        live.follow_script()
        finally:
            process.link.close()
        return choices

    def _open(self, records: Sequence[Record], index: int, seat: int) -> None:
        record, seats = records[index], records[index].rules.players
        # The dealer only makes up the seeds of a record that has none.
        dealer = Dealer(record.rules, "diff", index)
        self._seats[LiveGame(dealer, 0, 0, [Conduct()] * seats, [self._bot.identity] * seats, record)] = index, seat

    def _games_to_decide(self) -> Iterator[LiveGame]:
        for live, (_, seat) in list(self._seats.items()):
            while live.script and live.game.to_move != seat:
                live.follow_script()
            if live.script:
                yield live
            else:
                self._process.tell_result(live)
                del self._seats[live]

    def _next_message(self) -> FromBot:
        while True:
            if time.monotonic() >= self._next_tick:
                self._next_tick = time.monotonic() + TICK_SECONDS
                if how := self._process.out_of_time(waited=TICK_SECONDS):
                    self._fail(str(how))
            try:
                _, message = self._inbox.get(timeout=TICK_SECONDS)
            except Empty:
                continue
            if isinstance(message, Closed) or message.crashed:
                self._fail(str(message.reason if isinstance(message, Closed) else message.crashed))
            return message

    def _fail(self, how: str) -> NoReturn:
        raise ArenaError(f"{self._bot.name} {how}\n{self._process.link.output()}".rstrip())


def _choice(answer: Answer) -> Choice:
    move = "error: " + answer.error.strip().rpartition("\n")[2] if answer.error else answer.move
    with suppress(NotationError):
        move = Move.parse(move).text
    return Choice(move[:NOTE_LIMIT], answer.note[:NOTE_LIMIT])
