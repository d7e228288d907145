"""Queries about the pools' ratings, now and in the past. Standings here have version ids as their bots' names."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from sqlalchemy import ColumnElement, delete, func, insert, select
from sqlalchemy.orm import Session, contains_eager

from arena.game.rules import Rules
from arena.rating.standing import PROVISIONAL_MARGIN, Standing
from arena.rating.sums import Sums
from arena.store.models import BotRow, HistoryRow, RatingRow, StyleRow, VersionRow
from arena.store.now import now
from arena.store.packing import pack_meetings

Order = Literal["elo", "bot", "games", "trend"]

_ORDERS: dict[Order, Any] = {
    "elo": -RatingRow.rank,
    "bot": BotRow.name,
    "games": RatingRow.games,
    "trend": RatingRow.trend,
}
_HISTORY_GROWTH = 1.25
_HISTORY_SECONDS = 3600
_TREND_SECONDS = 86400


def of_pool(session: Session, pool_id: int) -> Sequence[RatingRow]:
    """Of every version."""
    return session.scalars(select(RatingRow).where(RatingRow.pool_id == pool_id)).all()


def ranked(
    session: Session,
    pool_id: int,
    limit: int | None = None,
    offset: int = 0,
    search: str = "",
    order: Order = "elo",
    descending: bool = True,
) -> Sequence[RatingRow]:
    rows = select(RatingRow).where(RatingRow.pool_id == pool_id, RatingRow.rank.is_not(None))
    if search or order == "bot":
        rows = rows.join(VersionRow).join(BotRow).where(BotRow.name.icontains(search, autoescape=True))
        rows = rows.options(contains_eager(RatingRow.version).contains_eager(VersionRow.bot))
    key = _ORDERS[order].desc() if descending else _ORDERS[order].asc()
    keys = [RatingRow.rank] if (order, descending) == ("elo", True) else [key.nulls_last(), RatingRow.rank]
    return session.scalars(rows.order_by(*keys).limit(limit).offset(offset)).all()


def of_bot(session: Session, bot_id: int) -> Sequence[RatingRow]:
    """In every pool. Those in a ranking come first, then the newest versions."""
    own = select(RatingRow).where(RatingRow.version_id.in_(select(VersionRow.id).where(VersionRow.bot_id == bot_id)))
    return session.scalars(own.order_by(RatingRow.rank.is_(None), RatingRow.version_id.desc(), RatingRow.pool_id)).all()


def style_counts(session: Session, rating: RatingRow) -> dict[str, int] | None:
    row = session.get(StyleRow, (rating.version_id, rating.pool_id))
    return row.counts if row else None


def shown(versions: Iterable[VersionRow], rules: Rules) -> set[int]:
    """Of the versions rated in a pool, the ids of those in its ranking: a bot's active one, or else its newest."""
    entering = (version for version in versions if not version.bot.retired and version.bot.entry.admits(rules))
    ordered = sorted(entering, key=lambda version: (version.number == version.bot.active_version, version.number))
    return set({version.bot_id: version.id for version in ordered}.values())


def clear(session: Session, pool_id: int) -> None:
    session.execute(delete(RatingRow).where(RatingRow.pool_id == pool_id))


def save(session: Session, pool_id: int, sums: Sums, standings: Sequence[Standing], listed: dict[int, int]) -> None:
    """Replace the pool's ratings. `listed` has the versions that its ranking shows, each with its bot's id."""
    stored = select(RatingRow.version_id, RatingRow.last_point).where(RatingRow.pool_id == pool_id)
    last_points, at = dict(session.execute(stored).all()), now(session)
    earlier = _earlier_elos(session, pool_id, at - _TREND_SECONDS)
    ranks = {version: rank for rank, version in enumerate((int(s.bot) for s in standings if int(s.bot) in listed), 1)}
    packed = pack_meetings(sums, list(map(int, sums.names)))
    rows, points = [], []
    for s in standings:
        version = int(s.bot)
        key, last = {"pool_id": pool_id, "version_id": version, "games": s.games}, last_points.get(version)
        if last is None or _worth_a_point(s, at, *last):
            last = [at, s.elo, s.games]
            points.append({**key, "at": at, "elo": s.elo, "low": s.low, "high": s.high})
        before = earlier.get(listed.get(version, 0))
        trend = None if before is None else round(s.elo - before, 1)
        more = {"rank": ranks.get(version), "trend": trend, "meetings": packed[s.bot], "last_point": last}
        rows.append({**key, "stored_standing": vars(s), **more})
    clear(session, pool_id)
    session.execute(insert(RatingRow).execution_options(render_nulls=True), rows)
    if points:
        session.execute(insert(HistoryRow), points)


def pools_with_trends(session: Session) -> Sequence[int]:
    return session.scalars(select(RatingRow.pool_id).where(func.abs(RatingRow.trend) >= 1).distinct()).all()


def history(session: Session, pool_id: int, bot_id: int, limit: int, offset: int) -> list[tuple[int, HistoryRow]]:
    """With each point its version's number, newest first."""
    points = select(VersionRow.number, HistoryRow).join(VersionRow, VersionRow.id == HistoryRow.version_id)
    own = points.where(VersionRow.bot_id == bot_id, HistoryRow.pool_id == pool_id)
    return [(n, row) for n, row in session.execute(own.order_by(HistoryRow.id.desc()).limit(limit).offset(offset))]


def _earlier_elos(session: Session, pool_id: int, then: float) -> dict[int, float]:
    """By bot, its last rating by then that was not provisional, or else its first such."""

    def chosen(pick: Any, *conditions: ColumnElement[bool]) -> dict[int, float]:
        firm = HistoryRow.pool_id == pool_id, HistoryRow.high - HistoryRow.low <= 2 * PROVISIONAL_MARGIN
        ids = select(pick(HistoryRow.id)).join(VersionRow).where(*firm, *conditions).group_by(VersionRow.bot_id)
        elos = select(VersionRow.bot_id, HistoryRow.elo).join(HistoryRow).where(HistoryRow.id.in_(ids.correlate(None)))
        return dict(session.execute(elos).all())

    return chosen(func.min) | chosen(func.max, HistoryRow.at <= then)


def _worth_a_point(new: Standing, at: float, then: float, elo: float, games: float) -> bool:
    return new.games >= _HISTORY_GROWTH * games or (at >= then + _HISTORY_SECONDS and abs(new.elo - elo) >= 1)
