"""How many bots, waiting uploads and bytes a team may have. The dashboard limits how often it may upload."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from arena.errors import ForbiddenError
from arena.hosting.bundle import Files
from arena.service.bots import activations, versions
from arena.service.permissions import Actor, Right, may
from arena.settings import Settings
from arena.store.models import BotRow, FileRow, ValidationRow, VersionRow

MAX_PENDING_UPLOADS = 3
# Retiring a bot makes room for another, but a team gets only this many names for each bot of its quota.
_NAMES_PER_BOT = 10
# Each file counts as this much more than its content, so that no quota admits endless empty files.
_FILE_OVERHEAD_BYTES = 4096


def check_room_for_a_bot(session: Session, settings: Settings, actor: Actor, owner_id: int, bot: BotRow | None) -> None:
    """Raise ForbiddenError unless the team has room for this bot of its own to play, or for a new one.

    A bot takes up room while it has an active version and is not retired, or has an upload that may yet make it so.
    """
    if may(actor, Right.EXCEED_QUOTAS):
        return
    own = session.scalars(select(BotRow).where(BotRow.owner_id == owner_id)).all()
    taking_room = {row.id for row in own if row.active_version and not row.retired}
    for pending in versions.awaiting_verdicts(session, BotRow.owner_id == owner_id):
        if not activations.retired_since(session, pending.version.bot, pending.version.created_at):
            taking_room.add(pending.version.bot_id)
    if len(taking_room) >= settings.quota_bots and (bot is None or bot.id not in taking_room):
        raise ForbiddenError(
            "you may have {quota_bots} bots: retire one, or upload a new version of one", quota_bots=settings.quota_bots
        )
    if bot is None and len(own) >= _NAMES_PER_BOT * settings.quota_bots:
        raise ForbiddenError("you have used {count} bot names, the limit: use one of them again", count=len(own))


def check_room_for_an_upload(
    session: Session, settings: Settings, actor: Actor, owner_id: int, files: Files
) -> int | None:
    """Raise ForbiddenError unless the upload may be stored. Return the team's quota in MiB, if it has one."""
    if may(actor, Right.EXCEED_QUOTAS):
        return None
    if len(versions.awaiting_verdicts(session, BotRow.owner_id == owner_id)) >= MAX_PENDING_UPLOADS:
        raise ForbiddenError(
            "{limit} of your uploads are still to be validated: wait for their verdicts", limit=MAX_PENDING_UPLOADS
        )
    if not make_room_for(session, owner_id, settings.quota_mib, files):
        raise ForbiddenError(
            "this upload would take your versions over your {quota_mib} MiB: make it smaller, delete old versions, "
            "or ask the organiser to raise ARENA_QUOTA_MIB",
            quota_mib=settings.quota_mib,
        )
    return settings.quota_mib


def make_room_for(session: Session, owner_id: int, quota_mib: int, files: Files) -> bool:
    """Say whether the files fit into the team's quota. If need be, the oldest failed versions lose theirs."""
    size = func.sum(func.length(FileRow.content) + _FILE_OVERHEAD_BYTES)
    own = select(FileRow.version_id, size).join(VersionRow).join(BotRow).where(BotRow.owner_id == owner_id)
    sizes = dict(session.execute(own.group_by(FileRow.version_id)).all())
    excess = sum(sizes.values()) + sum(len(data) + _FILE_OVERHEAD_BYTES for data in files.values()) - (quota_mib << 20)
    failed = select(ValidationRow.version_id).where(
        ValidationRow.version_id.in_(sizes), ValidationRow.passed.is_(False)
    )
    to_clear = []
    for version_id in session.scalars(failed.order_by(ValidationRow.version_id)).all():
        if excess > 0:
            to_clear.append(version_id)
            excess -= sizes[version_id]
    if excess <= 0:
        session.execute(delete(FileRow).where(FileRow.version_id.in_(to_clear)))
    return excess <= 0
