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
from arena.reasons import Code, Reason, typed_text
from arena.referee.deals import new_secret
from arena.service import pools, staff_log
from arena.service.bots import versions
from arena.service.bots.lookup import bot_named, managed_bot, submitted_bot
from arena.service.jobs.kinds import PRIORITIES
from arena.service.permissions import Access, Actor, Right, access_to
from arena.service.tournaments.finals.qualifiers import require_finished_qualifier
from arena.service.tournaments.forecast import Forecast, forecast
from arena.service.tournaments.formats import FORMATS, format_of
from arena.service.tournaments.lineup import Lineup
from arena.service.tournaments.progress import open_tournament
from arena.service.tournaments.schedule import audience_of_games
from arena.service.tournaments.start import awaited_uploads, awaits_qualifier, start
from arena.store.database import Locked, Store
from arena.store.models import BotRow, TournamentRow, ValidationRow, VersionRow
from arena.store.names import names_of_keys
from arena.store.now import now

RequestedBot = str | ListedBot | BotSource
"""The name of a house bot or a submitted one, perhaps with @3, a bot that a tournament lists, or a local bot."""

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
    deadline: float | None
    """For uploads, unless that is the start."""


class Plan(NamedTuple):
    draft: TournamentRow
    """A row that is never stored, with the request's terms completed."""
    lineup: Lineup
    starts_now: bool


def announce(store: Store, actor: Actor, request: TournamentRequest) -> int:
    """Store the tournament, start it unless it is for later, and return its id. If it is refused, nothing is stored."""
    with store.write(exclusive=True) as session:
        access = _access_for(session, actor, request)
        row = create(session, access, request)
        staff_log.record(session, access, Reason(Code.ANNOUNCED, number=row.id, name=row.title))
        return row.id


def preview(store: Store, actor: Actor, request: TournamentRequest, slots_if_no_worker: int = 1) -> Preview:
    """Say how large the tournament would be, without storing anything. It refuses what `announce` would refuse."""
    with store.read() as session:
        draft, lineup, starts_now = _plan_of(session, _access_for(session, actor, request), request)
        expected = forecast(session, draft, lineup, slots_if_no_worker)
    starts = [] if starts_now else [draft.starts_at]
    if draft.terms.timetable.cron:
        starts += islice(draft.terms.timetable.slots(draft.starts_at), _STARTS_SHOWN - 1)
    return Preview(expected, format_of(draft).win_rule, starts, draft.early_deadline)


def create(
    session: Locked,
    access: Access,
    request: TournamentRequest,
    priority: int = PRIORITIES["tournament"],
    challenger_id: int | None = None,
) -> TournamentRow:
    """Store a tournament, or with a `challenger_id` that team's challenge."""
    plan, secret = prepare(session, access, request), request.seed or new_secret()
    _unrate_others_with_the_seed(session, secret)
    row = TournamentRow(secret=secret, priority=priority, challenger_id=challenger_id)
    carry_out(session, row, plan)
    return row


def prepare(session: Locked, access: Access, request: TournamentRequest) -> Plan:
    """Store the pool, the house bots and the files that the request needs, and plan it. Raises InputError."""
    pools.ensure(session, request.pool, access.contest.id)
    for bot in dict.fromkeys(bot for bot in _requested(request) if not isinstance(bot, BotSource)):
        if (name := bot.bot if isinstance(bot, ListedBot) else bot) in REVISIONS:
            versions.ensure_house_bot(session, name)
    for source in (bot for bot in _requested(request) if isinstance(bot, BotSource)):
        if source.house_name:
            versions.ensure_house_bot(session, source.house_name)
        else:
            versions.ensure_ownerless(session, _stored_name(source), source, access.contest.id)
    return _plan_of(session, access, request)


def carry_out(session: Locked, row: TournamentRow, plan: Plan) -> None:
    """Write the plan into a new or a scheduled tournament, and start that if it is for now."""
    with_the_seed = session.scalars(select(TournamentRow.id).where(TournamentRow.secret == row.secret)).all()
    for column in ("pool", "stored_terms", "audience", "starts_at", "early_deadline"):
        setattr(row, column, getattr(plan.draft, column))
    row.title = title_of(row)
    row.rated = format_of(row).can_be_rated and set(with_the_seed) <= {row.id}
    session.add(row)
    session.flush()
    row.series_id = (row.series_id or row.id) if row.terms.timetable.cron else None
    if plan.starts_now:
        start(session, row, plan.lineup)


def title_of(row: TournamentRow) -> Reason:
    return typed_text(row.terms.name) if row.terms.name else format_of(row).title()


def _plan_of(session: Session, access: Access, request: TournamentRequest) -> Plan:
    """Check the request, and work out who would play. It writes nothing, and raises InputError."""
    access.require_not_archived()
    access.require_its_game(lambda game: game == replace(request.pool.rules, options=game.options))
    moment = now(session)
    starts_at = request.terms.timetable.first_start(moment)
    if request.seed and request.terms.timetable.cron:
        raise InputError("a recurring tournament takes no seed, since each needs new deals")
    terms = _completed_terms(session, access, request)
    audience = request.audience or FORMATS[terms.format].usual_audience
    qualifier = _checked_qualifier(session, access, terms, audience) if terms.final_of else None
    if qualifier and awaits_qualifier(session, terms):
        starts_at = max(starts_at or moment, qualifier.starts_at)
    deadline = parse_deadline(terms.deadline, terms.timetable.timezone) if terms.deadline else None
    if deadline and deadline // 60 > (starts_at or moment) // 60:
        raise InputError("the deadline is after the start: give a start that is no earlier than the deadline")
    if deadline and deadline > (starts_at or moment):  # The start waits for the end of that minute.
        starts_at = deadline
    elif terms.timetable.at and FORMATS[terms.format].gives_marks and not deadline:
        starts_at = parse_deadline(terms.timetable.at, terms.timetable.timezone)

    draft = TournamentRow(id=0, state="scheduled", audience=audience, failures_accepted=0, struck=False)
    draft.pool, draft.terms = pools.find_or_unsaved(session, request.pool, access.contest.id), terms
    draft.starts_at, draft.early_deadline = starts_at or moment, deadline
    its_format = format_of(draft)
    lineup = its_format.lineup(session)
    _check_submitted_bots(request.pool, terms, [each.bot for each in lineup.admissions if each.listed])
    # Otherwise the scheduler starts it, once the uploads that were in time have their verdicts.
    starts_now = starts_at is None and not (its_format.verdict_wait_seconds and awaited_uploads(session, draft))
    if starts_now and lineup.refused:
        raise InputError(lineup.refused[0])
    its_format.check(lineup)
    if starts_now:
        games = its_format.table_count(len(lineup.players), lineup.challengers) * terms.deals * draft.pool.players
        if games > (terms.max_games or games):
            raise InputError(
                "the round-robin alone has {games:,} games, so the most games in all cannot be fewer", games=games
            )
    return Plan(draft, lineup, starts_now)


def _access_for(session: Session, actor: Actor, request: TournamentRequest) -> Access:
    access = access_to(session, actor, request.contest, Right.RUN_CONTEST)
    # Files that are entered directly are neither validated nor sandboxed.
    if any(isinstance(bot, BotSource) and not bot.house_name for bot in (*request.bots, *request.challengers)):
        access.require(Right.OPERATE)
    return access


def _completed_terms(session: Session, access: Access, request: TournamentRequest) -> Terms:
    terms, listed = request.terms, _list_bots(session, access, request)
    if terms.final_of and (listed or terms.open):
        raise InputError("a final takes its bots from the earlier tournament, so it lists none and is not open")
    excluded = [submitted_bot(session, access, name) for name in terms.excluded]
    if any(bot.kind == "secret" for bot in excluded):
        raise InputError("an open tournament takes no staff bot, so none needs to be excluded")
    terms = FORMATS[terms.format].completed(replace(terms, listed=listed))
    terms = replace(terms, excluded=tuple(dict.fromkeys(bot.key for bot in excluded)))
    return FORMATS["gauntlet"].completed(replace(terms, format="gauntlet")) if request.challengers else terms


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


def _requested(request: TournamentRequest) -> list[RequestedBot]:
    if len(request.bots) + len(request.challengers) + len(request.terms.excluded) > MAX_LISTED:
        raise InputError("a tournament lists at most {limit:,} bots", limit=MAX_LISTED)
    return [*request.challengers, *request.bots]


def _list_bots(session: Session, access: Access, request: TournamentRequest) -> tuple[ListedBot, ...]:
    everyone, count = [_list_bot(session, access, bot) for bot in _requested(request)], len(request.challengers)
    challengers, others = [bot._replace(challenger=True) for bot in everyone[:count]], everyone[count:]
    challenger_names = {challenger.name for challenger in challengers}
    listed = *challengers, *(bot for bot in others if bot.name not in challenger_names)
    for key, times in Counter(bot.name for bot in listed).items():
        if times > 1:
            raise InputError("{name} is listed twice", name=names_of_keys(session, [key])[key])
    taken = {bot.name for bot in listed if not bot.secret}
    return tuple(bot._replace(name=claim_name(SECRET_NAME, taken)) if bot.secret else bot for bot in listed)


def _list_bot(session: Session, access: Access, bot: RequestedBot) -> ListedBot:
    if isinstance(bot, ListedBot):
        return bot._replace(challenger=False)
    if isinstance(bot, str) and bot in REVISIONS:
        return ListedBot(name=bot, bot=bot)
    if isinstance(bot, str):
        pinned = pinned_version(session, access, bot)
        return listed_bot(pinned.bot if pinned else submitted_bot(session, access, bot), pinned)
    if bot.house_name:
        return ListedBot(name=bot.name, bot=bot.house_name)
    # Only a preview finds no number, and it takes a stand-in for the version.
    number = versions.number_of_ownerless(session, _stored_name(bot), bot, access.contest.id)
    return ListedBot(name=bot.name.lstrip("/"), bot=_stored_name(bot), version=number)


def _stored_name(source: BotSource) -> str:
    """A file must not pass for a house bot or a submitted one."""
    is_misleading = source.own_name in REVISIONS or "/" in source.own_name
    return f"{source.own_name.replace('/', '-')} (local)" if is_misleading else source.own_name


def listed_bot(bot: BotRow, pinned: VersionRow | None) -> ListedBot:
    key = f"{bot.key}@{pinned.number}" if pinned else bot.key
    return ListedBot(name=key, bot=bot.key, version=pinned.number if pinned else None, secret=bot.kind == "secret")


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


def _check_submitted_bots(pool: Pool, terms: Terms, listed: Sequence[BotRow]) -> None:
    rows = [row for row in listed if row.owner]
    if pool.control is None and (rows or terms.open or terms.final_of):
        raise InputError("submitted bots need a clock, or one that hangs would hold a worker for ever")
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
