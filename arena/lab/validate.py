"""The test that a bot must pass: its build, its start, and a few games of each kind that it enters."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from arena.bots.greedy import Greedy
from arena.bots.random import Random
from arena.competition.entered_games import Entry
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
from arena.lab.fault_text import spell_fault
from arena.referee.deals import Dealer
from arena.referee.link import Entrant
from arena.referee.live_game import LiveGame, printable
from arena.referee.match import Referee

GAMES_OF_EACH_KIND = 6
_MISSING_MODULE = " Modules of your own need a folder with a bot.toml, and packages are the organiser's choice."


@dataclass(frozen=True)
class Verdict:
    passed: bool
    summary: str
    position: str = ""
    output: str = ""
    build_log: str = ""
    record: str = ""
    """The game of the fault."""
    built: Files = field(default_factory=dict)


def validate(
    source: BotSource, entry: Entry, sandbox: Sandbox | None, secret: str, on_tick: Callable[[], None] = lambda: None
) -> Verdict:
    """`on_tick` is called often, and may raise to abandon the test."""
    try:
        built = build(source.files, sandbox, on_tick)
    except BuildError as error:
        return Verdict(False, f"It failed to build: {error.summary}.", build_log=error.log)
    kinds = entry.games()
    kinds += [Rules.of("classic", rules.players, OPTIONS) for rules in kinds if not rules.duel][:1]
    with replace(source, built=built.files).unpacked(sandbox) as bot:
        for table, rules in enumerate(kinds):
            if failure := _first_failure(bot, Dealer(rules, secret, table), on_tick):
                return replace(failure, build_log=built.log)
    summary = f"It played {len(kinds) * GAMES_OF_EACH_KIND} games without a fault, and enters {entry}."
    return Verdict(True, summary, build_log=built.log, built=built.files)


def _first_failure(bot: HostedBot, dealer: Dealer, on_tick: Callable[[], None]) -> Verdict | None:
    rules = dealer.rules
    partners = [InProcessBot(f"house {n}", Random if n % 2 else Greedy) for n in range(1, rules.players)]
    entrants: list[Entrant] = [bot, *partners]
    ended: list[LiveGame] = []
    # Two deaths are enough to find the guilty game.
    with Referee(
        dealer,
        entrants,
        Pool(rules).control,
        Greedy().choose,
        on_tick=lambda _: on_tick(),
        on_game=ended.append,
        max_deaths=2,
    ) as referee:
        records = referee.play_rotation(range(GAMES_OF_EACH_KIND), dealer.table % rules.players)
        if startup := referee.startup_failure(0):
            how, output = startup
            advice = _MISSING_MODULE if "ModuleNotFoundError" in output else ""
            return Verdict(False, f"It could not start: the bot {printable(how)}.{advice}", output=output)
    # A game that it lost only to its deaths in others would show nothing.
    for live in sorted(ended, key=lambda live: (bool(live.expelled), live.deal)):
        if fault := live.faults.get(live.seating.index(0)):
            return _explain(records[live.deal], fault)
    return None


def _explain(record: Record, fault: Fault) -> Verdict:
    game = game_before(record, fault.move)
    summary = f"It forfeited a test game ({record.rules}) {spell_fault(fault)}"
    return Verdict(False, summary, str(game.view(fault.seat)), fault.output, record=record.to_json())
