"""Which job the workers get next: one that is waiting, a new match of a table, or a ladder's match.

Everything here needs an exclusive transaction. arena/service/jobs/kinds.py has the priorities and the shares.
"""

from collections.abc import Sequence
from math import ceil, inf

from sqlalchemy import ColumnElement, and_, case, literal, select, true
from sqlalchemy.orm import Session, aliased

from arena.competition.match_size import MAX_CHALLENGE_MATCH_DEALS, Pace, next_match_deals
from arena.service.games import matches, tables
from arena.service.jobs import heartbeats, leases
from arena.service.jobs.kinds import IDLE_PRIORITY, PERSONAL_KINDS, PRIORITIES, SHARE_SECONDS, seconds_used
from arena.service.ladders.planning import plan_ladder_match
from arena.service.tournaments.isolation import isolated
from arena.store.models import BotRow, JobRow, MatchRow, TableRow, TournamentRow
from arena.store.now import Now

# Jobs and tables both have a kind, a priority, an account and `needs_sandbox`, so the same rules apply to both.
_Work = type[JobRow] | type[TableRow]


def next_job(session: Session, only_tournament: int | None, slots: int, starts_now: bool) -> JobRow | None:
    """Return the job to queue next, which may be newly planned, or None if nothing should be queued now.

    `slots` is how many jobs the workers run at once. `starts_now` says whether a worker is free for this job.
    """
    # A ladder's match is never queued ahead, where it would keep a later validation waiting.
    ladders_may_play = starts_now and only_tournament is None
    if not _anything_waits(session):
        return _ladder_job(session) if ladders_may_play else None
    order = _Order(session, only_tournament)
    job, open_tables = order.first_job(), order.first_tables(limit=slots)
    job_priority = order.priority_of(job) if job else -inf
    table_priority = order.priority_of(open_tables[0]) if open_tables else -inf
    ladder_goes_first = ladders_may_play and max(job_priority, table_priority) < PRIORITIES["ladder"]
    if ladder_goes_first and (ladder_job := _ladder_job(session)):
        return ladder_job
    if job_priority >= table_priority:
        return job
    table = open_tables[0]
    with isolated(session, session.get_one(TournamentRow, table.tournament_id)):
        return _plan_next_match(session, table, len(open_tables), slots, starts_now)
    return None


class _Order:
    """The order of what could start now: by priority, and then by how little of the workers its account has used."""

    def __init__(self, session: Session, only_tournament: int | None) -> None:
        self._session = session
        self._wanted = true() if only_tournament is None else TableRow.tournament_id == only_tournament
        self._seconds_used = seconds_used(session, PERSONAL_KINDS)

    def first_job(self) -> JobRow | None:
        """Return the first of the jobs that are stored and wait: a validation, or a match that was put back."""
        planned = select(JobRow).where(JobRow.state == "planned", JobRow.retry_at <= Now(), _workers_can_take(JobRow))
        with_tables = planned.outerjoin(MatchRow, MatchRow.job_id == JobRow.id).outerjoin(MatchRow.table)
        ready = with_tables.where(self._wanted, TableRow.id.is_(None) | _table_can_play())
        return self._session.scalar(ready.order_by(*self._keys(JobRow), JobRow.id).limit(1))

    def first_tables(self, limit: int) -> Sequence[TableRow]:
        """Return the first of the tables that have deals to plan. All get their first match before any gets a second.

        Tables with a bot that is playing already come last, so that a slow bot does not take every worker.
        """
        playing = self._session.scalars(matches.bots_under_way().where(~BotRow.house)).all()
        idle_first = [tables.has_a_bot(BotRow.id.in_(playing))] if playing else []
        keys = *self._keys(TableRow), *idle_first, TableRow.matches_planned, TableRow.number, TableRow.id
        ready = TableRow.deals_unplanned > 0, self._wanted, _workers_can_take(TableRow), _table_can_play()
        return self._session.scalars(select(TableRow).where(*ready).order_by(*keys).limit(limit)).all()

    def priority_of(self, row: JobRow | TableRow) -> int:
        work = type(row)
        return self._session.scalars(select(self._priority(work)).where(work.id == row.id)).one()

    def _priority(self, work: _Work) -> ColumnElement[int]:
        over_share = [account_id for account_id, seconds in self._seconds_used.items() if seconds > SHARE_SECONDS]
        goes_last = work.kind.in_(PERSONAL_KINDS) & work.account_id.in_(over_share)
        return case((goes_last, IDLE_PRIORITY), else_=work.priority)

    def _keys(self, work: _Work) -> list[ColumnElement[int] | ColumnElement[float]]:
        if not self._seconds_used:
            return [self._priority(work).desc()]
        return [self._priority(work).desc(), case(self._seconds_used, value=work.account_id, else_=literal(0.0))]


def _anything_waits(session: Session) -> bool:
    """This is far cheaper than putting what waits in order, which matters while the arena is idle."""
    unplanned = select(TableRow.id).where(TableRow.deals_unplanned > 0).exists()
    return bool(session.scalar(select(unplanned | select(JobRow.id).where(JobRow.state == "planned").exists())))


def _workers_can_take(work: _Work) -> ColumnElement[bool]:
    other = aliased(JobRow)
    same_account = select(other.id).where(
        other.state.in_(leases.UNDER_WAY_STATES), other.account_id == work.account_id, other.kind == work.kind
    )
    return and_(
        ~work.needs_sandbox | heartbeats.any_sandbox(),
        # A build may take minutes, so one account must not fill every worker.
        work.kind.not_in(PERSONAL_KINDS) | ~same_account.correlate(work).exists(),
    )


def _table_can_play() -> ColumnElement[bool]:
    paused = select(TournamentRow.id).where(TournamentRow.state == "paused")
    # A remote bot has one stream and one clock, so it plays one match at a time.
    offline_or_busy = BotRow.remote & (~BotRow.online | BotRow.id.in_(matches.bots_under_way()))
    return and_(
        TableRow.tournament_id.is_(None) | TableRow.tournament_id.not_in(paused),
        ~TableRow.remote | (heartbeats.any_gateway() & ~tables.has_a_bot(offline_or_busy)),
    )


def _ladder_job(session: Session) -> JobRow | None:
    match = plan_ladder_match(session)
    return match.job if match else None


def _plan_next_match(
    session: Session, table: TableRow, open_tables: int, slots: int, starts_now: bool
) -> JobRow | None:
    own = matches.with_jobs().where(MatchRow.table_id == table.id)
    under_way = session.scalars(own.where(leases.UNDER_WAY)).all()
    if under_way and not starts_now:
        return None  # The match that is under way will show how large the next should be.
    # Counting what other workers have yet to play at this table makes its last matches end together.
    seats = len(table.participants)
    deals_left = table.deals_unplanned + sum(match.deals - match.job.games_played / seats for match in under_way)
    fair_share = ceil(deals_left * open_tables / slots)
    if table.kind == "challenge":
        fair_share = min(fair_share, MAX_CHALLENGE_MATCH_DEALS)
    latest = session.scalar(own.where(JobRow.state == "done").order_by(MatchRow.first_deal.desc()).limit(1))
    deals = next_match_deals(table.deals_unplanned, _pace_of(latest, table) if latest else None, fair_share)
    return matches.plan(session, table, deals).job


def _pace_of(match: MatchRow, table: TableRow) -> Pace | None:
    if match.job.seconds is None:
        return None
    return Pace(
        deals=match.deals,
        seconds=match.job.seconds,
        mostly_forfeited=match.mostly_forfeited and not table.remote,
        changeover=match.changeover or 0,
    )
