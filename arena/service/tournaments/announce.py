"""Making a tournament, for now or for later. The form, the API and `arena tournament` all come through here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.bots import QUICK, REVISIONS
from arena.competition.pool import Pool
from arena.competition.terms import ListedBot, Terms
from arena.errors import InputError
from arena.hosting.bot_source import BotSource
from arena.referee.deals import new_secret
from arena.service import pools
from arena.service.bots import versions
from arena.service.bots.lookup import bot_named, submitted_bot
from arena.service.jobs.kinds import PRIORITIES
from arena.service.permissions import Actor, Right, require
from arena.service.tournaments.forecast import Forecast, forecast
from arena.service.tournaments.lineup import Lineup, lineup_of
from arena.service.tournaments.start import start
from arena.store.database import Store
from arena.store.models import TournamentRow
from arena.store.now import now

RequestedBot = str | ListedBot | BotSource
"""The name of a house bot or a submitted one, such a bot under another name, or a bot from this machine's disk."""

MAX_LISTED = 1000
_STARTS_SHOWN = 3


@dataclass(frozen=True)
class TournamentRequest:
    pool: Pool
    terms: Terms
    bots: Sequence[RequestedBot] = QUICK
    challengers: Sequence[RequestedBot] = ()
    """If there are any, the tournament is a gauntlet."""
    seed: str | None = None
    """Without a seed, the tournament gets a new secret one."""


@dataclass(frozen=True)
class Preview:
    forecast: Forecast
    win_rule: str
    starts: list[float]
    """The next few starting times. There are none if it starts at once."""


class _Plan(NamedTuple):
    terms: Terms
    """The request's terms, completed with its format and its list of bots."""
    lineup: Lineup
    starts_at: float | None
    """This is None if it starts at once."""


def announce(store: Store, actor: Actor, request: TournamentRequest) -> int:
    """Store the tournament, start it unless it is for later, and return its id. If it is refused, nothing is stored."""
    _require_rights(actor, request)
    with store.write(exclusive=True) as session:
        return create(session, request).id


def preview(store: Store, actor: Actor, request: TournamentRequest, slots_if_no_worker: int = 1) -> Preview:
    """Say how large the tournament would be, without storing anything. It refuses what `announce` would refuse."""
    _require_rights(actor, request)
    with store.write(exclusive=True) as session:
        terms, lineup, starts_at = _plan(session, request)
        expected = forecast(session, pools.ensure(session, request.pool), terms, lineup, slots_if_no_worker)
        starts = [starts_at] if starts_at else []
        if starts_at and terms.timetable.cron:
            starts += islice(terms.timetable.slots(starts_at), _STARTS_SHOWN - 1)
        session.rollback()
    return Preview(expected, terms.win_rule, starts)


def create(
    session: Session,
    request: TournamentRequest,
    priority: int = PRIORITIES["tournament"],
    challenger_id: int | None = None,
) -> TournamentRow:
    """Store a tournament, or with a `challenger_id` that account's challenge. This needs an exclusive transaction."""
    terms, lineup, starts_at = _plan(session, request)
    pool, secret = pools.ensure(session, request.pool), request.seed or new_secret()
    seed_was_used = _unrate_others_with_the_seed(session, secret)
    row = TournamentRow(
        name=terms.name or terms.format.capitalize(),
        pool=pool,
        stored_terms=terms.as_json(),
        secret=secret,
        rated=challenger_id is None and not seed_was_used,
        priority=priority,
        challenger_id=challenger_id,
        state="scheduled",
        starts_at=starts_at or now(session),
    )
    session.add(row)
    session.flush()
    if terms.timetable.cron:
        row.series_id = row.id
    if starts_at is None:
        start(session, row, lineup)
    return row


def _require_rights(actor: Actor, request: TournamentRequest) -> None:
    require(actor, Right.ORGANISE)
    # Files that are entered directly are neither validated nor sandboxed.
    if any(isinstance(bot, BotSource) and not bot.house_name for bot in (*request.bots, *request.challengers)):
        require(actor, Right.OPERATE)


def _plan(session: Session, request: TournamentRequest) -> _Plan:
    """Check the request, and work out who would play. Raises InputError."""
    moment, seats = now(session), request.pool.rules.players
    starts_at = request.terms.timetable.first_start(moment)
    if request.seed and request.terms.timetable.cron:
        raise InputError("a recurring tournament takes no seed, since each needs new deals")
    chosen_format = "gauntlet" if request.challengers else request.terms.format
    terms = replace(request.terms, listed=_list_bots(session, request), format=chosen_format)
    _check_submitted_bots(session, request.pool, terms)
    lineup = lineup_of(session, request.pool, terms, starts_at or moment)
    if starts_at is None:
        if lineup.refused:
            raise InputError(lineup.refused[0])
        games = terms.table_count(len(lineup.participants), lineup.challengers, seats) * terms.deals * seats
        if games > (terms.max_games or games):
            raise InputError(f"the round-robin alone has {games:,} games, so the most games in all cannot be fewer")
    else:
        # Bots have until the start to get ready, and more may yet join an open tournament.
        challengers, expected = len(request.challengers), len(lineup.participants) + len(lineup.refused)
        terms.table_count(max(expected, seats + challengers) if terms.open else expected, challengers, seats)
    return _Plan(terms, lineup, starts_at)


def _list_bots(session: Session, request: TournamentRequest) -> tuple[ListedBot, ...]:
    if len(request.bots) + len(request.challengers) > MAX_LISTED:
        raise InputError(f"a tournament lists at most {MAX_LISTED:,} bots")
    challengers = [_list_bot(session, bot)._replace(challenger=True) for bot in request.challengers]
    others = [_list_bot(session, bot) for bot in request.bots]
    challenger_names = {challenger.name for challenger in challengers}
    listed = *challengers, *(bot for bot in others if bot.name not in challenger_names)
    for name, times in Counter(bot.name for bot in listed).items():
        if times > 1:
            raise InputError(f"{name} is listed twice")
    return listed


def _list_bot(session: Session, bot: RequestedBot) -> ListedBot:
    """Find the bot, or store it if it is a house bot or a file that the arena does not have yet."""
    if isinstance(bot, str):
        row = versions.ensure_house_bot(session, bot).bot if bot in REVISIONS else submitted_bot(session, bot)
        return ListedBot(name=row.name, bot=row.name)
    if isinstance(bot, ListedBot):
        return _list_bot(session, bot.bot)._replace(name=bot.name)
    if bot.house_name:
        return _list_bot(session, bot.house_name)._replace(name=bot.name)
    stored_name = bot.own_name
    if stored_name in REVISIONS or "/" in stored_name:  # A file must not pass for a house bot or a submitted one.
        stored_name = f"{stored_name.replace('/', '-')} (local)"
    version = versions.ensure_ownerless(session, stored_name, bot)
    return ListedBot(name=bot.name, bot=stored_name, version=version.number)


def _check_submitted_bots(session: Session, pool: Pool, terms: Terms) -> None:
    rows = [row for listed in terms.listed if (row := bot_named(session, listed.bot)) and row.owner]
    if pool.control is None and (rows or terms.open):
        raise InputError("submitted bots need a clock, or one that hangs would hold a worker for ever")
    for owner, entered in Counter(row.owner.name for row in rows if row.owner and row.untrusted_owner_id).items():
        if entered > terms.bots_per_account:
            raise InputError(
                f"{entered} bots of {owner} are listed, but an account may enter {terms.bots_per_account}: "
                "list fewer, or raise the bots per account"
            )


def _unrate_others_with_the_seed(session: Session, secret: str) -> bool:
    """Return whether any tournament, in any pool and state, has this seed. Those that have not started become unrated.

    Its deals are known, or will be before the other tournament's deadline, so a bot could be written for them.
    """
    same = session.scalars(select(TournamentRow).where(TournamentRow.secret == secret)).all()
    for row in same:
        row.rated &= row.state != "scheduled"
    return bool(same)
