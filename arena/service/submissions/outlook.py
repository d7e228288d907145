"""Where a version stands in the rankings, and what will play it next."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from arena.competition.ladder import needs_games
from arena.competition.pool import Pool
from arena.competition.timetable import moment_in
from arena.messages import Message
from arena.rating.standing import Lead
from arena.reasons import Code, Parameter, Reason
from arena.service.games import cannot_run
from arena.service.games.quarantine import quarantined_ids
from arena.service.jobs import heartbeats, quick_lane
from arena.service.jobs.kinds import PRIORITIES
from arena.service.ladders.benching import benched_ids
from arena.service.ladders.field import being_served, members_of
from arena.service.permissions import Access, Right
from arena.service.tournaments.admission import Admission
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.progress import MAY_STILL_PLAY, NOT_OVER
from arena.service.tournaments.reports import in_the_contest
from arena.store.models import AccountRow, BotRow, ParticipantRow, PoolRow, RatingRow, TournamentRow, VersionRow
from arena.store.names import one_with_names, with_names

_MOST_ORGANISERS = 3
_MOST_TOURNAMENTS = 3


@dataclass(frozen=True)
class Ranked:
    """A version's place in one pool's ranking."""

    pool: Pool
    version: int
    rank: int | None
    """It is None while the version is being measured."""
    bots: int
    """How many bots have a place in the ranking."""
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
    lead: Lead | None


@dataclass(frozen=True)
class Outlook:
    plans: list[Reason]
    """A sentence about each ladder and tournament that concerns the version, or one that says that none does."""
    rating_soon: bool = False
    """Whether a ladder is about to give it its first rating and place."""

    @property
    def is_playing(self) -> bool:
        playing = Code.LADDER_WILL_PLAY, Code.LADDER_IS_PLAYING, Code.PLAYS_IN_TOURNAMENT
        return any(plan.code in playing for plan in self.plans)


def rankings_of(session: Session, bot_ids: Collection[int]) -> dict[int, list[Ranked]]:
    """Return each bot's places in the rankings that list it, by the bot's id."""
    listed = select(RatingRow, PoolRow).join(PoolRow).join(VersionRow).where(RatingRow.listed)
    rows = session.execute(listed.where(VersionRow.bot_id.in_(bot_ids)).order_by(PoolRow.players, PoolRow.id)).all()
    counts = select(RatingRow.pool_id, func.count(RatingRow.rank)).group_by(RatingRow.pool_id)
    sizes = dict(session.execute(counts.where(RatingRow.pool_id.in_({pool.id for _, pool in rows}))).all())
    places: dict[int, list[Ranked]] = {bot_id: [] for bot_id in bot_ids}
    for row, pool in rows:
        figures = {key: getattr(row.rating, key) for key in ("elo", "low", "high", "games")}
        places[row.version.bot_id].append(Ranked(pool.pool, row.version.number, row.rank, sizes[pool.id], **figures))
    return places


def ratings_of(session: Session, bot_id: int, numbers: Sequence[int]) -> dict[int, list[VersionRating]]:
    """Return the ratings of the bot's versions that have these numbers."""
    rated = select(RatingRow, PoolRow).join(PoolRow).join(VersionRow).order_by(PoolRow.players, PoolRow.id)
    ratings: dict[int, list[VersionRating]] = {number: [] for number in numbers}
    for row, pool in session.execute(rated.where(VersionRow.bot_id == bot_id, VersionRow.number.in_(numbers))):
        figures = {key: getattr(row.rating, key) for key in ("elo", "low", "high", "games", "comparable")}
        lead = Lead(**row.lead) if row.lead else None
        ratings[row.version.number].append(VersionRating(pool=pool.pool, lead=lead, **figures))
    return ratings


def outlook_of(
    session: Session, access: Access, bot: BotRow, version: VersionRow | None, *, name_organisers: bool = True
) -> Outlook:
    """Say what will play this version of the bot. Only those who manage it are told the organisers' names."""
    in_tournaments = list(_in_tournaments(session, access, bot, version))[:_MOST_TOURNAMENTS]
    if version is None or not is_in_play(session, version):
        return Outlook([Reason(Code.RESTS_WITHOUT_MEMBERS), *in_tournaments] if bot.abandoned else in_tournaments)
    if why := cannot_run.held_back(session).get(version.id):
        why = why if access.may(Right.READ_BOT, bot.owner_id) else Reason(Code.CANNOT_RUN_PRIVATELY)
        return Outlook([Reason(Code.WAITS_FOR_WHAT_IT_NEEDS, why=why), *in_tournaments])
    with_ladders = select(PoolRow).where(PoolRow.ladder_target.is_not(None)).order_by(PoolRow.players, PoolRow.id)
    here = session.scalars(with_ladders.where(PoolRow.contest_id == access.contest.id)).all()
    entered = [pool for pool in here if bot.kind != "secret" and bot.entered_games.admits(pool.pool.rules)]
    ladders = [_on_the_ladder(session, pool, version) for pool in entered]
    plans = [reason for reason, _ in ladders] + in_tournaments
    if not plans and bot.kind == "contestant":
        organisers = select(AccountRow.name).where(AccountRow.organiser).order_by(AccountRow.id).limit(_MOST_ORGANISERS)
        may_be_told = name_organisers and access.may(Right.READ_BOT, bot.owner_id)
        names = session.scalars(organisers).all() if may_be_told else []
        whom = Message("an organiser ({names})", names=", ".join(names)) if names else Message("an organiser")
        plans = [Reason(Code.NOTHING_WILL_PLAY, whom=whom)]
    return Outlook(plans, rating_soon=any(soon for _, soon in ladders))


def is_in_play(session: Session, version: VersionRow) -> bool:
    """Say whether ladders and new tournaments can take this version."""
    is_active = version.number == version.bot.active_version and not version.deleted
    return is_active and not version.bot.withdrawn and version.id not in quarantined_ids(session)


def what_plays_for(session: Session, access: Access, team_id: int) -> list[Reason]:
    """Say which versions play for a team in each tournament that is yet to admit them, as things stand."""
    plans = []
    for row, title, admissions in _prospects(session, access, team_id):
        about: dict[str, Parameter] = {"number": row.id, "name": title}
        playing = [each.plays for each in admissions if each.plays]
        plans += [Reason(Code.PLAYS_FOR_TEAM, bot=each.bot.named, version=each.number, **about) for each in playing]
        if not playing and (admissions or (row.terms.open and row.state == "scheduled")):
            plans.append(Reason(Code.NOTHING_PLAYS_FOR_TEAM, **about))
    return plans


def _on_the_ladder(session: Session, pool: PoolRow, version: VersionRow) -> tuple[Reason, bool]:
    """Return what this ladder will do with the version, and whether that is to give it a first place soon."""
    assert pool.ladder_target is not None
    (member,), ladder = members_of(session, pool, [version]), pool.pool.as_reason()
    if version.id in benched_ids(session, pool.id):
        return Reason(Code.BENCHED_ON_LADDER, ladder=ladder), False
    if not needs_games(member, pool.ladder_target):
        return Reason(Code.LADDER_IS_DONE if member.seconds_left > 0 else Code.LADDER_TIME_SPENT, ladder=ladder), False
    if version.bot.remote and not version.bot.online:
        return Reason(Code.LADDER_AWAITS_BOT, ladder=ladder), False
    if not (heartbeats.worker_slots(session) and heartbeats.alive(session, "scheduler")):
        return Reason(Code.LADDER_AWAITS_SERVICES, ladder=ladder), False
    if version.id in being_served(session, pool.id):
        return Reason(Code.LADDER_IS_PLAYING, ladder=ladder), not member.placed
    ahead = TournamentRow.state == "running", TournamentRow.priority > PRIORITIES["ladder"]
    other = session.scalar(select(TournamentRow).where(*ahead, TournamentRow.challenger_id.is_(None)).limit(1))
    if other and (member.placed or not quick_lane.count(session)):
        if other.pool.contest_id != pool.contest_id or other.audience != "everyone":
            return Reason(Code.LADDER_WILL_PLAY, ladder=ladder), False
        return Reason(Code.LADDER_AWAITS_TOURNAMENT, ladder=ladder, number=other.id), False
    return Reason(Code.LADDER_WILL_PLAY, ladder=ladder), not member.placed


def _in_tournaments(session: Session, access: Access, bot: BotRow, version: VersionRow | None) -> Iterator[Reason]:
    if version:
        seated = select(ParticipantRow.tournament_id).filter_by(version_id=version.id, disqualified=None)
        playing = _tournaments(access).where(NOT_OVER, TournamentRow.id.in_(seated))
        for row in session.scalars(playing.where(TournamentRow.audience.in_(access.audiences))).all():
            title = one_with_names(session, row.title)
            yield Reason(Code.PLAYS_IN_TOURNAMENT, number=row.id, name=title, state=row.state)
    for row, title, admissions in _prospects(session, access, bot.owner_id or 0):
        about: dict[str, Parameter] = {"number": row.id, "name": title}
        own = [each for each in admissions if each.bot is bot]
        playing_versions = [each.plays for each in own if each.plays]
        zone = row.terms.timetable.timezone
        if version in playing_versions and row.state == "scheduled":
            yield Reason(Code.MAY_PLAY_IN_TOURNAMENT, start=moment_in(row.starts_at, zone), **about)
        elif version in playing_versions:
            deadline = format_of(row).deadline_of(session, bot.owner_id)
            yield Reason(Code.PLAYS_AFTER_DEADLINE, deadline=moment_in(deadline, zone), **about)
        elif playing_versions:
            yield Reason(Code.OTHER_VERSION_PLAYS, version=playing_versions[0].number, **about)
        elif own and (why := own[0].objection) and not own[0].passed_over:
            yield Reason(Code.LEFT_OUT_OF_TOURNAMENT, why=why, **about)


def _prospects(
    session: Session, access: Access, team_id: int
) -> Iterator[tuple[TournamentRow, Reason, list[Admission]]]:
    """Yield each tournament that may yet admit bots, with its title and what it would do with those of this team."""
    rows = session.scalars(_tournaments(access).where(MAY_STILL_PLAY)).all()
    for row, title in zip(rows, with_names(session, [row.title for row in rows]), strict=True):
        # Who is in a final, or that a late upload is being played, would give hidden results away.
        is_hidden = row.audience not in access.audiences
        if is_hidden and (row.terms.final_of or (row.state != "scheduled" and not access.may(Right.READ_BOT, team_id))):
            continue
        admissions = format_of(row).prospects(session, team_id)
        yield row, title, [each for each in admissions if each.bot.kind != "secret" or access.may(Right.RUN_CONTEST)]


def _tournaments(access: Access) -> Select[TournamentRow]:
    own = select(TournamentRow).where(in_the_contest(access), TournamentRow.challenger_id.is_(None))
    return own.order_by(TournamentRow.starts_at, TournamentRow.id)
