"""Making a tournament, for now or for later. The form, the API and `arena tournament` all come through here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from sqlalchemy.orm import Session

from arena.bots import QUICK, REVISIONS
from arena.competition.pool import Pool
from arena.competition.terms import ListedBot, Terms
from arena.errors import InputError
from arena.hosting.bot_source import BotSource
from arena.referee.deals import new_secret
from arena.service import pools
from arena.service.bots import versions as bots
from arena.service.games import tables
from arena.service.submissions.ownership import submitted_bot
from arena.service.tournaments import progress as tournaments
from arena.service.tournaments.forecast import Forecast, forecast
from arena.service.tournaments.lineup import Field, field_of
from arena.service.tournaments.start import start
from arena.store.database import Store
from arena.store.models import TournamentRow
from arena.store.now import now

Bots = Sequence[BotSource | ListedBot | str]
"""Each is a house bot or files from this machine, or else the name of a house bot or a submitted one."""

MAX_LISTED = 1000
_SLOTS_SHOWN = 3


@dataclass(frozen=True)
class TournamentRequest:
    pool: Pool
    terms: Terms
    bots: Bots = QUICK
    challengers: Bots = ()
    """With any, it is a gauntlet."""
    seed: str | None = None
    """Without one, it gets a fresh secret."""


@dataclass(frozen=True)
class Preview:
    forecast: Forecast
    win_rule: str
    starts: list[float]
    """The next few, or none if it starts at once."""


def announce(store: Store, wish: TournamentRequest) -> int:
    """Returns the tournament's id, or stores nothing."""
    with store.write(exclusive=True) as session:
        return create(session, wish).id


def preview(store: Store, wish: TournamentRequest, spare_slots: int = 1) -> Preview:
    """Refuses what `announce` would, and stores nothing."""
    with store.write(exclusive=True) as session:
        terms, field, starts_at = _checked(session, wish)
        ahead = forecast(session, pools.ensure(session, wish.pool), terms, field, spare_slots)
        starts = [starts_at] if starts_at else []
        if starts_at and terms.timetable.cron:
            starts += islice(terms.timetable.slots(starts_at), _SLOTS_SHOWN - 1)
        session.rollback()
    return Preview(ahead, terms.win_rule, starts)


def create(
    session: Session,
    wish: TournamentRequest,
    priority: int = tables.PRIORITIES["tournament"],
    challenger_id: int | None = None,
) -> TournamentRow:
    """Needs an exclusive transaction."""
    terms, field, starts_at = _checked(session, wish)
    pool, secret = pools.ensure(session, wish.pool), wish.seed or new_secret()
    row = TournamentRow(
        name=terms.name or terms.format.capitalize(),
        pool=pool,
        stored_terms=terms.as_json(),
        secret=secret,
        # The same deals again would count as new evidence, and narrow the intervals for nothing.
        rated=challenger_id is None and not tournaments.secret_was_used(session, pool.id, secret),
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
        start(session, row, field)
    return row


def _checked(session: Session, wish: TournamentRequest) -> tuple[Terms, Field, float | None]:
    """The terms with their list of bots, the field as it is now, and the start unless that is at once."""
    moment, seats = now(session), wish.pool.rules.players
    starts_at = wish.terms.timetable.first_start(moment)
    if wish.seed and wish.terms.timetable.cron:
        raise InputError("a recurring tournament takes no seed, since each needs new deals")
    terms = replace(
        wish.terms, listed=_list(session, wish), format="gauntlet" if wish.challengers else wish.terms.format
    )
    _check_submitted(session, wish.pool, terms)
    field = field_of(session, wish.pool, terms, starts_at or moment)
    if starts_at is None:
        if field.refused:
            raise InputError(field.refused[0])
        terms.table_count(len(field.bots), field.challengers, seats)
    else:
        # Bots have until the start to get ready, and an open field may yet grow.
        challengers = len(wish.challengers)
        expected = len(field.bots) + len(field.refused)
        terms.table_count(max(expected, seats + challengers) if terms.open else expected, challengers, seats)
    return terms, field, starts_at


def _list(session: Session, wish: TournamentRequest) -> tuple[ListedBot, ...]:
    if len(wish.bots) + len(wish.challengers) > MAX_LISTED:
        raise InputError(f"a tournament lists at most {MAX_LISTED:,} bots")
    challengers = [_listed(session, bot)._replace(challenger=True) for bot in wish.challengers]
    names = {challenger.name for challenger in challengers}
    listed = *challengers, *(entry for bot in wish.bots if (entry := _listed(session, bot)).name not in names)
    for name, times in Counter(entry.name for entry in listed).items():
        if times > 1:
            raise InputError(f"{name} is listed twice")
    return listed


def _listed(session: Session, bot: BotSource | ListedBot | str) -> ListedBot:
    if isinstance(bot, str):
        name = bots.house_version(session, bot).bot.name if bot in REVISIONS else submitted_bot(session, bot).name
        return ListedBot(name, name)
    if isinstance(bot, ListedBot):
        return _listed(session, bot.bot)._replace(name=bot.name)
    if bot.house_name:
        return _listed(session, ListedBot(bot.name, bot.house_name))
    name = bot.own_name
    if name in REVISIONS or "/" in name:
        name = f"{name.replace('/', '-')} (local)"
    return ListedBot(bot.name, name, version=bots.ensure_version(session, name, bot).number)


def _check_submitted(session: Session, pool: Pool, terms: Terms) -> None:
    rows = [row for listed in terms.listed if (row := bots.named(session, listed.bot)) and row.owner]
    if pool.control is None and (rows or terms.open):
        raise InputError("submitted bots need a clock, or one that hangs would hold a worker for ever")
    for owner, entered in Counter(row.owner.name for row in rows if row.owner and row.stranger_id).items():
        if entered > terms.bots_per_account:
            raise InputError(
                f"{entered} bots of {owner} are listed, but an account may enter {terms.bots_per_account}: "
                "list fewer, or raise the bots per account"
            )
