"""Reading submitted bots: what anyone may see, and the verdicts and files that only those who manage one may see."""

from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.entered_games import EnteredGames
from arena.competition.pool import Pool
from arena.errors import NotFoundError
from arena.hosting.archive import pack
from arena.lab.validate import with_notes
from arena.reasons import Code, Reason
from arena.service.accounts.logins import find_account
from arena.service.bots import versions
from arena.service.bots.lookup import managed_bot, submitted_bot
from arena.service.jobs import heartbeats
from arena.service.ladders.benching import benchings_of
from arena.service.paging import Page
from arena.service.permissions import Actor, Right, may, require
from arena.service.submissions.outlook import Outlook, Ranked, outlook_of, rankings_of
from arena.service.submissions.validation import ValidationState, state_of
from arena.store.database import Store
from arena.store.models import BotRow, QuarantineRow, ValidationRow


@dataclass(frozen=True)
class VersionInfo:
    number: int
    state: ValidationState
    created_at: float

    @property
    def pending(self) -> bool:
        return self.state in ("waiting", "validating")


@dataclass(frozen=True)
class VersionReport(VersionInfo):
    """A version's verdict, or what its validation is waiting for."""

    bot: str
    active_version: int | None
    summary: Reason
    position: str
    output: str
    build_log: str
    record: str
    rankings: list[Ranked]
    outlook: Outlook
    """What will play it, if it is the active version."""

    @property
    def stuck(self) -> bool:
        """Whether it waits for something that only the organiser can provide."""
        return self.summary.code == Code.UPLOAD_AWAITS_SANDBOX


@dataclass(frozen=True)
class Benching:
    """Why a pool's ladder no longer plays a version."""

    pool: Pool
    reason: Reason
    output: str


@dataclass(frozen=True)
class BotInfo:
    name: str
    remote: bool
    online: bool
    retired: bool
    entered_games: EnteredGames
    active_version: int | None
    versions: list[VersionInfo]
    """One page of its versions, newest first. In a list of bots, it has only the newest."""
    more_versions: bool
    managed: bool
    """Whether the actor may change the bot, and see its source and its logs."""
    benched: bool
    """Whether a ladder has benched its active version."""
    quarantined: bool
    """Whether its active version is quarantined."""
    rankings: list[Ranked]
    outlook: Outlook | None = None
    """What will play its active version. A list of bots does not say that."""


def page_of_bots(store: Store, actor: Actor, owner: str | None, page: Page) -> tuple[list[BotInfo], bool]:
    """Return a page of the bots of one account, or of all, ordered by name, and whether another page follows."""
    require(actor, Right.VISIT)
    with store.read() as session:
        account = find_account(session, owner) if owner else None
        if owner and account is None:
            return [], False
        owned = select(BotRow).where(BotRow.owner_id == account.id if account else BotRow.owner_id.is_not(None))
        rows, more = page.cut(session.scalars(owned.order_by(BotRow.name).limit(page.limit).offset(page.offset)).all())
        return [_bot_info(session, actor, row, Page(1, 1)) for row in rows], more


def bot_info(store: Store, actor: Actor, name: str, page_of_versions: Page) -> BotInfo:
    require(actor, Right.VISIT)
    with store.read() as session:
        bot = submitted_bot(session, name)
        outlook = outlook_of(session, actor, versions.active(session, bot))
        return replace(_bot_info(session, actor, bot, page_of_versions), outlook=outlook)


def benchings(store: Store, actor: Actor, name: str) -> list[Benching]:
    with store.read() as session:
        active = versions.active(session, managed_bot(session, actor, name))
        rows = benchings_of(session, active.id) if active else []
        return [Benching(pool=row.pool.pool, reason=row.reason, output=row.output) for row in rows]


def version_report(store: Store, actor: Actor, name: str, number: int) -> VersionReport:
    with store.read() as session:
        row = _validation_of(session, actor, name, number)
        return VersionReport(
            number=number,
            state=state_of(row),
            created_at=row.version.created_at,
            bot=row.version.bot.name,
            active_version=row.version.bot.active_version,
            summary=_summary(session, row, store.disk_is_full()),
            position=row.position,
            output=row.output,
            build_log=row.build_log,
            record=row.record,
            rankings=rankings_of(session, row.version.bot_id, number),
            outlook=outlook_of(session, actor, row.version if number == row.version.bot.active_version else None),
        )


def version_source(store: Store, actor: Actor, name: str, number: int) -> bytes:
    """Return the files of an uploaded version as a zip."""
    with store.read() as session:
        files = versions.source_of(session, _validation_of(session, actor, name, number).version, name).files
    if not files:
        raise NotFoundError("this version failed, and its files were cleared away to make room for later uploads")
    return pack(files)


def _validation_of(session: Session, actor: Actor, name: str, number: int) -> ValidationRow:
    version = versions.find(session, managed_bot(session, actor, name).id, number)
    row = session.get(ValidationRow, version.id) if version else None
    if row is None:
        raise NotFoundError("the bot has no such uploaded version")
    return row


def _summary(session: Session, row: ValidationRow, disk_is_full: bool) -> Reason:
    state = state_of(row)
    if state in ("passed", "failed"):
        return with_notes(row.summary or Reason(Code.TEXT, text=""), row.notes or ())
    if state == "error":
        return Reason(Code.UPLOAD_NOT_TESTED, why=row.job.error or "")
    if disk_is_full:
        return Reason(Code.UPLOAD_AWAITS_DISK_SPACE)
    if state == "validating":
        return Reason(Code.UPLOAD_BEING_VALIDATED)
    if row.job.needs_sandbox and (problem := heartbeats.sandbox_problem(session)):
        return Reason(Code.UPLOAD_AWAITS_SANDBOX, remedy=problem)
    if not heartbeats.worker_slots(session):
        return Reason(Code.UPLOAD_AWAITS_ANY_WORKER)
    if row.job.state == "planned" and not heartbeats.alive(session, "scheduler"):
        return Reason(Code.UPLOAD_AWAITS_SCHEDULER)
    return Reason(Code.UPLOAD_AWAITS_FREE_WORKER)


def _bot_info(session: Session, actor: Actor, bot: BotRow, page: Page) -> BotInfo:
    rows, more = page.cut([] if bot.remote else versions.newest_first(session, bot.id, page.limit, page.offset))
    active = versions.active(session, bot)
    return BotInfo(
        name=bot.name,
        remote=bot.remote,
        online=bot.online,
        retired=bot.retired,
        entered_games=bot.entered_games,
        active_version=bot.active_version,
        versions=[
            VersionInfo(number=row.number, state=state_of(validation), created_at=row.created_at)
            for row in rows
            if (validation := session.get(ValidationRow, row.id))
        ],
        more_versions=more,
        managed=may(actor, Right.MANAGE_BOT, bot.owner_id),
        benched=active is not None and bool(benchings_of(session, active.id)),
        quarantined=active is not None and session.get(QuarantineRow, active.id) is not None,
        rankings=rankings_of(session, bot.id),
    )
