"""Storing and finding the versions of bots, with their files."""

import re
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, delete, exists, func, insert, select
from sqlalchemy.orm import Session, contains_eager

from arena.competition.entered_games import EnteredGames
from arena.hosting.bot_source import BotSource
from arena.hosting.bundle import Files
from arena.service import pools
from arena.service.bots.lookup import bot_named
from arena.store.database import Locked
from arena.store.models import DEFAULT_CONTEST_ID, LARGEST_ID, BotRow, FileRow, JobRow, ValidationRow, VersionRow

STILL_TO_BE_TESTED = (
    ValidationRow.passed.is_(None) & BotRow.barred.is_(None) & exists().where(FileRow.version_id == VersionRow.id)
)


def find(session: Session, bot_id: int, number: int) -> VersionRow | None:
    if not 0 < number <= LARGEST_ID:
        return None
    return session.scalar(select(VersionRow).where(VersionRow.bot_id == bot_id, VersionRow.number == number))


def split_number(typed: str) -> tuple[str, int | None]:
    """Split "alice/mybot@3" into the bot's name and the version's number, which is None if there is no such ending."""
    numbered = re.fullmatch(r"(.+)@([0-9]{1,9})", typed)
    return (numbered[1], int(numbered[2])) if numbered else (typed, None)


def active(session: Session, bot: BotRow) -> VersionRow | None:
    """Return the version of this bot that new tournaments and ladder matches take, if it has one."""
    return find(session, bot.id, bot.active_version or 0)


def all_active(session: Session, contest_id: int) -> Sequence[VersionRow]:
    """Return the active version of each of a contest's submitted bots that can play in the open, by the bot's name."""
    current = select(VersionRow).join(BotRow).where(VersionRow.number == BotRow.active_version, ~VersionRow.deleted)
    current = current.where(BotRow.contest_id == contest_id, BotRow.owner_id.is_not(None), BotRow.kind != "secret")
    return [version for version in session.scalars(current.order_by(BotRow.name)) if not version.bot.withdrawn]


def newest_first(session: Session, bot_id: int, limit: int | None = None) -> Sequence[VersionRow]:
    ordered = select(VersionRow).where(VersionRow.bot_id == bot_id).order_by(VersionRow.number.desc())
    return session.scalars(ordered.limit(limit)).all()


def with_ids(session: Session, version_ids: Collection[int]) -> Sequence[VersionRow]:
    return session.scalars(select(VersionRow).where(VersionRow.id.in_(version_ids))).all()


def awaiting_verdicts(session: Session, which: ColumnElement[bool]) -> Sequence[ValidationRow]:
    """Return the validations that may still reach a verdict. `which` is a condition on their versions or bots."""
    undecided = select(ValidationRow).join(JobRow).where(ValidationRow.passed.is_(None), JobRow.state != "failed")
    return session.scalars(undecided.join(ValidationRow.version).join(VersionRow.bot).where(which)).all()


def without_verdicts(session: Session, which: ColumnElement[bool]) -> Sequence[ValidationRow]:
    """Return those validations, and also the ones that the arena has failed to carry out and will try again."""
    undecided = select(ValidationRow).join(ValidationRow.version).join(VersionRow.bot).where(STILL_TO_BE_TESTED, which)
    with_their_bots = contains_eager(ValidationRow.version).contains_eager(VersionRow.bot)
    return session.scalars(undecided.options(with_their_bots).order_by(ValidationRow.version_id)).all()


def add(
    session: Locked, bot: BotRow, source: BotSource, uploader_id: int | None = None, message: str | None = None
) -> VersionRow:
    """Store the bot's next version, without making it active."""
    session.add(bot)
    session.flush()
    latest = newest_first(session, bot.id, limit=1)
    row = VersionRow(
        bot=bot,
        number=latest[0].number + 1 if latest else 1,
        digest=source.digest,
        uploader_id=uploader_id,
        message=message,
    )
    session.add(row)
    session.flush()
    add_files(session, row.id, source.files, built=False)
    add_files(session, row.id, source.built, built=True)
    return row


def ensure_ownerless(session: Locked, name: str, source: BotSource, contest_id: int) -> VersionRow:
    """Return the active version of a house bot or of an operator's file, after storing `source` if it has changed.

    Such bots are not validated.
    """
    house = source.house_name is not None
    bot = bot_named(session, name, contest_id) or BotRow(
        name=name, house=house, contest_id=None if house else contest_id
    )
    latest = newest_first(session, bot.id, limit=1) if bot.id else []
    row = latest[0] if latest and latest[0].digest == source.digest else add(session, bot, source)
    if bot.active_version != row.number:
        bot.active_version = row.number
        pools.mark_changed(session)
    return row


def number_of_ownerless(session: Session, name: str, source: BotSource, contest_id: int) -> int | None:
    """Return the number of the latest version of an operator's file that has this source, if it is stored."""
    own = select(func.max(VersionRow.number)).join(BotRow).where(BotRow.name == name, BotRow.contest_id == contest_id)
    return session.scalar(own.where(VersionRow.digest == source.digest))


def unsaved(name: str) -> VersionRow:
    """Return a stand-in for a house bot or an operator's file, which a preview must not store."""
    bot = BotRow(id=0, name=name, kind="contestant", active_version=1)
    bot.entered_games = EnteredGames()
    return VersionRow(id=0, number=1, bot=bot)


def ensure_house_bot(session: Locked, name: str) -> VersionRow:
    """Return the version of a house bot that this release has."""
    return ensure_ownerless(session, name, BotSource(name, house_name=name), DEFAULT_CONTEST_ID)


def add_files(session: Session, version_id: int, files: Files, *, built: bool) -> None:
    """Store a version's own files, or with `built`, the files that its build made."""
    rows = [{"version_id": version_id, "built": built, "path": path, "content": data} for path, data in files.items()]
    if rows:
        session.execute(insert(FileRow), rows)


def delete_files(session: Session, version: VersionRow) -> None:
    version.deleted = True
    session.execute(delete(FileRow).where(FileRow.version_id == version.id))


def source_of(session: Session, version: VersionRow, name: str) -> BotSource:
    """Load a version's files, as a bot that plays under `name`."""
    files: dict[str, bytes] = {}
    built_files: dict[str, bytes] = {}
    stored = select(FileRow.built, FileRow.path, FileRow.content).where(FileRow.version_id == version.id)
    for built, path, content in session.execute(stored):
        (built_files if built else files)[path] = content
    return BotSource(name, house_name=version.bot.name if version.bot.house else None, files=files, built=built_files)
