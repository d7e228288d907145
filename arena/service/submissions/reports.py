"""Reading submitted bots: what anyone may see, and what only the owner and organisers may."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.entered_games import EnteredGames
from arena.competition.pool import Pool
from arena.errors import NotFoundError
from arena.hosting.archive import pack
from arena.service.accounts import queries as accounts
from arena.service.accounts.logins import Account, account_name
from arena.service.bots import versions as bots
from arena.service.games import blame as quarantines
from arena.service.jobs import heartbeats
from arena.service.ladders import benching as ladders
from arena.service.paging import Page
from arena.service.submissions import validation as validations
from arena.service.submissions.ownership import managed_bot, may_manage, submitted_bot
from arena.store.database import Store
from arena.store.models import BotRow, StrikeRow, VersionRow


@dataclass(frozen=True)
class VersionInfo:
    number: int
    state: validations.State
    created_at: float

    @property
    def pending(self) -> bool:
        return self.state in ("waiting", "validating")


@dataclass(frozen=True)
class Benching:
    """Why a ladder no longer plays a version."""

    pool: Pool
    reason: str
    output: str


@dataclass(frozen=True)
class BotInfo:
    name: str
    remote: bool
    online: bool
    retired: bool
    entry: EnteredGames
    active_version: int | None
    versions: list[VersionInfo]
    """Newest first. In a list of bots, only the newest."""
    more_versions: bool
    managed: bool
    """Whether the reader may change it and see its source and logs."""
    benched: bool
    quarantined: bool
    """Of its active version."""


@dataclass(frozen=True)
class VersionReport(VersionInfo):
    bot: str
    active_version: int | None
    summary: str
    stuck: bool
    """Whether it waits for something that only the organiser can provide."""
    position: str
    output: str
    build_log: str
    record: str


def page_of_bots(store: Store, reader: Account | None, owner: str | None, page: Page) -> tuple[list[BotInfo], bool]:
    with store.read() as session:
        account = accounts.named(session, account_name(owner)) if owner else None
        if owner and account is None:
            return [], False
        rows, more = page.cut(bots.submitted(session, account.id if account else None, *page.window))
        return [_bot_info(session, reader, row, Page(1, 1)) for row in rows], more


def bot_info(store: Store, reader: Account | None, name: str, page: Page) -> BotInfo:
    with store.read() as session:
        return _bot_info(session, reader, submitted_bot(session, name), page)


def benchings(store: Store, reader: Account, name: str) -> list[Benching]:
    with store.read() as session:
        rows = _benchings(session, managed_bot(session, reader, name))
        return [Benching(row.pool.pool, row.reason, row.output) for row in rows]


def version_report(store: Store, reader: Account, name: str, number: int) -> VersionReport:
    with store.read() as session:
        version, (state, row, error) = _uploaded_version(session, reader, name, number)
        summary, stuck = row.summary, False
        if state == "error":
            summary = f"The arena could not test this version ({error}). That is not the bot's fault: upload it again."
        elif state == "validating":
            summary = "A worker is building it and playing test games."
        elif state == "waiting":
            summary, stuck = _what_it_waits_for(session, version.bot)
        bot = version.bot
        texts = row.position, row.output, row.build_log, row.record
        return VersionReport(number, state, version.created_at, bot.name, bot.active_version, summary, stuck, *texts)


def version_source(store: Store, reader: Account, name: str, number: int) -> bytes:
    with store.read() as session:
        version, _ = _uploaded_version(session, reader, name, number)
        files = bots.source_of(session, version, name).files
    return pack(files)


def _uploaded_version(
    session: Session, reader: Account, name: str, number: int
) -> tuple[VersionRow, validations.Status]:
    version = bots.version(session, managed_bot(session, reader, name).id, number)
    status = validations.status(session, version.id) if version else None
    if version is None or status is None:
        raise NotFoundError("the bot has no such uploaded version")
    return version, status


def _benchings(session: Session, bot: BotRow) -> Sequence[StrikeRow]:
    active = bots.active_version(session, bot)
    return ladders.benchings(session, active.id) if active else []


def _what_it_waits_for(session: Session, bot: BotRow) -> tuple[str, bool]:
    if bot.stranger_id and (problem := heartbeats.sandbox_problem(session)):
        return f"It is stored, but cannot run until the arena has a sandbox. Tell the organiser: {problem}", True
    if not heartbeats.slots(session, "worker"):
        return "It waits for the organiser to start a worker.", False
    return "It waits for a free worker.", False


def _bot_info(session: Session, reader: Account | None, bot: BotRow, page: Page) -> BotInfo:
    rows, more = page.cut([] if bot.remote else bots.versions(session, bot.id, *page.window))
    versions = [
        VersionInfo(row.number, status.state, row.created_at)
        for row in rows
        if (status := validations.status(session, row.id))
    ]
    flags = bot.remote, bot.online, bot.retired
    rest = more, may_manage(reader, bot), bool(_benchings(session, bot)), quarantines.holds(session, bot)
    return BotInfo(bot.name, *flags, bot.entry, bot.active_version, versions, *rest)
