"""How many bots, waiting uploads and bytes an account may have. The dashboard limits how often it may upload."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.errors import ForbiddenError
from arena.hosting.bundle import Files
from arena.service.bots import versions
from arena.service.permissions import Account, Actor, Right, may
from arena.settings import Settings
from arena.store.models import BotRow, FileRow, VersionRow

MAX_PENDING_UPLOADS = 3
# Retiring a bot makes room for another, but an account gets only this many names for each bot of its quota.
_NAMES_PER_BOT = 10
# Each file counts as this much more than its content, so that no quota admits endless empty files.
_FILE_OVERHEAD_BYTES = 4096


def check_room_for_a_bot(session: Session, settings: Settings, actor: Actor, owner_id: int, *, new: bool) -> None:
    """Raise ForbiddenError unless the account may have one more bot that is not retired: a `new` one, or an old one."""
    if may(actor, Right.EXCEED_QUOTAS):
        return
    retired = session.scalars(select(BotRow.retired).where(BotRow.owner_id == owner_id)).all()
    if retired.count(False) >= settings.quota_bots:
        raise ForbiddenError(
            f"an account may have {settings.quota_bots} bots: retire one, or upload a new version of one"
        )
    if new and len(retired) >= _NAMES_PER_BOT * settings.quota_bots:
        raise ForbiddenError(f"you have used {len(retired)} bot names, the limit: use one of them again")


def check_room_for_an_upload(session: Session, settings: Settings, account: Account, files: Files) -> None:
    if may(account, Right.EXCEED_QUOTAS):
        return
    if len(versions.awaiting_verdicts(session, BotRow.owner_id == account.id)) >= MAX_PENDING_UPLOADS:
        raise ForbiddenError(
            f"{MAX_PENDING_UPLOADS} of your uploads are still to be validated: wait for their verdicts"
        )
    stored = select(func.sum(func.length(FileRow.content) + _FILE_OVERHEAD_BYTES)).join(VersionRow).join(BotRow)
    used = session.scalar(stored.where(BotRow.owner_id == account.id)) or 0
    if used + sum(len(content) + _FILE_OVERHEAD_BYTES for content in files.values()) > settings.quota_mib << 20:
        raise ForbiddenError(
            f"this upload would take your versions over your {settings.quota_mib} MiB: "
            "make it smaller, or ask the organiser to raise ARENA_QUOTA_MIB"
        )
