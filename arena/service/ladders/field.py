"""Who is on a ladder, who can play now, and who should."""

from collections import Counter
from collections.abc import Collection, Sequence
from math import ceil
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.bots import REVISIONS
from arena.competition.heats import Costs
from arena.competition.ladder import Member, margin_to_mend, needs_games
from arena.rating.standing import Rating
from arena.service.bots import paces, versions
from arena.service.games import cannot_run, matches
from arena.service.games.quarantine import quarantined_ids
from arena.service.jobs import heartbeats, leases
from arena.service.jobs.kinds import SHARE_WINDOW_SECONDS
from arena.service.ladders.benching import benched_ids
from arena.service.ladders.switching import are_as_they_began
from arena.service.rankings import house_games
from arena.store.database import Locked
from arena.store.models import (
    DEFAULT_CONTEST_ID,
    BotRow,
    JobRow,
    LadderTimeRow,
    MatchRow,
    PoolRow,
    RatingRow,
    TableParticipantRow,
    TableRow,
    VersionRow,
)
from arena.store.now import Now
from arena.store.packing import unpack_meetings

# After a match for a version has failed, it gets no other for this long, since that would probably fail too.
_PAUSE_AFTER_FAILURE_SECONDS = 3600


class Field:
    """The bots of one pool's ladder, as one exclusive transaction finds them."""

    def __init__(self, session: Locked, pool: PoolRow) -> None:
        assert pool.ladder_target is not None
        self._session, self.pool, self.target = session, pool, pool.ladder_target
        self.versions = {version.id: version for version in _versions_on_ladder(session, pool)}
        members = members_of(session, pool, list(self.versions.values()))
        ids = {member.name: member.id for member in members}
        self.costs = Costs(pool.pool.rules, paces.of_versions(session, pool.pool.rules, ids))
        self._served = _seconds_by_team(session)
        busy = set(session.scalars(matches.remote_bots_under_way()))
        has_sandbox, has_gateway = session.execute(select(heartbeats.any_sandbox(), heartbeats.any_gateway())).one()

        def can_start(bot: BotRow) -> bool:
            if bot.remote:
                return has_gateway and bot.online and bot.id not in busy
            return has_sandbox or not bot.needs_sandbox

        self.available = [member for member in members if can_start(self.versions[member.id].bot)]
        served = being_served(session, pool.id)
        in_need = {member.id for member in members if needs_games(member, self.target)} - served
        if not _plays_its_house_bots(session, pool):
            in_need -= {member.id for member in members if member.house}
        self.waiting = sorted((member for member in self.available if member.id in in_need), key=self.urgency)
        """The bots that need a match and can start one, with the most urgent first."""
        self.awaits_a_remote_bot = bool(in_need and busy)

    def urgency(self, member: Member) -> tuple[tuple[bool, ...], float, float]:
        """The lowest goes first: by its stage, then the team that was served least, and then the vaguest rating."""
        return stage_of(member), self._served[self.versions[member.id].bot.owner_id], -member.margin

    def games_against(self, member: Member) -> dict[int, int]:
        own = select(RatingRow.meetings).filter_by(pool_id=self.pool.id, version_id=member.id)
        meetings = unpack_meetings(self._session.scalar(own)) if member.games else {}
        return {opponent_id: met.games for opponent_id, met in meetings.items()}

    def mark_busy(self, version_ids: Collection[int]) -> None:
        """Note that these remote bots have just been given a heat."""
        self.available = [member for member in self.available if member.id not in version_ids]
        self.waiting = [member for member in self.waiting if member.id not in version_ids]
        self.awaits_a_remote_bot = True


def stage_of(member: Member) -> tuple[bool, ...]:
    """Authors' bots go before house bots, and of each, those without a place and then without a game go first."""
    return member.house, member.placed, member.games > 0


def members_of(session: Session, pool: PoolRow, on_ladder: Sequence[VersionRow]) -> list[Member]:
    """Return what the ladder knows of each of these versions."""
    ids = [version.id for version in on_ladder]
    rated = select(RatingRow.version_id, RatingRow.stored_rating, RatingRow.rank.is_not(None) | ~RatingRow.listed)
    rows = session.execute(rated.where(RatingRow.pool_id == pool.id, RatingRow.version_id.in_(ids)))
    ratings = {key: (Rating(**stored), placed) for key, stored, placed in rows if stored}
    timed = select(LadderTimeRow.version_id, LadderTimeRow.seconds).where(LadderTimeRow.version_id.in_(ids))
    seconds = dict(session.execute(timed.where(LadderTimeRow.pool_id == pool.id)).all())

    def member(version: VersionRow) -> Member:
        bot, figures = version.bot, dict[str, Any](placed=False)
        if version.id in ratings:
            rating, figures["placed"] = ratings[version.id]
            figures |= {key: getattr(rating, key) for key in ("elo", "games", "comparable")}
            figures["margin"] = margin_to_mend(rating, house=bot.house)
        return Member(
            id=version.id,
            name=bot.name,
            author=bot.competing_team_id,
            house=bot.house,
            remote=bot.remote,
            seconds_spent=seconds.get(version.id, 0),
            **figures,
        )

    return list(map(member, on_ladder))


def being_served(session: Session, pool_id: int) -> set[int]:
    """Return the ids of the versions for which a match is under way, is waiting to go on, or failed lately."""
    first = select(TableParticipantRow.version_id).select_from(JobRow).join(MatchRow).join(TableRow)
    own = first.join(TableParticipantRow).where(TableParticipantRow.position == 0, TableRow.pool_id + 0 == pool_id)
    # A match that waits for another bot does not count, since it may wait for ever.
    waiting = (JobRow.state == "planned") & ~TableRow.remote & ~cannot_run.at_the_table()
    failed = (JobRow.state == "failed") & (JobRow.lease_until > Now() - _PAUSE_AFTER_FAILURE_SECONDS)
    of_ladders = JobRow.kind == "ladder", JobRow.state.in_((*leases.UNFINISHED_STATES, "failed"))
    return set(session.scalars(own.where(*of_ladders, leases.UNDER_WAY | waiting | failed)))


def _plays_its_house_bots(session: Session, pool: PoolRow) -> bool:
    """The default contest's ladder plays them for every contest. One that nobody asked for waits for a first upload."""
    if (source := house_games.source_for(session, pool)) and source.ladder_target:
        return False
    if pool.contest_id != DEFAULT_CONTEST_ID or not are_as_they_began(session):
        return True
    same_rules = select(PoolRow.id).filter_by(rules=pool.rules, players=pool.players, options=pool.options)
    rated = select(RatingRow).join(VersionRow).join(BotRow).where(RatingRow.pool_id.in_(same_rules), ~BotRow.house)
    return bool(session.scalar(select(rated.exists())))


def _versions_on_ladder(session: Locked, pool: PoolRow) -> list[VersionRow]:
    """Return the house bots, and the active versions that enter these rules and are not benched or quarantined."""
    excluded, rules = (
        benched_ids(session, pool.id) | quarantined_ids(session) | cannot_run.held_back(session).keys(),
        pool.pool.rules,
    )
    house = [versions.ensure_house_bot(session, name) for name in REVISIONS]
    entered = [
        version for version in versions.all_active(session, pool.contest_id) if version.bot.entered_games.admits(rules)
    ]
    return house + [version for version in entered if version.id not in excluded]


def _seconds_by_team(session: Session) -> Counter[int | None]:
    """Return how long the ladders have spent on each team's versions that have played lately."""
    times = select(BotRow.owner_id, LadderTimeRow.seconds).select_from(LadderTimeRow).join(VersionRow).join(BotRow)
    served = Counter[int | None]()
    for owner_id, seconds in session.execute(times.where(LadderTimeRow.played_at > Now() - SHARE_WINDOW_SECONDS)):
        served[owner_id] += ceil(seconds)
    return served
