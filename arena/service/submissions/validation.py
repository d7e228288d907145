"""Queries about the tests of uploaded versions."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from arena.competition.entered_games import EnteredGames
from arena.service import pools
from arena.service.games import tables
from arena.store.models import BotRow, MatchRow, ValidationRow, VersionRow

State = Literal["waiting", "validating", "passed", "failed", "error"]


class Status(NamedTuple):
    state: State
    row: ValidationRow
    error: str | None


def request(session: Session, version: VersionRow, entry: EnteredGames, pool_id: int, secret: str) -> None:
    shared = {"pool_id": pool_id, "secret": secret, "account_id": version.bot.owner_id, "rated": False}
    (table_id,) = tables.create(session, "validation", [[(version.bot.name, version)]], 1, **shared)
    session.add(ValidationRow(version_id=version.id, table_id=table_id, rules=entry.rules, players=entry.players))


def status(session: Session, version_id: int) -> Status | None:
    """None for a version that is not tested, such as a remote bot's."""
    row = session.get(ValidationRow, version_id)
    if row is None:
        return None
    if row.passed is not None:
        return Status("passed" if row.passed else "failed", row, None)
    match = session.scalar(select(MatchRow).where(MatchRow.table_id == row.table_id))
    if match and match.state == "failed":
        return Status("error", row, match.error)
    return Status("validating" if match and match.state == "running" else "waiting", row, None)


def entry(session: Session, version_id: int) -> EnteredGames:
    row = session.get_one(ValidationRow, version_id)
    return EnteredGames(tuple(row.rules), tuple(row.players))


def pending(session: Session, owner_id: int) -> int:
    return len(_pending(session, BotRow.owner_id == owner_id))


def pending_since(session: Session, deadline: float) -> list[tuple[str, EnteredGames]]:
    """For each upload that was made by then and has no verdict yet: its bot's name, and what it would enter."""
    return [
        (name, EnteredGames(rules, players))
        for name, rules, players in _pending(session, VersionRow.created_at <= deadline)
    ]


def newest_passed(session: Session, bot_id: int, deadline: float) -> VersionRow | None:
    passed = select(VersionRow).join(ValidationRow).where(VersionRow.bot_id == bot_id, ValidationRow.passed.is_(True))
    return session.scalar(passed.where(VersionRow.created_at <= deadline).order_by(VersionRow.number.desc()).limit(1))


def record(session: Session, version_id: int, passed: bool, **texts: str) -> None:
    """A version that passes becomes the active one, unless a later one already is."""
    row = session.get_one(ValidationRow, version_id)
    row.passed = passed
    for name, text in texts.items():
        setattr(row, name, text)
    version = session.get_one(VersionRow, version_id)
    if passed and version.number > (version.bot.active_version or 0):
        version.bot.active_version = version.number
        version.bot.rules, version.bot.players = row.rules, row.players
        pools.mark_changed(session)


def _pending(session: Session, which: ColumnElement[bool]) -> Sequence[Any]:
    given_up = exists().where(MatchRow.table_id == ValidationRow.table_id, MatchRow.state == "failed")
    uploads = select(BotRow.name, ValidationRow.rules, ValidationRow.players).select_from(ValidationRow)
    undecided = uploads.join(VersionRow).join(BotRow).where(ValidationRow.passed.is_(None), ~given_up)
    return session.execute(undecided.where(which)).all()
