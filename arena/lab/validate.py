"""The test that a bot must pass: its build, its start, and a few games of each kind that it enters."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from arena.bots.greedy import Greedy
from arena.bots.random import Random
from arena.competition.entered_games import EnteredGames
from arena.competition.pool import Pool
from arena.game.records import Fault, Record
from arena.game.replay import game_before
from arena.game.rules import OPTIONS, Rules, rules_as_reason
from arena.hosting.bot_names import claim_name
from arena.hosting.bot_source import BotSource
from arena.hosting.build import BuildError, build
from arena.hosting.bundle import Files
from arena.hosting.in_process import InProcessBot
from arena.hosting.sandbox.base import Sandbox
from arena.hosting.sandbox.setup import require_that_bots_can_start
from arena.lab.memory_need import MeasuredBot, MemoryNeed
from arena.reasons import Code, Reason
from arena.referee.clock import TimeControl
from arena.referee.deals import Dealer
from arena.referee.link import RunnableBot
from arena.referee.live_game import LiveGame
from arena.referee.match import Referee
from arena.referee.pace import Pace

GAMES_OF_EACH_KIND = 6
SECONDS_FOR_EACH_KIND = 2
"""A slow bot plays only as many games of each kind as fit into this time, since others wait for their verdicts."""
# The verdict says how many games fit into the bot's memory only if they are fewer than this.
_FEW_GAMES = 64
_MESSAGE_SECONDS = 0.000_2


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
    paces: dict[Rules, Pace] = field(default_factory=dict)
    """Its pace in each kind of game, if it passed."""


@dataclass(frozen=True)
class Interim:
    """How far a validation has got, after the build or after a kind of game."""

    build_log: str
    built: Files
    kinds_passed: int = 0
    memory: MemoryNeed = MemoryNeed(0, 0)  # noqa: RUF009
    paces: dict[Rules, Pace] = field(default_factory=dict)
    games: int = 0


def validate(
    source: BotSource,
    entered: EnteredGames,
    sandbox: Sandbox | None,
    secret: str,
    on_tick: Callable[[], None] = lambda: None,
    on_interim: Callable[[Interim], None] = lambda interim: None,
    so_far: Interim | None = None,
) -> Verdict:
    """Build the bot, and let it play each kind of game that it enters, with deals from `secret`.

    It passes if it forfeits none. `on_tick` is called often, and `on_interim` before each kind of game. Both may raise
    to abandon the validation, which can later go on from an interim that is given as `so_far`.
    """
    try:
        if so_far is None:
            built = build(source.files, sandbox, on_tick)
            so_far = Interim(built.log, built.files)
    except BuildError as error:
        summary = Reason(Code.VALIDATION_BUILD_FAILED, why=error.reason)
        verdict = Verdict(passed=False, summary=summary, build_log=error.log)
    else:
        verdict = _play_all_kinds(source, entered, sandbox, secret, on_tick, on_interim, so_far)
    return replace(verdict, summary=with_notes(verdict.summary, source.notes))


def with_notes(summary: Reason, notes: Sequence[Reason]) -> Reason:
    """Return a verdict's summary with each of the notes on a line below it."""
    for note in notes:
        summary = Reason(Code.WITH_NOTE, verdict=summary, note=note)
    return summary


def _play_all_kinds(
    source: BotSource,
    entered: EnteredGames,
    sandbox: Sandbox | None,
    secret: str,
    on_tick: Callable[[], None],
    on_interim: Callable[[Interim], None],
    so_far: Interim,
) -> Verdict:
    kinds = entered.games()
    # The smallest classic table is played once more with all the options on.
    kinds += [Rules.of("classic", rules.players, OPTIONS) for rules in kinds if not rules.duel][:1]
    with replace(source, built=so_far.built).unpacked(sandbox) as bot:
        for table, rules in list(enumerate(kinds))[so_far.kinds_passed :]:
            on_interim(so_far)
            measured = MeasuredBot(bot)
            outcome = _play_one_kind(measured, Dealer(rules, secret, table), sandbox, on_tick)
            if isinstance(outcome, Verdict):
                return replace(outcome, build_log=so_far.build_log)
            pace, games = outcome
            # With one game, what a bot loads at its first move would be taken for that game's need.
            memory = MemoryNeed.greatest([so_far.memory, measured.need()]) if games > 1 else so_far.memory
            paces = so_far.paces if rules.options else so_far.paces | {rules: pace}
            so_far = Interim(so_far.build_log, so_far.built, table + 1, memory, paces, so_far.games + games)
    summary = Reason(Code.VALIDATION_PASSED, games=so_far.games, entered=entered.as_reason())
    memory = so_far.memory
    if sandbox and (games := memory.games_within(sandbox.limits.memory_mib)) < min(_FEW_GAMES, measured.max_games):
        note = Reason(Code.GAMES_AT_ONCE, mib=round(memory.game_mib), limit=sandbox.limits.memory_mib, games=games)
        summary = with_notes(summary, [note])
    return Verdict(
        passed=True, summary=summary, build_log=so_far.build_log, built=so_far.built, memory=memory, paces=so_far.paces
    )


def _play_one_kind(
    bot: MeasuredBot, dealer: Dealer, sandbox: Sandbox | None, on_tick: Callable[[], None]
) -> Verdict | tuple[Pace, int]:
    """Play the games of one kind against house bots. Return a failing verdict, or the pace and their number.

    The first game is played alone and the others together, which shows how much memory one more game takes.
    """
    rules, taken = dealer.rules, {bot.name}
    partners = [
        InProcessBot(claim_name(f"house {n}", taken), Random if n % 2 else Greedy) for n in range(1, rules.players)
    ]
    bots: list[RunnableBot] = [bot, *partners]
    ended: list[LiveGame] = []
    slept, ticked = 0.0, time.monotonic()

    def tick(_: int) -> None:
        nonlocal slept, ticked
        # The clock misses short sleeps, but they hold the worker as long as thinking does.
        process, before, ticked = referee.players[bot.name].process, ticked, time.monotonic()
        slept += ticked - before if process and process.open and process.ready and process.link.asleep() else 0
        bot.measure()
        on_tick()

    def game_over(live: LiveGame) -> None:
        bot.measure()
        ended.append(live)

    rotation, control = dealer.table % rules.players, Pool(rules).control
    # Two deaths are enough to find the game that kills the bot: after the first, games are asked one at a time.
    with Referee(dealer, bots, control, on_tick=tick, on_game=game_over, max_deaths=2) as referee:
        player, (first,) = referee.players[bot.name], referee.play_rotation(range(1), rotation)
        records = [first]
        if player.failed_to_start:
            require_that_bots_can_start(sandbox)
        if startup := player.startup_failure:
            how, output = startup
            code = Code.VALIDATION_MODULE_MISSING if "ModuleNotFoundError" in output else Code.VALIDATION_START_FAILED
            summary = Reason(code, how=how)
            if code == Code.VALIDATION_START_FAILED and (error := _python_error(output)):
                summary = Reason(Code.WITH_NOTE, verdict=error, note=summary)
            return Verdict(passed=False, summary=summary, output=output)
        later_deals = range(1, _games_to_play(dealer, player.pace.recent(), slept, control))
        if later_deals and not first.faults:
            fitting = bot.need().games_within(sandbox.limits.memory_mib) if sandbox else len(later_deals)
            referee.set_in_flight(in_flight := min(fitting, len(later_deals)))
            bot.begin_playing_together(in_flight)
            records += referee.play_rotation(later_deals, rotation)
    # Games that it forfeited only for dying in other games come last, since they would not show the cause.
    for live in sorted(ended, key=lambda live: (bool(live.expelled), live.deal)):
        if fault := live.faults.get(live.seating.index(0)):
            return _verdict_for_fault(records[live.deal], fault)
    pace = player.pace.measured() or Pace()
    # These few games go one or two decisions to a message, which a heat's full batches do not pay for.
    move_seconds = max(pace.move_seconds - _MESSAGE_SECONDS, min(pace.move_seconds, Pace().move_seconds))
    memory_mib = bot.usual_mib(sandbox.limits.memory_mib if sandbox else None)
    return Pace(pace.start_seconds, move_seconds, memory_mib), len(records)


def _games_to_play(dealer: Dealer, pace: Pace, slept: float, control: TimeControl | None) -> int:
    if control and pace.move_seconds > control.increment:
        return GAMES_OF_EACH_KIND  # It lives off its bank, which must be seen to last.
    # It takes two more games to measure the memory of one, which is done once.
    fewest = 3 if dealer.table == 0 else 1
    fitting = int(SECONDS_FOR_EACH_KIND / (pace.game_seconds(dealer.rules) + slept))
    return min(max(fitting, fewest), GAMES_OF_EACH_KIND)


def _python_error(output: str) -> Reason | None:
    """Return the error with which a traceback ends, and its place in the bot's own files."""
    errors = re.findall(r"^\w*(?:Error|Exception)\b.{0,200}", output, re.MULTILINE)
    places = re.findall(r'File "(?:[^"]*/bot/)?([^"/<][^"]{0,200})", line ([0-9]{1,6})', output)
    if not (errors and places):
        return None
    return Reason(Code.VALIDATION_START_RAISED, error=errors[-1].rstrip("."), file=places[-1][0], line=places[-1][1])


def fault_reason(fault: Fault) -> Reason:
    """Describe a fault for the bot's author, as the end of a sentence about its game."""
    if fault.kind == "error":
        return Reason(Code.FAULT_ERROR, move=fault.move, traceback=fault.why)
    return Reason(Code.FAULT, move=fault.move, detail=fault.why)


def _verdict_for_fault(record: Record, fault: Fault) -> Verdict:
    game = game_before(record, fault.move)
    summary = Reason(Code.VALIDATION_FORFEITED, rules=rules_as_reason(record.rules), fault=fault_reason(fault))
    return Verdict(
        passed=False, summary=summary, position=str(game.view(fault.seat)), output=fault.output, record=record.to_json()
    )
