"""From the editor's text to a version of a bot, and back."""

from typing import NamedTuple

from sqlalchemy import select

from arena.errors import InputError
from arena.hosting.archive import pack
from arena.lab.starters import files_around, only_own_file
from arena.service.permissions import Actor, access_to, require_account
from arena.service.submissions.reports import version_files
from arena.service.submissions.submit import Submitted, Upload, submit_bot
from arena.service.workshop.drafts import OpenedText
from arena.service.workshop.requests import EditorText, Submission
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import BotRow, ValidationRow, VersionRow

_MOST_LISTED = 50


class OwnVersion(NamedTuple):
    bot: str
    number: int
    created_at: float
    active: bool
    failed: bool


def submit_text(store: Store, actor: Actor, settings: Settings, contest: str, wanted: Submission) -> Submitted:
    """Make a version of the text. Sending the same again makes no other."""
    files = files_around(wanted.language, wanted.encoded())
    upload = Upload("bot.zip", pack(files), name=wanted.name, if_changed=True)
    return submit_bot(store, actor, settings, upload, contest)


def open_version(store: Store, actor: Actor, contest: str, name: str, number: int) -> OpenedText:
    found = only_own_file(version_files(store, actor, name, number, contest))
    if found is None:
        raise InputError("this version has several files, and the editor holds one: download it from its page")
    language, content = found
    try:
        text = OpenedText(language, content.decode())
    except UnicodeError:
        raise InputError("this version is not saved as UTF-8, so the editor would garble it") from None
    EditorText(source=text.source).encoded()  # This refuses a text that is too large to be saved.
    return text


def own_versions(store: Store, actor: Actor, contest: str) -> list[OwnVersion]:
    """Return the latest versions of the team's uploaded bots, newest first."""
    require_account(actor)
    with store.read() as session:
        team_id = access_to(session, actor, contest).team_id
        own = (
            select(VersionRow, ValidationRow.passed)
            .join(ValidationRow)
            .join(BotRow)
            .where(BotRow.owner_id == (team_id or 0), ~BotRow.remote)
        )
        rows = session.execute(own.where(~VersionRow.deleted).order_by(VersionRow.id.desc()).limit(_MOST_LISTED))
        return [
            OwnVersion(
                row.bot.name, row.number, row.created_at, row.number == row.bot.active_version, failed=passed is False
            )
            for row, passed in rows
        ]
