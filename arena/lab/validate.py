"""The test that a bot must pass: its build, its start, and a few games of each kind that it enters."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from arena.bots.greedy import Greedy
from arena.bots.random import Random
from arena.competition.entered_games import EnteredGames
from arena.competition.pool import Pool
from arena.game.records import Fault, Record
from arena.game.replay import game_before
from arena.game.rules import OPTIONS, Rules
from arena.hosting.bot_source import BotSource
from arena.hosting.build import BuildError, build
from arena.hosting.bundle import Files
from arena.hosting.hosted_bot import HostedBot
from arena.hosting.in_process import InProcessBot
from arena.hosting.sandbox.bubblewrap import Sandbox
from arena.reasons import Code, Reason
from arena.referee.deals import Dealer
from arena.referee.link import RunnableBot
from arena.referee.live_game import LiveGame
from arena.referee.match import Referee
from arena.text import printable

GAMES_OF_EACH_KIND = 6


@dataclass(frozen=True)
class Verdict:
    """The result of a validation."""

    passed: bool
    summary: Reason
    position: str = ""
    """The table as the bot saw it at its fault, as text."""
    output: str = ""
    """The end of what the bot printed before it failed."""
    build_log: str = ""
    record: str = ""
    """The record of the game with the fault, as JSON."""
    built: Files = field(default_factory=dict)
    """The files that the build added or changed, if the bot passed."""


def validate(
    source: BotSource,
    entered: EnteredGames,
    sandbox: Sandbox | None,
    secret: str,
    on_tick: Callable[[], None] = lambda: None,
) -> Verdict:
    """Build the bot, and let it play each kind of game that it enters, with deals from `secret`.

    It passes if it forfeits none. `on_tick` is called often, and may raise to abandon the validation.
    """
    try:
        built = build(source.files, sandbox, on_tick)
    except BuildError as error:
        return Verdict(
            passed=False, summary=Reason(Code.VALIDATION_BUILD_FAILED, why=error.reason), build_log=error.log
        )
    kinds = entered.games()
    # The smallest classic table is played once more with all the options on.
    kinds += [Rules.of("classic", rules.players, OPTIONS) for rules in kinds if not rules.duel][:1]
    with replace(source, built=built.files).unpacked(sandbox) as bot:
        for table, rules in enumerate(kinds):
            if failure := _first_failure(bot, Dealer(rules, secret, table), on_tick):
                return replace(failure, build_log=built.log)
    summary = Reason(Code.VALIDATION_PASSED, games=len(kinds) * GAMES_OF_EACH_KIND, entered=str(entered))
    return Verdict(passed=True, summary=summary, build_log=built.log, built=built.files)


def _first_failure(bot: HostedBot, dealer: Dealer, on_tick: Callable[[], None]) -> Verdict | None:
    """Play the games of one kind against house bots. Return the verdict if the bot fails, or else None."""
    rules = dealer.rules
    partners = [InProcessBot(f"house {n}", Random if n % 2 else Greedy) for n in range(1, rules.players)]
    bots: list[RunnableBot] = [bot, *partners]
    ended: list[LiveGame] = []
    # Two deaths are enough to find the game that kills the bot: after the first, games are asked one at a time.
    with Referee(
        dealer,
        bots,
        Pool(rules).control,
        on_tick=lambda _: on_tick(),
        on_game=ended.append,
        max_deaths=2,
    ) as referee:
        records = referee.play_rotation(range(GAMES_OF_EACH_KIND), dealer.table % rules.players)
        if startup := referee.startup_failure(0):
            how, output = startup
            code = Code.VALIDATION_MODULE_MISSING if "ModuleNotFoundError" in output else Code.VALIDATION_START_FAILED
            return Verdict(passed=False, summary=Reason(code, how=printable(how)), output=output)
    # Games that it forfeited only for dying in other games come last, since they would not show the cause.
    for live in sorted(ended, key=lambda live: (bool(live.expelled), live.deal)):
        if fault := live.faults.get(live.seating.index(0)):
            return _verdict_for_fault(records[live.deal], fault)
    return None


def fault_reason(fault: Fault) -> Reason:
    """Describe a fault for the bot's author, as the end of a sentence about its game."""
    if fault.kind == "error":
        return Reason(Code.FAULT_ERROR, move=fault.move, traceback=fault.reason)
    return Reason(Code.FAULT, move=fault.move, detail=fault.reason)


def _verdict_for_fault(record: Record, fault: Fault) -> Verdict:
    game = game_before(record, fault.move)
    summary = Reason(Code.VALIDATION_FORFEITED, rules=str(record.rules), fault=fault_reason(fault))
    return Verdict(
        passed=False, summary=summary, position=str(game.view(fault.seat)), output=fault.output, record=record.to_json()
    )
