"""Queries about the pools' ratings, now and in the past. Standings here have version ids as their bots' names."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from arena.game.rules import Rules
from arena.rating.standing import Meetings, Standing
from arena.rating.sums import Sums
from arena.store.models import BotRow, HistoryRow, RatingRow, VersionRow
from arena.store.now import now

_NUMBER = "<u4"
_HISTORY_GROWTH = 1.25
_HISTORY_SECONDS = 3600


def of_pool(session: Session, pool_id: int) -> Sequence[RatingRow]:
    """Best first."""
    return session.scalars(select(RatingRow).where(RatingRow.pool_id == pool_id).order_by(RatingRow.place)).all()


def of_version(session: Session, pool_id: int, version_id: int) -> RatingRow | None:
    return session.get(RatingRow, (pool_id, version_id))


def standing(row: RatingRow) -> Standing:
    stored = Standing(**row.standing)
    return replace(stored, win_rate_by_seat=tuple(stored.win_rate_by_seat))


def meetings(row: RatingRow) -> dict[int, Meetings]:
    """By the opponent's version id."""
    numbers = np.frombuffer(row.meetings, _NUMBER).reshape(-1, 3).tolist()
    return {version_id: Meetings(games, points / 2) for version_id, games, points in numbers}


def shown(versions: Iterable[VersionRow], rules: Rules) -> set[int]:
    """Of the versions rated in a pool, the ids of those in its ranking: a bot's active one, or else its newest."""
    entering = (version for version in versions if not version.bot.retired and version.bot.entry.admits(rules))
    ordered = sorted(entering, key=lambda version: (version.number == version.bot.active_version, version.number))
    return set({version.bot_id: version.id for version in ordered}.values())


def versions(session: Session, version_ids: Collection[int]) -> Sequence[VersionRow]:
    return session.scalars(select(VersionRow).where(VersionRow.id.in_(version_ids))).all()


def house_version_id(session: Session, name: str) -> int | None:
    return session.scalar(select(VersionRow.id).join(BotRow).where(BotRow.name == name, BotRow.house).limit(1))


def clear(session: Session, pool_id: int) -> None:
    session.execute(delete(RatingRow).where(RatingRow.pool_id == pool_id))


def save(session: Session, pool_id: int, sums: Sums, standings: Sequence[Standing], listed: Collection[str]) -> None:
    """Replace the pool's ratings. `listed` are the bots that its ranking shows."""
    stored = select(RatingRow.version_id, RatingRow.last_point).where(RatingRow.pool_id == pool_id)
    last_points, at = dict(session.execute(stored).all()), now(session)
    following = dict(pairwise(int(s.bot) for s in standings if s.bot in listed))
    packed = _packed_meetings(sums)
    rows, points = [], []
    for place, s in enumerate(standings):
        key = {"pool_id": pool_id, "version_id": int(s.bot)}
        last = last_points.get(int(s.bot))
        if last is None or _worth_a_point(s, at, *last):
            last = [at, s.elo, s.games]
            points.append(key | {"at": at, "elo": s.elo, "low": s.low, "high": s.high, "games": s.games})
        more = {"next_version_id": following.get(int(s.bot)), "meetings": packed[s.bot], "last_point": last}
        rows.append({**key, "place": place, "standing": vars(s), **more})
    clear(session, pool_id)
    session.execute(insert(RatingRow), rows)
    if points:
        session.execute(insert(HistoryRow), points)


def history(session: Session, pool_id: int, bot_id: int, limit: int, offset: int) -> list[tuple[int, HistoryRow]]:
    """With each point its version's number, newest first."""
    points = select(VersionRow.number, HistoryRow).join(VersionRow, VersionRow.id == HistoryRow.version_id)
    own = points.where(VersionRow.bot_id == bot_id, HistoryRow.pool_id == pool_id)
    return [(n, row) for n, row in session.execute(own.order_by(HistoryRow.id.desc()).limit(limit).offset(offset))]


def _worth_a_point(new: Standing, at: float, then: float, elo: float, games: float) -> bool:
    return new.games >= _HISTORY_GROWTH * games or (at >= then + _HISTORY_SECONDS and abs(new.elo - elo) >= 1)


def _packed_meetings(sums: Sums) -> dict[str, bytes]:
    version_ids = np.array(list(map(int, sums.names)))
    return {
        name: np.column_stack([version_ids, games, points])[games > 0].astype(_NUMBER).tobytes()
        for name, games, points in zip(sums.names, *sums.meetings, strict=True)
    }
