"""Where a version stands in the rankings, and what will play it next."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.competition.ladder import needs_games
from arena.competition.pool import Pool
from arena.competition.timetable import format_time
from arena.messages import Message
from arena.reasons import Code, Reason
from arena.service.games.quarantine import quarantined_ids
from arena.service.jobs import heartbeats
from arena.service.jobs.kinds import PRIORITIES
from arena.service.ladders.benching import benched_ids
from arena.service.ladders.field import being_served, members_of
from arena.service.permissions import Access, Right
from arena.service.tournaments.progress import NOT_OVER
from arena.store.models import AccountRow, ParticipantRow, PoolRow, RatingRow, TournamentRow, VersionRow

_MOST_ORGANISERS = 3
_MOST_TOURNAMENTS = 3


@dataclass(frozen=True)
class Ranked:
    """A version's place in one pool's ranking."""

    pool: Pool
    version: int
    rank: int
    bots: int
    """How many bots the ranking lists."""
    elo: float
    low: float
    high: float
    games: int


@dataclass(frozen=True)
class VersionRating:
    pool: Pool
    elo: float
    low: float
    high: float
    games: int
    comparable: bool


@dataclass(frozen=True)
class Outlook:
    plans: list[Reason]
    """A sentence about each ladder and tournament that concerns the version, or one that says that none does."""
    rating_soon: bool = False
    """Whether a ladder is about to give it a first rating."""


def rankings_of(session: Session, bot_id: int, number: int | None = None) -> list[Ranked]:
    """Return the bot's places in the rankings that list it, or only those that list its version of this `number`."""
    listed = select(RatingRow, PoolRow).join(PoolRow).join(VersionRow).where(RatingRow.rank.is_not(None))
    rows = session.execute(listed.where(VersionRow.bot_id == bot_id).order_by(PoolRow.players, PoolRow.id)).all()
    return [
        Ranked(
            pool=pool.pool,
            version=row.version.number,
            rank=row.rank or 0,
            bots=session.scalar(select(func.count(RatingRow.rank)).where(RatingRow.pool_id == pool.id)) or 0,
            **{key: getattr(row.rating, key) for key in ("elo", "low", "high", "games")},
        )
        for row, pool in rows
        if number in (None, row.version.number)
    ]


def ratings_of(session: Session, bot_id: int, numbers: Sequence[int]) -> dict[int, list[VersionRating]]:
    """Return the ratings of the bot's versions that have these numbers."""
    rated = select(RatingRow, PoolRow).join(PoolRow).join(VersionRow).order_by(PoolRow.players, PoolRow.id)
    ratings: dict[int, list[VersionRating]] = {number: [] for number in numbers}
    for row, pool in session.execute(rated.where(VersionRow.bot_id == bot_id, VersionRow.number.in_(numbers))):
        figures = {key: getattr(row.rating, key) for key in ("elo", "low", "high", "games", "comparable")}
        ratings[row.version.number].append(VersionRating(pool=pool.pool, **figures))
    return ratings


def outlook_of(
    session: Session, access: Access, version: VersionRow | None, *, name_organisers: bool = True
) -> Outlook:
    """Say what will play a bot's active version. Only those who manage the bot are told the organisers' names."""
    if version is None or version.deleted or version.bot.withdrawn or version.id in quarantined_ids(session):
        return Outlook([])
    with_ladders = select(PoolRow).where(PoolRow.ladder_target.is_not(None)).order_by(PoolRow.players, PoolRow.id)
    here = session.scalars(with_ladders.where(PoolRow.contest_id == access.contest.id)).all()
    entered = [
        pool for pool in here if version.bot.kind != "secret" and version.bot.entered_games.admits(pool.pool.rules)
    ]
    ladders = [plan for pool in entered if (plan := _on_the_ladder(session, pool, version))]
    plans = [reason for reason, _ in ladders] + _in_tournaments(session, access, version)
    if not plans and version.bot.kind == "contestant":
        organisers = select(AccountRow.name).where(AccountRow.organiser).order_by(AccountRow.id).limit(_MOST_ORGANISERS)
        may_be_told = name_organisers and access.may(Right.READ_BOT, version.bot.owner_id)
        names = session.scalars(organisers).all() if may_be_told else []
        whom = Message("an organiser ({names})", names=", ".join(names)) if names else Message("an organiser")
        plans = [Reason(Code.NOTHING_WILL_PLAY, whom=whom)]
    return Outlook(plans, rating_soon=any(soon for _, soon in ladders))


def _on_the_ladder(session: Session, pool: PoolRow, version: VersionRow) -> tuple[Reason, bool] | None:
    """Return what this ladder will do with the version, and whether that is to give it a first rating soon."""
    assert pool.ladder_target is not None
    if version.id in benched_ids(session, pool.id):
        return None
    (member,), ladder = members_of(session, pool, [version]), str(pool.pool)
    if not needs_games(member, pool.ladder_target):
        return Reason(Code.LADDER_IS_DONE if member.seconds_left > 0 else Code.LADDER_TIME_SPENT, ladder=ladder), False
    if version.bot.remote and not version.bot.online:
        return Reason(Code.LADDER_AWAITS_BOT, ladder=ladder), False
    if not (heartbeats.worker_slots(session) and heartbeats.alive(session, "scheduler")):
        return Reason(Code.LADDER_AWAITS_SERVICES, ladder=ladder), False
    if version.id in being_served(session, pool.id):
        return Reason(Code.LADDER_IS_PLAYING, ladder=ladder), not member.games
    ahead = TournamentRow.state == "running", TournamentRow.priority > PRIORITIES["ladder"]
    if other := session.scalar(select(TournamentRow).where(*ahead, TournamentRow.challenger_id.is_(None)).limit(1)):
        if other.pool.contest_id != pool.contest_id or other.audience != "everyone":
            return Reason(Code.LADDER_WILL_PLAY, ladder=ladder), False
        return Reason(Code.LADDER_AWAITS_TOURNAMENT, ladder=ladder, number=other.id), False
    return Reason(Code.LADDER_WILL_PLAY, ladder=ladder), not member.games


def _in_tournaments(session: Session, access: Access, version: VersionRow) -> list[Reason]:
    bot, plans = version.bot, []
    seated = select(ParticipantRow.tournament_id).filter_by(version_id=version.id, disqualified=None)
    ahead = select(TournamentRow).where(NOT_OVER, TournamentRow.challenger_id.is_(None))
    ahead = ahead.where(TournamentRow.pool_id.in_(select(PoolRow.id).filter_by(contest_id=access.contest.id)))
    playing = TournamentRow.id.in_(seated) & TournamentRow.audience.in_(access.audiences)
    concerned = ahead.where((TournamentRow.state == "scheduled") | playing)
    for row in session.scalars(concerned.order_by(TournamentRow.starts_at)):
        terms = row.terms
        admitted = terms.open and bot.kind == "contestant" and bot.name not in terms.excluded
        invited = admitted or any(listed.bot == bot.name for listed in terms.listed)
        if row.state != "scheduled":
            plans.append(Reason(Code.PLAYS_IN_TOURNAMENT, number=row.id, name=row.name, state=row.state))
        elif row.deadline < version.created_at and bot.kind == "contestant":
            continue
        elif invited and bot.entered_games.admits(row.pool.pool.rules) and (terms.remote or not bot.remote):
            start = format_time(row.starts_at, terms.timetable.timezone)
            plans.append(Reason(Code.MAY_PLAY_IN_TOURNAMENT, number=row.id, name=row.name, start=start))
    return plans[:_MOST_TOURNAMENTS]
