"""Storing a round-robin for the scheduler to find."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from arena.bots import REVISIONS
from arena.competition.pool import Pool
from arena.competition.round_robin import round_robin, without_friends
from arena.errors import InputError
from arena.game.rules import Rules
from arena.hosting.bot_source import BotSource, find_bots
from arena.operations.accounts import Account
from arena.operations.arena_status import sandbox_problem
from arena.operations.ownership import submitted_bot
from arena.referee.deals import new_secret
from arena.store import bots, pools, tournaments
from arena.store.database import Store
from arena.store.models import BotRow, TournamentRow, VersionRow

Bots = Sequence[BotSource | str]
"""Each is a house bot or files from this machine, or else the OWNER/NAME of a submitted bot."""

_PRIORITY = 10
_OPENER_PRIORITY = 0
_OPENERS = {"House duel": (Rules("duel", 2), 300), "House classic": (Rules("classic", 4), 150)}
_NAMES_IN_TITLE = 4


def start_tournament(store: Store, pool: Pool, entrants: Bots, deals: int, seed: str | None) -> int:
    """Returns the tournament's id. Without a `seed`, it gets a fresh secret."""
    with store.write(exclusive=True) as session:
        return _create(session, None, pool, entrants, deals, seed, _PRIORITY)


def start_for_organiser(store: Store, organiser: Account, pool: Pool, names: Sequence[str] | None, deals: int) -> int:
    """Without `names`, the house bots play with every submitted bot that enters the pool and is ready."""
    organiser.require_organiser()
    with store.write(exclusive=True) as session:
        if names is None:
            ready = [bot.name for bot in bots.submitted(session) if not _objection(session, bot, pool)]
            names = [*ready, *REVISIONS]
        entrants = [BotSource(name, house_name=name) if name in REVISIONS else name for name in names]
        return _create(session, None, pool, entrants, deals, None, _PRIORITY)


def start_openers(store: Store) -> None:
    """On an arena's first start, let the house bots play, so that there are rankings to look at."""
    with store.write(exclusive=True) as session:
        for name, (rules, deals) in _OPENERS.items():
            if not tournaments.name_exists(session, name):
                _create(session, name, Pool(rules), find_bots(list(REVISIONS)), deals, None, _OPENER_PRIORITY)


def _create(
    session: Session, title: str | None, pool: Pool, entrants: Bots, deals: int, seed: str | None, priority: int
) -> int:
    tables = round_robin(len(entrants), pool.rules.players, deals)
    seats = [_named_version(session, entrant, pool) for entrant in entrants]
    names = [name for name, _ in seats]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{twice} is listed twice")
    if pool.control is None and any(version.bot.owner for _, version in seats):
        raise InputError("submitted bots need a clock, or one that hangs would hold a worker for ever")
    tables = without_friends(tables, [version.bot.stranger_id for _, version in seats])
    pool_id = pools.ensure(session, pool).id
    secret = new_secret() if seed is None else seed
    field = ", ".join(names) if len(names) <= _NAMES_IN_TITLE else f"{len(names)} bots"
    tournament = TournamentRow(
        name=title or f"Round-robin of {field}",
        pool_id=pool_id,
        secret=secret,
        # The same deals again would count as new evidence, and narrow the intervals for nothing.
        rated=not tournaments.secret_was_used(session, pool_id, secret),
        games=len(tables) * deals * pool.rules.players,
    )
    tournaments.create(session, tournament, [[seats[n] for n in table] for table in tables], deals, priority)
    return tournament.id


def _named_version(session: Session, entrant: BotSource | str, pool: Pool) -> tuple[str, VersionRow]:
    if isinstance(entrant, BotSource):
        name = entrant.house_name or entrant.own_name
        if not entrant.house_name and (name in REVISIONS or "/" in name):
            name = f"{name.replace('/', '-')} (local)"
        return entrant.name, bots.ensure_version(session, name, entrant)
    bot = submitted_bot(session, entrant)
    if objection := _objection(session, bot, pool):
        raise InputError(f"{bot.name} cannot play: {objection}")
    version = bots.version(session, bot.id, bot.active_version or 0)
    assert version is not None
    return bot.name, version


def _objection(session: Session, bot: BotRow, pool: Pool) -> str | None:
    if bot.retired:
        return "it is retired"
    if bot.active_version is None:
        return "no version of it has passed validation"
    if not bot.entry.admits(pool.rules):
        return f"it enters only {bot.entry}"
    if bot.remote:
        return None if bot.online else "it is offline"
    if bot.stranger_id and (problem := sandbox_problem(session)):
        return f"no worker has a sandbox: {problem}"
    return None
