"""Queries about visitors' games."""

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from arena.store.models import PlayRow
from arena.store.now import Now

KEPT_SECONDS = 2 * 86400


def find(session: Session, key: str) -> PlayRow | None:
    return session.get(PlayRow, key)


def add(session: Session, row: PlayRow, in_place_of: str | None) -> None:
    """Also clears away the games that nobody has touched for a while."""
    old = delete(PlayRow).where((PlayRow.moved_at < Now() - KEPT_SECONDS) | (PlayRow.key == in_place_of))
    session.execute(old.execution_options(synchronize_session=False))
    session.add(row)


def advance(session: Session, row: PlayRow, moves: str) -> bool:
    """False if the game is no longer as `row` has it."""
    same = update(PlayRow).where(PlayRow.key == row.key, PlayRow.moves == row.moves)
    return session.scalar(same.values(moves=moves, moved_at=Now()).returning(PlayRow.key)) is not None
