"""Taking an upload. The form, the API and so `arena submit` all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.errors import ForbiddenError
from arena.game.rules import Rules
from arena.hosting.archive import read_upload
from arena.hosting.bot_source import BotSource, name_of
from arena.referee.deals import new_secret
from arena.service import pools
from arena.service.accounts.logins import Account
from arena.service.bots import versions as bots
from arena.service.submissions import validation as validations
from arena.service.submissions.manage import change_entry
from arena.service.submissions.ownership import own_bot
from arena.settings import Settings
from arena.store.database import Store

MAX_PENDING = 3


@dataclass(frozen=True)
class Upload:
    filename: str
    data: bytes
    name: str | None = None
    rules: Sequence[str] | None = None
    players: Sequence[int] | None = None


def submit_bot(store: Store, settings: Settings, account: Account, upload: Upload) -> tuple[str, int]:
    """Store a new version and queue its validation, or store nothing. Returns the bot's name and the number."""
    files = read_upload(upload.filename, upload.data)
    own_name = name_of(files, upload.filename)
    source = BotSource(upload.name or own_name, files=files)
    with store.write(exclusive=True) as session:
        if not account.organiser:
            _check_quotas(session, settings, account, source)
        bot = own_bot(session, settings, account, source.name, remote=False)
        entry = bot.entry.changed(upload.rules, upload.players)
        # An active version goes on entering what it does now, in case this one fails.
        if bot.active_version is None:
            change_entry(bot, entry.rules, entry.players)
        version = bots.add_version(session, bot, source)
        # Validation games are rated nowhere, but every table has a pool.
        validations.request(session, version, entry, pools.ensure(session, Pool(Rules("duel", 2))).id, new_secret())
        return bot.name, version.number


def _check_quotas(session: Session, settings: Settings, account: Account, source: BotSource) -> None:
    if validations.pending(session, account.id) >= MAX_PENDING:
        raise ForbiddenError(f"{MAX_PENDING} of your uploads are still to be validated: wait for their verdicts")
    if bots.storage_used(session, account.id) + bots.storage_of(source.files) > settings.quota_mib << 20:
        raise ForbiddenError(
            f"this upload would take your versions over your {settings.quota_mib} MiB: "
            "make it smaller, or ask the organiser to raise ARENA_QUOTA_MIB"
        )
