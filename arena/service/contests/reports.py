"""Reading contests, and where the actor stands in each."""

from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from arena.competition.pool import DEFAULT_CONTEST
from arena.service.paging import Page, paged
from arena.service.permissions import Access, Account, Actor, Right, access_to, find_contest, may, require
from arena.service.requests import GameChoice
from arena.service.teams.membership import role_of
from arena.store.database import Store
from arena.store.models import DEFAULT_CONTEST_ID, ContestRow, MemberRole, MemberRow

_Choice = TypeVar("_Choice", bound=GameChoice)


@dataclass(frozen=True)
class ContestInfo:
    slug: str
    title: str
    text: str
    public: bool
    self_enrol: bool
    team_size: int
    archived: bool
    review: bool
    lessons: bool
    rules: str | None
    players: int | None
    is_default: bool
    role: MemberRole | None
    """The actor's role, if they are a member or an organiser."""
    team: str | None
    is_alone: bool
    """Whether the actor is in no team with a name of its own."""
    may_run: bool
    may_own: bool


def contest_info(store: Store, actor: Actor, contest: str) -> ContestInfo:
    with store.read() as session:
        return _info(access_to(session, actor, contest))


def in_its_game(store: Store, contest: str, choice: _Choice) -> _Choice:
    """Give a request that names no game the contest's own. Whoever carries it out checks who may see the contest."""
    if choice.rules or choice.options or "players" in choice.model_fields_set:
        return choice
    with store.read() as session:
        row = find_contest(session, contest)
    game = row.game if row else None
    return choice.model_copy(update={"rules": game.name, "players": game.players}) if game else choice


def require_staff(store: Store, actor: Actor, contest: str) -> None:
    """Refuse anyone but the contest's staff. This is for a form, or for a refusal before any complaint about input."""
    with store.read() as session:
        access_to(session, actor, contest, Right.RUN_CONTEST)


def page_of_contests(store: Store, actor: Actor, page: Page) -> tuple[list[ContestInfo], bool]:
    """Return a page of the contests that the actor can see: the open ones first, and the newest first among those."""
    require(actor, Right.VISIT)
    with store.read() as session:
        own = _memberships(session, actor)
        visible = select(ContestRow).order_by(ContestRow.archived, ContestRow.id.desc())
        if not may(actor, Right.ORGANISE):
            visible = visible.where(ContestRow.public | ContestRow.id.in_(own))
        rows, more = paged(session, visible, page)
        return [_info(Access(actor, row, own.get(row.id))) for row in rows], more


def usual_contest(store: Store, actor: Actor) -> str:
    """Return the slug of the newest open contest that an account is a member of. An organiser's is the default one."""
    require(actor, Right.VISIT)
    with store.read() as session:
        own = [member.contest for member in _memberships(session, actor).values() if not member.contest.archived]
        return max(own, key=lambda row: row.id).slug if own and not may(actor, Right.ORGANISE) else DEFAULT_CONTEST


def _memberships(session: Session, actor: Actor) -> dict[int, MemberRow]:
    if not isinstance(actor, Account):
        return {}
    own = select(MemberRow).where(MemberRow.account_id == actor.id)
    rows = session.scalars(own.options(joinedload(MemberRow.team), joinedload(MemberRow.contest)))
    return {row.contest_id: row for row in rows}


def _info(access: Access) -> ContestInfo:
    row, member = access.contest, access.member
    settings = (
        "slug",
        "title",
        "text",
        "public",
        "self_enrol",
        "team_size",
        "archived",
        "review",
        "lessons",
        "rules",
        "players",
    )
    return ContestInfo(
        **{key: getattr(row, key) for key in settings},
        is_default=row.id == DEFAULT_CONTEST_ID,
        role="owner" if access.may(Right.ORGANISE) else role_of(member) if member else None,
        team=member.team.name if member else None,
        is_alone=member is None or member.team.account_id is not None,
        may_run=access.may(Right.RUN_CONTEST),
        may_own=access.may(Right.OWN_CONTEST),
    )
