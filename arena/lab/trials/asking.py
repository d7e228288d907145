"""Asking a bot for its move at one position of a recorded game."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

from arena.competition.pool import Pool
from arena.game.cards import NotationError
from arena.game.engine import IllegalMoveError
from arena.game.records import Record
from arena.game.replay import game_before
from arena.hosting.hosted_bot import HostedBot
from arena.lab.interview import BotEndedError, Interview
from arena.lab.starters import Language
from arena.lab.trials.faults import TrialFault, illegal_move_fault, running_fault
from arena.lab.trials.games import STARTUP_SECONDS
from arena.reasons import Code, Reason, reason_of
from arena.referee.live_game import NOTE_LIMIT, LiveGame, fit_to_store
from arena.sdk.overhearing import within_the_limit
from arena.text import printable
from arena.v1.bot_pb2 import Answer


@dataclass(frozen=True)
class Reply:
    move: str
    note: str
    output: str


def ask(
    language: Language, bot: HostedBot, record: Record, move: int, on_tick: Callable[[], None]
) -> Reply | TrialFault:
    """Return what the bot does in place of the seat that has the record's move with this index.

    It is first asked that seat's earlier decisions, so that it remembers the game. Whatever it answers to those, the
    game goes on as recorded.
    """
    seat, control = game_before(record, move).to_move, Pool(record.rules).control
    with closing(Interview(replace(bot, overheard=True), control, on_tick, STARTUP_SECONDS)) as interview:
        live, process = interview.open_game(replace(record, moves=record.moves[:move], faults=())), interview.process
        try:
            interview.await_hello()
            answer = _last_answer(interview, live, seat)
            if not answer.error:
                live.game.apply(answer.move)
                output = printable(within_the_limit(answer.output))
                return Reply(live.game.moves[-1], printable(answer.note[:NOTE_LIMIT]), output)
            why = process.with_advice("error", Reason(Code.RAISED, traceback=answer.error))
        except (NotationError, IllegalMoveError) as error:
            return illegal_move_fault(language, fit_to_store(reason_of(error)), move)
        except BotEndedError as ended:
            why = Reason(Code.BOT_ENDED, how=process.with_advice(ended.kind, ended.how))
        at = len(live.game.moves) if process.ready else None
        return running_fault(language, fit_to_store(why), process.link.output(), at)


def _last_answer(interview: Interview, live: LiveGame, seat: int) -> Answer:
    """Follow the script to its end, or to the bot's first error, and return the answer there."""
    while True:
        if live.game.to_move == seat:
            ((_, answer),) = interview.ask([live])
            if answer.error or not live.script:
                return answer
        live.follow_script()
