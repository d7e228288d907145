"""Asking a bot for its move at one position of a recorded game."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from queue import Empty

from arena.competition.pool import Pool
from arena.game.cards import NotationError
from arena.game.engine import IllegalMoveError
from arena.game.records import FaultKind, Record
from arena.game.replay import game_before
from arena.hosting.hosted_bot import HostedBot
from arena.lab.starters import Language
from arena.lab.trials.faults import TrialFault, illegal_move_fault, running_fault
from arena.lab.trials.games import STARTUP_SECONDS
from arena.reasons import Code, Reason, reason_of
from arena.referee.deals import Dealer
from arena.referee.heat import TICK_SECONDS
from arena.referee.link import ArenaFailedError, Closed, how_it_crashed
from arena.referee.live_game import NOTE_LIMIT, Conduct, LiveGame, fit_to_store
from arena.referee.process import BotProcess, Inbox
from arena.sdk.overhearing import within_the_limit
from arena.text import printable
from arena.v1.bot_pb2 import Answer, FromBot


@dataclass(frozen=True)
class Reply:
    move: str
    note: str
    output: str


class _FaultError(Exception):
    def __init__(self, why: Reason) -> None:
        self.why = why


def ask(
    language: Language, bot: HostedBot, record: Record, move: int, on_tick: Callable[[], None]
) -> Reply | TrialFault:
    """Return what the bot does in place of the seat that has the record's move with this index.

    It is first asked that seat's earlier decisions, so that it remembers the game. Whatever it answers to those, the
    game goes on as recorded.
    """
    seat, seats = game_before(record, move).to_move, range(record.rules.players)
    so_far = replace(record, moves=record.moves[:move], faults=())
    live = LiveGame(
        Dealer(record.rules, "", 0), 0, 0, [Conduct() for _ in seats], [bot.identity for _ in seats], so_far
    )
    inbox = Inbox()
    process = BotProcess(replace(bot, overheard=True), Pool(record.rules).control, STARTUP_SECONDS, inbox)
    with closing(process.link):
        try:
            _next_message(process, inbox, on_tick)
            process.mark_ready(None)
            while live.script:
                if live.game.to_move == seat:
                    _answer_in(live, process, inbox, on_tick)
                live.follow_script()
            answer = _answer_in(live, process, inbox, on_tick)
            live.game.apply(answer.move)
        except (NotationError, IllegalMoveError) as error:
            return illegal_move_fault(language, fit_to_store(reason_of(error)), move)
        except _FaultError as error:
            at = len(live.game.moves) if process.ready else None
            return running_fault(language, fit_to_store(error.why), process.link.output(), at)
    return Reply(live.game.moves[-1], printable(answer.note[:NOTE_LIMIT]), printable(within_the_limit(answer.output)))


def _answer_in(live: LiveGame, process: BotProcess, inbox: Inbox, on_tick: Callable[[], None]) -> Answer:
    process.ask([live])
    process.flush()
    answers = _next_message(process, inbox, on_tick).answers
    if not (answers and process.answered(answers[0].id)):
        raise _death(process, "crash", Reason(Code.MESSAGE_OUT_OF_ORDER))
    if answers[0].error:
        raise _FaultError(process.with_advice("error", Reason(Code.RAISED, traceback=answers[0].error)))
    return answers[0]


def _next_message(process: BotProcess, inbox: Inbox, on_tick: Callable[[], None]) -> FromBot:
    while True:
        on_tick()
        try:
            _, message = inbox.get(timeout=TICK_SECONDS)
        except Empty:
            if how := process.out_of_time(TICK_SECONDS):
                raise _death(process, "timeout", how) from None
            continue
        if isinstance(message, Closed):
            raise (
                ArenaFailedError(message.reason)
                if message.cause == "ours"
                else _death(process, "crash", message.reason)
            )
        if message.crashed:
            raise _death(process, "crash", how_it_crashed(message))
        return message


def _death(process: BotProcess, kind: FaultKind, how: Reason) -> _FaultError:
    return _FaultError(Reason(Code.BOT_ENDED, how=process.with_advice(kind, how)))
