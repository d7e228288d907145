"""Queries about bots, their versions and their files."""

from collections.abc import Collection, Sequence

from sqlalchemy import func, insert, select, update
from sqlalchemy.orm import Session

from arena.hosting.bot_source import BotSource
from arena.hosting.bundle import Files
from arena.service import pools
from arena.store.models import LARGEST_ID, BotRow, FileRow, VersionRow
from arena.store.now import Now

# What a file costs beyond its content, so that no quota admits endless empty ones.
_FILE_OVERHEAD_BYTES = 4096


def named(session: Session, name: str) -> BotRow | None:
    return session.scalar(select(BotRow).where(BotRow.name == name)) if name.isprintable() else None


def submitted(
    session: Session, owner_id: int | None = None, limit: int | None = None, offset: int = 0
) -> Sequence[BotRow]:
    """The bots of one account, or of all, by name."""
    owned = BotRow.owner_id.is_not(None) if owner_id is None else BotRow.owner_id == owner_id
    return session.scalars(select(BotRow).where(owned).order_by(BotRow.name).limit(limit).offset(offset)).all()


def entry_names(session: Session) -> Sequence[str]:
    """Of the bots that can be entered by name."""
    return session.scalars(select(BotRow.name).where(BotRow.house | BotRow.owner_id.is_not(None))).all()


def version(session: Session, bot_id: int, number: int) -> VersionRow | None:
    if not 0 < number <= LARGEST_ID:
        return None
    return session.scalar(select(VersionRow).where(VersionRow.bot_id == bot_id, VersionRow.number == number))


def active_version(session: Session, bot: BotRow) -> VersionRow | None:
    return version(session, bot.id, bot.active_version or 0)


def versions(session: Session, bot_id: int, limit: int, offset: int = 0) -> Sequence[VersionRow]:
    newest_first = select(VersionRow).where(VersionRow.bot_id == bot_id).order_by(VersionRow.number.desc())
    return session.scalars(newest_first.limit(limit).offset(offset)).all()


def versions_with_ids(session: Session, version_ids: Collection[int]) -> Sequence[VersionRow]:
    return session.scalars(select(VersionRow).where(VersionRow.id.in_(version_ids))).all()


def version_ids(session: Session, bot_id: int) -> Sequence[int]:
    return session.scalars(select(VersionRow.id).where(VersionRow.bot_id == bot_id)).all()


def active_versions(session: Session) -> Sequence[VersionRow]:
    """Of the submitted bots that are not retired."""
    active = select(VersionRow).join(BotRow).where(VersionRow.number == BotRow.active_version)
    return session.scalars(active.where(BotRow.owner_id.is_not(None), ~BotRow.retired).order_by(BotRow.name)).all()


def house_version(session: Session, name: str) -> VersionRow:
    """Needs an exclusive transaction."""
    return ensure_version(session, name, BotSource(name, house_name=name))


def house_version_id(session: Session, name: str) -> int | None:
    return session.scalar(select(VersionRow.id).join(BotRow).where(BotRow.name == name, BotRow.house).limit(1))


def add_version(session: Session, bot: BotRow, source: BotSource) -> VersionRow:
    """Needs an exclusive transaction."""
    session.add(bot)
    session.flush()
    number = 1 + sum(latest.number for latest in versions(session, bot.id, limit=1))
    row = VersionRow(bot=bot, number=number, digest=source.digest)
    session.add(row)
    session.flush()
    add_files(session, row.id, source.files, built=False)
    add_files(session, row.id, source.built, built=True)
    return row


def ensure_version(session: Session, name: str, source: BotSource) -> VersionRow:
    """For a bot without an owner: its latest version if that is `source`, else a new one."""
    bot = named(session, name) or BotRow(name=name, house=source.house_name is not None)
    latest = versions(session, bot.id, limit=1) if bot.id else []
    row = latest[0] if latest and latest[0].digest == source.digest else add_version(session, bot, source)
    if bot.active_version != row.number:
        bot.active_version = row.number
        pools.mark_changed(session)
    return row


def add_files(session: Session, version_id: int, files: Files, *, built: bool) -> None:
    if files:
        rows = [{"version_id": version_id, "built": built, "path": p, "content": c} for p, c in files.items()]
        session.execute(insert(FileRow), rows)


def source_of(session: Session, row: VersionRow, name: str) -> BotSource:
    files: dict[bool, dict[str, bytes]] = {False: {}, True: {}}
    stored = select(FileRow.built, FileRow.path, FileRow.content).where(FileRow.version_id == row.id)
    for built, path, content in session.execute(stored):
        files[built][path] = content
    return BotSource(name, row.bot.name if row.bot.house else None, files[False], files[True])


def storage_of(files: Files) -> int:
    return sum(len(content) + _FILE_OVERHEAD_BYTES for content in files.values())


def storage_used(session: Session, owner_id: int) -> int:
    total = select(func.sum(func.length(FileRow.content) + _FILE_OVERHEAD_BYTES)).join(VersionRow).join(BotRow)
    return session.scalar(total.where(BotRow.owner_id == owner_id)) or 0


def mark_online(session: Session, bot_ids: Collection[int], seconds: float) -> bool:
    """These remote bots count as online for that long, and no others do. Returns whether one of them is new."""
    arrived = session.scalar(select(BotRow.id).where(BotRow.id.in_(bot_ids), ~BotRow.online).limit(1))
    change = update(BotRow).execution_options(synchronize_session=False)
    session.execute(change.where(BotRow.online_until > 0, BotRow.id.not_in(bot_ids)).values(online_until=0))
    session.execute(change.where(BotRow.id.in_(bot_ids)).values(online_until=Now() + seconds))
    return arrived is not None
