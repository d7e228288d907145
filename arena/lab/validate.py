"""The test that a bot must pass: its build, its start, and a few games of each kind that it enters."""

from collections.abc import Callable, Sequence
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
from arena.hosting.in_process import InProcessBot
from arena.hosting.sandbox.bubblewrap import Sandbox
from arena.hosting.sandbox.setup import require_that_bots_can_start
from arena.lab.memory_need import MeasuredBot, MemoryNeed
from arena.reasons import Code, Reason
from arena.referee.deals import Dealer
from arena.referee.link import RunnableBot
from arena.referee.live_game import LiveGame
from arena.referee.match import Referee
from arena.text import printable

GAMES_OF_EACH_KIND = 6
# The verdict says how many games fit into the bot's memory only if they are fewer than this.
_FEW_GAMES = 64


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
    memory: MemoryNeed | None = None
    """What the bot needed in the most demanding kind of game, if it passed."""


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
    verdict = _build_and_play(source, entered, sandbox, secret, on_tick)
    return replace(verdict, summary=with_notes(verdict.summary, source.notes))


def with_notes(summary: Reason, notes: Sequence[Reason]) -> Reason:
    """Return a verdict's summary with each of the notes on a line below it."""
    for note in notes:
        summary = Reason(Code.WITH_NOTE, verdict=summary, note=note)
    return summary


def _build_and_play(
    source: BotSource, entered: EnteredGames, sandbox: Sandbox | None, secret: str, on_tick: Callable[[], None]
) -> Verdict:
    try:
        built = build(source.files, sandbox, on_tick)
    except BuildError as error:
        return Verdict(
            passed=False, summary=Reason(Code.VALIDATION_BUILD_FAILED, why=error.reason), build_log=error.log
        )
    kinds = entered.games()
    # The smallest classic table is played once more with all the options on.
    kinds += [Rules.of("classic", rules.players, OPTIONS) for rules in kinds if not rules.duel][:1]
    needs = []
    with replace(source, built=built.files).unpacked(sandbox) as bot:
        for table, rules in enumerate(kinds):
            measured = MeasuredBot(bot)
            if failure := _first_failure(measured, Dealer(rules, secret, table), sandbox, on_tick):
                return replace(failure, build_log=built.log)
            needs.append(measured.need())
    summary = Reason(Code.VALIDATION_PASSED, games=len(kinds) * GAMES_OF_EACH_KIND, entered=str(entered))
    memory = MemoryNeed.greatest(needs)
    if sandbox and (games := memory.games_within(sandbox.limits.memory_mib)) < min(_FEW_GAMES, measured.max_games):
        note = Reason(Code.GAMES_AT_ONCE, mib=round(memory.game_mib), limit=sandbox.limits.memory_mib, games=games)
        summary = with_notes(summary, [note])
    return Verdict(passed=True, summary=summary, build_log=built.log, built=built.files, memory=memory)


def _first_failure(
    bot: MeasuredBot, dealer: Dealer, sandbox: Sandbox | None, on_tick: Callable[[], None]
) -> Verdict | None:
    """Play the games of one kind against house bots. Return the verdict if the bot fails, or else None.

    The first game is played alone and the others together, which shows how much memory one more game takes.
    """
    rules = dealer.rules
    partners = [InProcessBot(f"house {n}", Random if n % 2 else Greedy) for n in range(1, rules.players)]
    bots: list[RunnableBot] = [bot, *partners]
    ended: list[LiveGame] = []

    def tick(_: int) -> None:
        bot.measure()
        on_tick()

    def game_over(live: LiveGame) -> None:
        bot.measure()
        ended.append(live)

    rotation, later_deals = dealer.table % rules.players, range(1, GAMES_OF_EACH_KIND)
    # Two deaths are enough to find the game that kills the bot: after the first, games are asked one at a time.
    with Referee(dealer, bots, Pool(rules).control, on_tick=tick, on_game=game_over, max_deaths=2) as referee:
        records = referee.play_rotation(range(1), rotation)
        if referee.failed_to_start(0):
            require_that_bots_can_start(sandbox)
        if startup := referee.startup_failure(0):
            how, output = startup
            code = Code.VALIDATION_MODULE_MISSING if "ModuleNotFoundError" in output else Code.VALIDATION_START_FAILED
            return Verdict(passed=False, summary=Reason(code, how=printable(how)), output=output)
        if not records[0].faults:
            fitting = bot.need().games_within(sandbox.limits.memory_mib) if sandbox else len(later_deals)
            referee.in_flight = min(fitting, len(later_deals))
            bot.begin_playing_together(referee.in_flight)
            records |= referee.play_rotation(later_deals, rotation)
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
