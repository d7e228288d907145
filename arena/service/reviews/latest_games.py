"""The review of a bot's latest games: asking for it, the job that makes it, and reading it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.bots import REVISIONS
from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.errors import ForbiddenError, InputError, NotFoundError
from arena.lab.review.game import review_game
from arena.lab.review.summary import Summary
from arena.messages import Message
from arena.service import pools
from arena.service.bots import versions
from arena.service.bots.lookup import managed_bot
from arena.service.games.bot_games import latest_games
from arena.service.games.records import records_of
from arena.service.jobs import leases
from arena.service.jobs.held_lease import HeldLease
from arena.service.jobs.kinds import PRIORITIES
from arena.service.permissions import Access, Actor, Right, access_to, may
from arena.store.database import Store
from arena.store.models import GameRow, JobRow, ReviewRow, TableParticipantRow, VersionRow
from arena.store.now import Now

GAMES_REVIEWED = 200
MAX_WAITING_REVIEWS = 3
_MISTAKES_KEPT = 10

ReviewState = Literal["none", "waiting", "done", "error"]
"""The state "none" means that nobody has asked for it, and "error" that the arena failed to make it."""


@dataclass(frozen=True)
class BotReview:
    bot: str
    version: int
    pool: Pool
    state: ReviewState
    report: dict[str, Any] | None
    """While a new review waits, this is the one before."""
    reviewed_at: float | None


def bot_review(
    store: Store, actor: Actor, name: str, version: int | None, pool: Pool, contest: str = DEFAULT_CONTEST
) -> BotReview:
    """Return the latest review of a version in a pool. The default version is the active one."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        found, pool_id = _subject(session, access, name, version, pool)
        return _as_shown(found, pool, session.get(ReviewRow, (found.id, pool_id)) if pool_id else None)


def request_review(
    store: Store, actor: Actor, name: str, version: int | None, pool: Pool, contest: str = DEFAULT_CONTEST
) -> BotReview:
    """Have the version's latest games reviewed, unless that is under way, or has been done for the same games."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        found, pool_id = _subject(session, access, name, version, pool)
        games = latest_games(session, found.id, pool_id, GAMES_REVIEWED) if pool_id else {}
        if not games:
            raise InputError("that version has no released games in this pool to review")
        row = session.get(ReviewRow, (found.id, pool_id))
        if row is None or (row.job.state not in leases.UNFINISHED_STATES and row.basis != _basis(games)):
            # Staff who look into a team's bot must not use up that team's share.
            team_id = access.team_id
            _check_room(session, actor, team_id)
            row = row or ReviewRow(version=found, pool_id=pool_id)
            row.job = JobRow(kind="review", priority=PRIORITIES["review"], team_id=team_id, needs_sandbox=False)
            session.add(row)
            session.flush()
        return _as_shown(found, pool, row)


def review_latest_games(held: HeldLease) -> None:
    """Review the games of the job's version that are the latest by now, and store the report."""
    own_row = select(ReviewRow).where(ReviewRow.job_id == held.lease.job_id)
    with held.worker.store.read(patient=True) as session:
        row = session.scalars(own_row).one()
        games = latest_games(session, row.version_id, row.pool_id, GAMES_REVIEWED)
        names = [session.get_one(TableParticipantRow, (game.table_id, at)).name for game, at in games.items()]
        records, basis = list(records_of(session, list(games))), _basis(games)
        addresses = [{"table": game.table_id, "deal": game.deal, "rotation": game.rotation} for game in games]
    summary = Summary(_MISTAKES_KEPT)
    for index, (record, name) in enumerate(zip(records, names, strict=True)):
        held.renew()
        summary.add(index, review_game(record), record.names.index(name))
    report = summary.as_json() if summary.games else None
    for found in (*report["mistakes"], *(habit["worst"] for habit in report["habits"])) if report else ():
        found |= addresses[found.pop("game")]

    def store_results(session: Session) -> None:
        held.finish(session)
        row = session.scalars(own_row).one()
        row.report, row.basis, row.reviewed_at = report, basis, Now()

    held.commit(store_results)


def _subject(
    session: Session, access: Access, name: str, version: int | None, pool: Pool
) -> tuple[VersionRow, int | None]:
    """Return the version, after checking that the actor may read it, and the pool's id if that is stored."""
    bot = managed_bot(session, access, name)
    access.require_review()
    found = versions.active(session, bot) if version is None else versions.find(session, bot.id, version)
    if found is None:
        template = Message("{bot} has no active version") if version is None else Message("{bot} has no such version")
        raise NotFoundError(template, bot=bot.name)
    pool_row = pools.find(session, pool, access.contest.id)
    return found, pool_row.id if pool_row else None


def _check_room(session: Session, actor: Actor, team_id: int | None) -> None:
    waiting = select(func.count()).where(JobRow.kind == "review", leases.UNFINISHED, JobRow.team_id == team_id)
    if not may(actor, Right.EXCEED_QUOTAS) and session.scalars(waiting).one() >= MAX_WAITING_REVIEWS:
        raise ForbiddenError("{limit} of your reviews are still to be made: wait for them", limit=MAX_WAITING_REVIEWS)


def _basis(games: Iterable[GameRow]) -> str:
    keys = [(game.table_id, game.deal, game.rotation) for game in games]
    return hashlib.sha256(repr((REVISIONS["champion"], keys)).encode()).hexdigest()


def _as_shown(version: VersionRow, pool: Pool, row: ReviewRow | None) -> BotReview:
    state: ReviewState = "none"
    if row:
        state = (
            "waiting" if row.job.state in leases.UNFINISHED_STATES else "done" if row.job.state == "done" else "error"
        )
    return BotReview(
        bot=version.bot.name,
        version=version.number,
        pool=pool,
        state=state,
        report=row.report if row else None,
        reviewed_at=row.reviewed_at if row else None,
    )
