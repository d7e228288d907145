"""Making a tournament, for now or for later. The form, the API and `arena tournament` all come through here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.bots import QUICK, REVISIONS
from arena.competition.audience import Audience, is_wider
from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.competition.terms import SECRET_NAME, ListedBot, Terms
from arena.competition.timetable import parse_deadline
from arena.errors import InputError
from arena.hosting.bot_names import claim_name
from arena.hosting.bot_source import BotSource
from arena.reasons import Code, Reason
from arena.referee.deals import new_secret
from arena.service import pools, staff_log
from arena.service.bots import versions
from arena.service.bots.lookup import bot_named, managed_bot, submitted_bot
from arena.service.jobs.kinds import PRIORITIES
from arena.service.permissions import Access, Actor, Right, access_to
from arena.service.tournaments.finals.qualifiers import awaits_qualifier, require_finished_qualifier
from arena.service.tournaments.forecast import Forecast, forecast
from arena.service.tournaments.lineup import Lineup, lineup_of
from arena.service.tournaments.progress import open_tournament
from arena.service.tournaments.schedule import audience_of_games
from arena.service.tournaments.start import awaits_verdicts, start
from arena.store.database import Locked, Store
from arena.store.models import BotRow, PoolRow, TournamentRow, ValidationRow, VersionRow
from arena.store.now import now

RequestedBot = str | ListedBot | BotSource
"""The name of a house bot or a submitted one, perhaps with @3, such a bot under another name, or a local bot."""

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
    audience: Audience | None = None
    """By default, it is "own" for a milestone, and otherwise "everyone"."""
    contest: str = DEFAULT_CONTEST


@dataclass(frozen=True)
class Preview:
    forecast: Forecast
    win_rule: str
    starts: list[float]
    """The next few starting times. There are none if it starts at once."""


class Plan(NamedTuple):
    pool: PoolRow
    terms: Terms
    """The request's terms, completed with its format and its list of bots."""
    audience: Audience
    lineup: Lineup
    starts_at: float | None
    """This is None if it starts at once."""
    early_deadline: float | None


def announce(store: Store, actor: Actor, request: TournamentRequest) -> int:
    """Store the tournament, start it unless it is for later, and return its id. If it is refused, nothing is stored."""
    with store.write(exclusive=True) as session:
        access = _access_for(session, actor, request)
        row = create(session, access, request)
        staff_log.record(session, access, Reason(Code.ANNOUNCED, number=row.id, name=row.name))
        return row.id


def preview(store: Store, actor: Actor, request: TournamentRequest, slots_if_no_worker: int = 1) -> Preview:
    """Say how large the tournament would be, without storing anything. It refuses what `announce` would refuse."""
    with store.write(exclusive=True) as session:
        plan = plan_of(session, _access_for(session, actor, request), request)
        expected = forecast(session, plan.pool, plan.terms, plan.lineup, slots_if_no_worker)
        starts = [plan.starts_at] if plan.starts_at else []
        if plan.starts_at and plan.terms.timetable.cron:
            starts += islice(plan.terms.timetable.slots(plan.starts_at), _STARTS_SHOWN - 1)
        session.rollback()
    return Preview(expected, plan.terms.win_rule, starts)


def create(
    session: Locked,
    access: Access,
    request: TournamentRequest,
    priority: int = PRIORITIES["tournament"],
    challenger_id: int | None = None,
) -> TournamentRow:
    """Store a tournament, or with a `challenger_id` that team's challenge."""
    plan, secret = plan_of(session, access, request), request.seed or new_secret()
    _unrate_others_with_the_seed(session, secret)
    row = TournamentRow(secret=secret, priority=priority, challenger_id=challenger_id, state="scheduled")
    carry_out(session, row, plan)
    return row


def carry_out(session: Session, row: TournamentRow, plan: Plan) -> None:
    """Write the plan into a new or a scheduled tournament, and start that if it is for now."""
    with_the_seed = session.scalars(select(TournamentRow.id).where(TournamentRow.secret == row.secret)).all()
    moment, terms = now(session), plan.terms
    row.name = terms.name or ("Final" if terms.final_of else terms.format.capitalize())
    row.stored_terms, row.audience = terms.as_json(), plan.audience
    row.starts_at, row.early_deadline = plan.starts_at or moment, plan.early_deadline
    row.rated, row.pool = terms.can_be_rated and set(with_the_seed) <= {row.id}, plan.pool
    session.add(row)
    session.flush()
    row.series_id = (row.series_id or row.id) if terms.timetable.cron else None
    if plan.starts_at is None:
        start(session, row, plan.lineup)


def plan_of(session: Locked, access: Access, request: TournamentRequest) -> Plan:
    """Check the request, and work out who would play. Raises InputError."""
    access.require_not_archived()
    moment, seats = now(session), request.pool.rules.players
    starts_at = request.terms.timetable.first_start(moment)
    if request.seed and request.terms.timetable.cron:
        raise InputError("a recurring tournament takes no seed, since each needs new deals")
    terms = _completed_terms(session, access, request)
    audience = request.audience or ("own" if terms.format == "milestone" else "everyone")
    _check_submitted_bots(session, access, request.pool, terms)
    if terms.format == "milestone" and is_wider(audience, "own"):
        raise InputError("a milestone's audience is staff or own, as its deals must stay secret: release it afterwards")
    qualifier = _checked_qualifier(session, access, terms, audience) if terms.final_of else None
    if qualifier and awaits_qualifier(session, terms):
        starts_at = max(starts_at or moment, qualifier.starts_at)
    deadline = parse_deadline(terms.deadline, terms.timetable.timezone) if terms.deadline else None
    if deadline and deadline > (starts_at or moment):
        raise InputError("the deadline is after the start: give a start that is no earlier than the deadline")
    pool = pools.ensure(session, request.pool, access.contest.id)
    has_a_deadline = deadline or terms.format == "milestone"
    if starts_at is None and has_a_deadline and awaits_verdicts(session, pool, terms, deadline or moment):
        starts_at = moment  # The scheduler starts it, once the uploads that were in time have their verdicts.
    lineup = lineup_of(session, pool, terms, deadline or starts_at or moment)
    if starts_at is None:
        if lineup.refused:
            raise InputError(lineup.refused[0])
        games = terms.table_count(len(lineup.participants), lineup.challengers, seats) * terms.deals * seats
        if games > (terms.max_games or games):
            raise InputError(
                "the round-robin alone has {games:,} games, so the most games in all cannot be fewer", games=games
            )
    elif terms.format == "milestone":
        terms.table_count(len(terms.listed) + 1, 1, seats)
    else:
        # Bots have until the start to get ready, and more may yet join an open tournament.
        challengers = len(request.challengers)
        expected = terms.finalists or len(lineup.participants) + len(lineup.refused)
        terms.table_count(max(expected, seats + challengers) if terms.open else expected, challengers, seats)
    return Plan(pool, terms, audience, lineup, starts_at, deadline)


def _access_for(session: Session, actor: Actor, request: TournamentRequest) -> Access:
    access = access_to(session, actor, request.contest, Right.RUN_CONTEST)
    # Files that are entered directly are neither validated nor sandboxed.
    if any(isinstance(bot, BotSource) and not bot.house_name for bot in (*request.bots, *request.challengers)):
        access.require(Right.OPERATE)
    return access


def _completed_terms(session: Locked, access: Access, request: TournamentRequest) -> Terms:
    terms, listed = request.terms, _list_bots(session, access, request)
    if terms.final_of and (listed or terms.open):
        raise InputError("a final takes its bots from the earlier tournament, so it lists none and is not open")
    if request.challengers and terms.format == "milestone":
        raise InputError("a milestone has no challengers, since every team plays: list only its opponents")
    if terms.format == "milestone":
        terms = replace(terms, open=True, remote=False, bots_per_account=1)
    excluded = tuple(dict.fromkeys(submitted_bot(session, access, name).name for name in terms.excluded))
    if any(_stored(session, access, name).kind == "secret" for name in excluded):
        raise InputError("an open tournament takes no staff bot, so none needs to be excluded")
    return replace(terms, listed=listed, excluded=excluded, format="gauntlet" if request.challengers else terms.format)


def _checked_qualifier(session: Session, access: Access, terms: Terms, audience: Audience) -> TournamentRow:
    qualifier, _ = open_tournament(session, access.actor, terms.final_of or 0)
    if qualifier.pool.contest_id != access.contest.id or qualifier.challenger_id:
        raise InputError("number {number} is no tournament of this contest", number=qualifier.id)
    if qualifier.over:
        require_finished_qualifier(session, terms)
    if is_wider(audience, qualifier.audience) and audience_of_games(qualifier) != "everyone":
        raise InputError(
            "the finalists would give away the results of tournament {number}, whose audience is {audience}: release "
            "that first, or give the final no wider audience",
            number=qualifier.id,
            audience=qualifier.audience,
        )
    return qualifier


def _list_bots(session: Locked, access: Access, request: TournamentRequest) -> tuple[ListedBot, ...]:
    if len(request.bots) + len(request.challengers) + len(request.terms.excluded) > MAX_LISTED:
        raise InputError("a tournament lists at most {limit:,} bots", limit=MAX_LISTED)
    challengers = [_list_bot(session, access, bot)._replace(challenger=True) for bot in request.challengers]
    others = [_list_bot(session, access, bot) for bot in request.bots]
    challenger_names = {challenger.name for challenger in challengers}
    listed = *challengers, *(bot for bot in others if bot.name not in challenger_names)
    for name, times in Counter(bot.name for bot in listed).items():
        if times > 1:
            raise InputError("{name} is listed twice", name=name)
    taken = {bot.name for bot in listed if not bot.secret}
    return tuple(bot._replace(name=claim_name(SECRET_NAME, taken)) if bot.secret else bot for bot in listed)


def _list_bot(session: Locked, access: Access, bot: RequestedBot) -> ListedBot:
    """Find the bot, or store it if it is a house bot or a file that the arena does not have yet."""
    if isinstance(bot, str) and (pinned := pinned_version(session, access, bot)):
        row = pinned.bot
        return ListedBot(
            name=f"{row.name}@{pinned.number}", bot=row.name, version=pinned.number, secret=row.kind == "secret"
        )
    if isinstance(bot, str):
        row = versions.ensure_house_bot(session, bot).bot if bot in REVISIONS else submitted_bot(session, access, bot)
        return ListedBot(name=row.name, bot=row.name, secret=row.kind == "secret")
    if isinstance(bot, ListedBot):
        # One with a version was found or stored for the tournament that is being edited or copied.
        return (
            bot._replace(challenger=False)
            if bot.version
            else _list_bot(session, access, bot.bot)._replace(name=bot.name)
        )
    if bot.house_name:
        return _list_bot(session, access, bot.house_name)._replace(name=bot.name)
    stored_name = bot.own_name
    if stored_name in REVISIONS or "/" in stored_name:  # A file must not pass for a house bot or a submitted one.
        stored_name = f"{stored_name.replace('/', '-')} (local)"
    version = versions.ensure_ownerless(session, stored_name, bot, access.contest.id)
    return ListedBot(name=bot.name, bot=stored_name, version=version.number)


def pinned_version(session: Session, access: Access, typed: str) -> VersionRow | None:
    """Return the version that OWNER/NAME@3 names, or None for a plain name. Only who may read the bot may pin it."""
    name, number = versions.split_number(typed)
    if number is None or bot_named(session, typed, access.contest.id):
        return None
    bot = managed_bot(session, access, name)
    version = versions.find(session, bot.id, number)
    validation = session.get(ValidationRow, version.id) if version else None
    if not (validation and validation.passed):
        raise InputError("{bot} has no version {number} that has passed its validation", bot=bot.name, number=number)
    return version


def _stored(session: Session, access: Access, name: str) -> BotRow:
    row = bot_named(session, name, access.contest.id)
    assert row is not None
    return row


def _check_submitted_bots(session: Session, access: Access, pool: Pool, terms: Terms) -> None:
    rows = [row for listed in terms.listed if (row := _stored(session, access, listed.bot)).owner]
    if pool.control is None and (rows or terms.open or terms.final_of):
        raise InputError("submitted bots need a clock, or one that hangs would hold a worker for ever")
    if terms.format == "milestone" and (rivals := [row.name for row in rows if row.competing_team_id]):
        raise InputError(
            "a milestone's opponents are house bots and staff bots, and {rival} is a contestant's", rival=rivals[0]
        )
    for owner, entered in Counter(row.owner.name for row in rows if row.owner and row.competing_team_id).items():
        if entered > terms.bots_per_account:
            raise InputError(
                "{count} bots of {owner} are listed, but an account may enter {bots_per_account}: list fewer, or "
                "raise the bots per account",
                count=entered,
                owner=owner,
                bots_per_account=terms.bots_per_account,
            )


def _unrate_others_with_the_seed(session: Session, secret: str) -> None:
    """The scheduled tournaments with this seed become unrated, in any pool.

    Their deals will be known before their deadline, so a bot could be written for them.
    """
    for row in session.scalars(select(TournamentRow).filter_by(secret=secret, state="scheduled")):
        row.rated = False
