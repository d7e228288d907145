"""The scheduler's queries: what to play next, and what was lost. They need an exclusive transaction."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, and_, case, func, literal, select, true, update
from sqlalchemy.orm import Session, aliased, contains_eager

from arena.competition.duration import Played
from arena.competition.match_size import Pace
from arena.service.games import tables
from arena.service.jobs import heartbeats, leases
from arena.store.models import BotRow, EntrantRow, MatchKind, MatchRow, TableRow, TournamentRow, VersionRow
from arena.store.now import Now

SHARE_SECONDS = 150
SHARE_WINDOW_SECONDS = 600
"""An account whose validations and challenges took over its share of the last window goes last."""

_PERSONAL: tuple[MatchKind, ...] = ("validation", "challenge")


class Candidates:
    """What could be played now, in the order in which it should be."""

    def __init__(self, session: Session, tournament_id: int | None) -> None:
        self._session = session
        self._playable = _within(tournament_id) & _playable()
        used = seconds_used(session, _PERSONAL)
        over_share = {account for account, seconds in used.items() if seconds > SHARE_SECONDS}
        goes_last = TableRow.kind.in_(_PERSONAL) & TableRow.account_id.in_(over_share)
        self._priority = case((goes_last, tables.LAST), else_=TableRow.priority)
        served = [case(used, value=TableRow.account_id, else_=literal(0.0))] if used else []
        self._order = [self._priority.desc(), *served]

    def priority(self, table: TableRow) -> int:
        priority: int = self._session.scalars(select(self._priority).where(TableRow.id == table.id)).one()
        return priority

    def planned_match(self) -> MatchRow | None:
        planned = select(MatchRow).join(TableRow).where(MatchRow.state == "planned", MatchRow.retry_at <= Now())
        return self._session.scalar(planned.where(self._playable).order_by(*self._order, MatchRow.id).limit(1))

    def tables(self, limit: int) -> Sequence[TableRow]:
        """Those with deals to plan. All get their first match before any gets its second.

        Tables of bots that are playing come last, so that a slow bot does not take every worker.
        """
        playing = self._session.scalars(_bots_under_way().where(~BotRow.house)).all()
        idle_first = [tables.seats(BotRow.id.in_(playing))] if playing else []
        order = *self._order, *idle_first, TableRow.matches_planned, TableRow.number, TableRow.id
        unplanned = select(TableRow).where(TableRow.deals_unplanned > 0, self._playable)
        return self._session.scalars(unplanned.order_by(*order).limit(limit)).all()


def load(session: Session, tournament_id: int | None) -> tuple[int, int]:
    """How many matches are queued, and how many run on workers that are alive."""
    matches = select(func.count()).select_from(MatchRow)
    queued = matches.join(TableRow).where(MatchRow.state == "queued", _within(tournament_id))
    running = matches.where(MatchRow.state == "running", MatchRow.worker.in_(heartbeats.live_workers()))
    return session.scalar(queued) or 0, session.scalar(running) or 0


def any_waiting(session: Session) -> bool:
    """Far cheaper than asking for the candidates, which matters while the arena is idle."""
    unplanned = select(TableRow.id).where(TableRow.deals_unplanned > 0).exists()
    return bool(session.scalar(select(unplanned | select(MatchRow.id).where(MatchRow.state == "planned").exists())))


def seconds_used(session: Session, kinds: Sequence[MatchKind]) -> dict[int, float]:
    """By account, the workers' time that its matches of these kinds took in the last window."""
    used = select(TableRow.account_id, func.sum(MatchRow.seconds)).join(TableRow).group_by(TableRow.account_id)
    lately = MatchRow.worked_at > select(Now() - SHARE_WINDOW_SECONDS).scalar_subquery()
    rows = session.execute(used.where(lately, MatchRow.kind.in_(kinds)))
    return {account: seconds for account, seconds in rows if account and seconds}


def remote_bots_playing(session: Session) -> set[int]:
    return set(session.scalars(_bots_under_way().where(BotRow.remote)))


def recall_queued(session: Session, seconds: float) -> None:
    """Take back matches that nobody has claimed for this long, since the broker may have lost them."""
    overdue = update(MatchRow).where(MatchRow.state == "queued", MatchRow.queued_at < Now() - seconds)
    session.execute(overdue.values(state="planned").execution_options(synchronize_session=False))


def pace(session: Session, table: TableRow) -> Pace | None:
    done = select(MatchRow).where(MatchRow.table_id == table.id, MatchRow.state == "done")
    match = session.scalar(done.order_by(MatchRow.first_deal.desc()).limit(1))
    if match is None or match.seconds is None:
        return None
    return Pace(match.deals, match.seconds, match.mostly_forfeited and not table.remote, match.changeover or 0)


def under_way(session: Session, table: TableRow) -> Sequence[MatchRow]:
    return session.scalars(select(MatchRow).where(MatchRow.table_id == table.id, leases.UNDER_WAY)).all()


def recent_matches(session: Session, pool_id: int, limit: int = 500) -> list[Played]:
    done = select(MatchRow).join(TableRow).where(TableRow.pool_id == pool_id, MatchRow.state == "done")
    latest = done.where(MatchRow.games_played > 0).order_by(MatchRow.worked_at.desc()).limit(limit)
    rows = session.scalars(latest.options(contains_eager(MatchRow.table).selectinload(TableRow.entrants)))
    return [Played([e.version_id for e in row.table.entrants], row.games_played, row.seconds or 0) for row in rows]


def plan(session: Session, table: TableRow, deals: int) -> MatchRow:
    match = MatchRow(
        table_id=table.id,
        tournament_id=table.tournament_id,
        first_deal=table.deals - table.deals_unplanned,
        deals=deals,
        kind=table.kind,
        priority=table.priority,
        rated=table.rated,
    )
    table.deals_unplanned -= deals
    table.matches_planned += 1
    session.add(match)
    return match


def mark_queued(session: Session, match: MatchRow) -> None:
    match.state, match.queued_at = "queued", Now()
    session.flush()


def _within(tournament_id: int | None) -> ColumnElement[bool]:
    return true() if tournament_id is None else TableRow.tournament_id == tournament_id


def _playable() -> ColumnElement[bool]:
    """A table waits for its tournament, a sandbox, the gateway and its bots, and for what must go one at a time."""
    paused = select(TournamentRow.id).where(TournamentRow.state == "paused")
    other = aliased(TableRow)
    same_account = select(MatchRow.id).join(other, other.id == MatchRow.table_id).where(leases.UNDER_WAY)
    same_account = same_account.where(other.account_id == TableRow.account_id, other.kind == TableRow.kind)
    return and_(
        TableRow.tournament_id.is_(None) | TableRow.tournament_id.not_in(paused),
        ~TableRow.needs_sandbox | heartbeats.any_sandbox(),
        ~TableRow.remote | heartbeats.any_gateway(),
        # A remote bot has one stream and one clock.
        ~TableRow.remote | ~tables.seats(BotRow.remote & (~BotRow.online | BotRow.id.in_(_bots_under_way()))),
        # A build may take minutes, so one account must not fill every worker.
        TableRow.kind.not_in(_PERSONAL) | ~same_account.correlate(TableRow).exists(),
    )


def _bots_under_way() -> Select[int]:
    seated = select(BotRow.id).select_from(EntrantRow).join(VersionRow).join(BotRow)
    return seated.join(MatchRow, MatchRow.table_id == EntrantRow.table_id).where(leases.UNDER_WAY).correlate(None)
