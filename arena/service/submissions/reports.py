"""Reading submitted bots: what anyone may see, and the verdicts and files that only those who manage one may see."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, contains_eager

from arena.competition.bot_kind import BotKind
from arena.competition.entered_games import EnteredGames
from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.errors import ForbiddenError, NotFoundError
from arena.hosting.bot_source import BotSource
from arena.hosting.bundle import Files
from arena.lab.validate import with_notes
from arena.reasons import Code, Reason
from arena.service.bots import versions
from arena.service.bots.lookup import any_bot, managed_bot, submitted_bot
from arena.service.games.quarantine import quarantined_ids
from arena.service.games.records import named_line
from arena.service.jobs import heartbeats
from arena.service.ladders.benching import benched_among, benchings_of
from arena.service.paging import Page, paged
from arena.service.permissions import Access, Account, Actor, Right, access_to
from arena.service.submissions.outlook import (
    Outlook,
    Ranked,
    VersionRating,
    is_in_play,
    outlook_of,
    rankings_of,
    ratings_of,
)
from arena.service.submissions.validation import ValidationState, state_of
from arena.service.teams import entries
from arena.service.teams.membership import find_team, team_meant_by
from arena.store.database import Store
from arena.store.models import BotRow, ValidationRow, VersionRow
from arena.store.names import one_with_names


@dataclass(frozen=True)
class VersionInfo:
    number: int
    state: ValidationState
    created_at: float
    deleted: bool
    uploaded_by: str | None
    message: str | None
    """Only those who may read the bot are told these two."""
    ratings: list[VersionRating] = field(default_factory=list, kw_only=True)
    """Its Elo in each pool in which it has played, whether or not a ranking still lists it. Only `bot_info` says."""

    @property
    def pending(self) -> bool:
        return self.state in ("waiting", "validating")


@dataclass(frozen=True)
class VersionReport(VersionInfo):
    """A version's verdict, or what its validation is waiting for."""

    bot: str
    active_version: int | None
    in_play: bool
    """Whether ladders and new tournaments can take it."""
    summary: Reason
    position: str
    output: str
    build_log: str
    record: str
    rankings: list[Ranked]
    outlook: Outlook
    """What will play it."""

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
    abandoned: bool
    """Whether it rests, since its team has no members."""
    kind: BotKind
    barred: bool
    barred_for: Reason | None
    """Only those who may read the bot are told."""
    entry: bool
    """Whether its team has named it as its entry."""
    entered_games: EnteredGames
    active_version: int | None
    versions: list[VersionInfo]
    """One page of its versions, newest first. In a list of bots, it has only the newest."""
    more_versions: bool
    managed: bool
    """Whether the actor may see its source and its logs."""
    changeable: bool
    own: bool
    """Whether the actor is in its team."""
    benched: bool
    """Whether a ladder has benched its active version."""
    quarantined: bool
    """Whether its active version is quarantined."""
    rankings: list[Ranked]
    outlook: Outlook | None = None
    """What will play its active version. A list of bots does not say that, or the next."""
    has_siblings: bool = False
    """Whether its team has other bots that compete."""


def page_of_bots(
    store: Store, actor: Actor, owner: str | None, page: Page, contest: str = DEFAULT_CONTEST
) -> tuple[list[BotInfo], bool]:
    """Return a page of the bots of one team, or of all, ordered by name, and whether another page follows."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        team = find_team(session, access.contest.id, team_meant_by(session, access, owner)) if owner else None
        if owner and team is None:
            return [], False
        owned = select(BotRow).where(
            BotRow.owner_id == team.id if team else BotRow.owner_id.is_not(None), access.knows_of_bot
        )
        rows, more = paged(session, owned.order_by(BotRow.name), page)
        return _bot_infos(session, access, rows, _newest_validations(session, rows)), more


def bot_info(
    store: Store,
    actor: Actor,
    name: str,
    page_of_versions: Page,
    contest: str = DEFAULT_CONTEST,
    *,
    name_organisers: bool = False,
) -> BotInfo:
    with store.read() as session:
        access = access_to(session, actor, contest)
        bot = submitted_bot(session, access, name)
        outlook = outlook_of(session, access, bot, versions.active(session, bot), name_organisers=name_organisers)
        siblings = select(BotRow.id).filter_by(owner_id=bot.owner_id, kind="contestant").where(BotRow.id != bot.id)
        has_siblings = session.scalar(siblings.limit(1)) is not None
        newest_first = _validations().where(VersionRow.bot_id == bot.id).order_by(VersionRow.number.desc())
        shown, _ = paged(session, newest_first, page_of_versions)
        (info,) = _bot_infos(session, access, [bot], shown)
        ratings = ratings_of(session, bot.id, [version.number for version in info.versions])
        rated = [replace(version, ratings=ratings[version.number]) for version in info.versions]
        return replace(info, versions=rated, outlook=outlook, has_siblings=has_siblings)


def benchings(store: Store, actor: Actor, name: str, contest: str = DEFAULT_CONTEST) -> list[Benching]:
    with store.read() as session:
        access = access_to(session, actor, contest)
        active = versions.active(session, managed_bot(session, access, name))
        rows = benchings_of(session, active.id) if active else []
        return [Benching(pool=row.pool.pool, reason=row.reason, output=row.output) for row in rows]


def version_report(store: Store, actor: Actor, name: str, number: int, contest: str = DEFAULT_CONTEST) -> VersionReport:
    with store.read() as session:
        access = access_to(session, actor, contest)
        row = _validation_of(session, access, name, number)
        if isinstance(actor, Account) and actor.upload_only and row.version.bot.owner_id != access.team_id:
            raise ForbiddenError("a token for uploading reads only the verdicts of its own team")
        bot = row.version.bot
        return VersionReport(
            **vars(_version_info(row, managed=True)),
            bot=bot.name,
            active_version=bot.active_version,
            in_play=is_in_play(session, row.version),
            summary=one_with_names(session, _summary(session, row, store.disk_is_full())),
            position=row.position,
            output=row.output,
            build_log=row.build_log,
            record=row.record and named_line(row.record, {bot.key: bot.name}),
            rankings=[place for place in rankings_of(session, [bot.id])[bot.id] if place.version == number],
            outlook=outlook_of(session, access, bot, row.version) if row.passed else Outlook([]),
        )


def version_files(store: Store, actor: Actor, name: str, number: int, contest: str = DEFAULT_CONTEST) -> Files:
    with store.read() as session:
        version = _validation_of(session, access_to(session, actor, contest), name, number).version
        files = versions.source_of(session, version, name).files
    if version.deleted:
        raise NotFoundError("this version has been deleted")
    if not files:
        raise NotFoundError("this version failed, and its files were cleared away to make room for later uploads")
    return files


def stored_source(
    store: Store, actor: Actor, name: str, number: int, contest: str = DEFAULT_CONTEST
) -> tuple[BotSource, bool]:
    """Return a version of any bot that has files, and whether the arena trusts it to run without a sandbox."""
    with store.read() as session:
        bot = any_bot(session, access_to(session, actor, contest, Right.OPERATE), name)
        version = versions.find(session, bot.id, number)
        files = versions.source_of(session, version, name).files if version else None
        if not files:
            raise NotFoundError("the arena here has no files of such a version")
        return BotSource(name, files=files), not bot.needs_sandbox


def _validation_of(session: Session, access: Access, name: str, number: int) -> ValidationRow:
    version = versions.find(session, managed_bot(session, access, name).id, number)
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
    if row.job.needs_sandbox and heartbeats.sandbox_problem(session):
        return Reason(Code.UPLOAD_AWAITS_SANDBOX)
    if not heartbeats.worker_slots(session):
        return Reason(Code.UPLOAD_AWAITS_ANY_WORKER)
    if row.job.state == "planned" and not heartbeats.alive(session, "scheduler"):
        return Reason(Code.UPLOAD_AWAITS_SCHEDULER)
    return Reason(Code.UPLOAD_AWAITS_FREE_WORKER)


def _version_info(row: ValidationRow, managed: bool) -> VersionInfo:
    version = row.version
    return VersionInfo(
        number=version.number,
        state=state_of(row),
        created_at=version.created_at,
        deleted=version.deleted,
        uploaded_by=version.uploader.name if managed and version.uploader else None,
        message=version.message if managed else None,
    )


def _validations() -> Select[ValidationRow]:
    loaded = contains_eager(ValidationRow.version).joinedload(VersionRow.uploader)
    return select(ValidationRow).join(ValidationRow.version).options(loaded)


def _newest_validations(session: Session, bots: Sequence[BotRow]) -> Sequence[ValidationRow]:
    newest = select(func.max(VersionRow.id)).where(VersionRow.bot_id.in_([bot.id for bot in bots]))
    return session.scalars(
        _validations().where(VersionRow.id.in_(newest.group_by(VersionRow.bot_id).correlate(None)))
    ).all()


def _bot_infos(
    session: Session, access: Access, bots: Sequence[BotRow], validations: Sequence[ValidationRow]
) -> list[BotInfo]:
    """Describe the bots, each with those of these versions that are its own, in a fixed number of queries."""
    bot_ids = [bot.id for bot in bots]
    current = select(VersionRow.bot_id, VersionRow.id).join(BotRow).where(VersionRow.number == BotRow.active_version)
    active_ids = dict(session.execute(current.where(BotRow.id.in_(bot_ids))).all())
    benched, quarantined = benched_among(session, list(active_ids.values())), quarantined_ids(session)
    entry_ids, rankings = (
        entries.present_bot_ids(session, {bot.owner_id for bot in bots}),
        rankings_of(session, bot_ids),
    )

    def describe(bot: BotRow) -> BotInfo:
        managed, own = access.may(Right.READ_BOT, bot.owner_id), [row for row in validations if row.version.bot is bot]
        return BotInfo(
            name=bot.name,
            remote=bot.remote,
            online=bot.online,
            retired=bot.retired,
            abandoned=bot.abandoned,
            kind=bot.kind,
            barred=bot.barred is not None,
            barred_for=bot.barred if managed else None,
            entry=bot.id in entry_ids.values(),
            entered_games=bot.entered_games,
            active_version=bot.active_version,
            versions=[_version_info(row, managed) for row in own],
            more_versions=bool(own) and own[-1].version.number > 1,
            managed=managed,
            changeable=access.may(Right.MANAGE_BOT, bot.owner_id) and not access.contest.archived,
            own=bot.owner_id == access.team_id,
            benched=active_ids.get(bot.id) in benched,
            quarantined=active_ids.get(bot.id) in quarantined,
            rankings=rankings[bot.id],
        )

    return list(map(describe, bots))
