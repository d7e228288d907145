"""Who is asking, and what they may do and see. No other module decides that.

Every use case takes the store and then an `Actor`. Before it changes or returns anything, it calls `require` for a
right in the whole arena, or gets an `Access` for the rights in one contest.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import Session

from arena.competition.audience import AUDIENCES, Audience
from arena.errors import ForbiddenError, InputError, LoginError, NotFoundError
from arena.game.rules import Rules, rules_as_reason
from arena.messages import Message
from arena.store.models import AccountRow, BotRow, ContestRow, MemberRole, MemberRow, ShowingRow, TableRow


@dataclass(frozen=True)
class Visitor:
    """Someone who is not logged in."""

    let_into: str | None = None
    """The slug of a members-only contest in which they see what all members see. Only an archive is read so."""


@dataclass(frozen=True)
class Account:
    """Someone who is logged in, or who sent an API token."""

    id: int
    name: str
    organiser: bool
    upload_only: bool = False
    """Whether the token that was sent is only for uploading bots."""

    @classmethod
    def of(cls, row: AccountRow) -> "Account":
        return cls(id=row.id, name=row.name, organiser=row.organiser)


@dataclass(frozen=True)
class Operator:
    """Whoever runs a command at the server's shell. They have the database, and so need no account."""


Actor = Visitor | Account | Operator
VISITOR, OPERATOR = Visitor(), Operator()


class Role(Enum):
    VISITOR = auto()
    AUTHOR = auto()
    """Any account."""
    MEMBER = auto()
    """A member of the contest in question, in any role."""
    TEAMMATE = auto()
    """A member of the team that owns the bot, or made the challenge, in question."""
    ASSISTANT = auto()
    OWNER = auto()
    """An owner of the contest in question."""
    ORGANISER = auto()
    OPERATOR = auto()


class Right(Enum):
    VISIT = auto()
    """See the public contests with their rankings, tournaments, bots and games, and play against the house bots."""
    USE_OWN_ACCOUNT = auto()
    """Join contests and teams, submit bots, make challenges, and change one's own password and tokens."""
    SEE_AS_MEMBER = auto()
    """See a members-only contest, and results whose audience is the members."""
    READ_BOT = auto()
    """See a bot's source, verdicts, notes and faults, and enter it in a challenge."""
    SEE_WORK_IN_PROGRESS = auto()
    """See a team's drafts and trials."""
    MANAGE_BOT = auto()
    """Change a bot, and delete its versions."""
    CANCEL_TOURNAMENT = auto()
    """Cancel a tournament or a challenge, and see why its matches failed."""
    RUN_CONTEST = auto()
    """Run tournaments and ladders, bar bots, post notices, and see real names, marks and all that is hidden."""
    OWN_CONTEST = auto()
    """Release results, appoint, admit and erase members, and change the contest."""
    ORGANISE = auto()
    """Make contests and organisers, look after any account, and see what the workers are doing."""
    EXCEED_QUOTAS = auto()
    OPERATE = auto()
    """Back up, restore and set up the arena, start its services, and enter files from the server's own disk."""


_OWNERS = {Role.OWNER, Role.ORGANISER, Role.OPERATOR}
_STAFF = {Role.ASSISTANT, *_OWNERS}

WHO_MAY: dict[Right, set[Role]] = {
    Right.VISIT: set(Role),
    Right.USE_OWN_ACCOUNT: {Role.AUTHOR},
    Right.SEE_AS_MEMBER: {Role.MEMBER, *_STAFF},
    Right.READ_BOT: {Role.TEAMMATE, *_STAFF},
    Right.SEE_WORK_IN_PROGRESS: {Role.TEAMMATE},
    Right.MANAGE_BOT: {Role.TEAMMATE, *_OWNERS},
    Right.CANCEL_TOURNAMENT: {Role.TEAMMATE, *_STAFF},
    Right.RUN_CONTEST: _STAFF,
    Right.OWN_CONTEST: _OWNERS,
    Right.ORGANISE: {Role.ORGANISER, Role.OPERATOR},
    Right.EXCEED_QUOTAS: {Role.ORGANISER, Role.OPERATOR},
    Right.OPERATE: {Role.OPERATOR},
}

_REFUSALS = {
    Right.USE_OWN_ACCOUNT: Message("that needs an account"),
    Right.SEE_AS_MEMBER: Message("that is only for the contest's members"),
    Right.READ_BOT: Message("that is only for the bot's owner and the staff"),
    Right.MANAGE_BOT: Message("that is only for the bot's owner and the organisers"),
    Right.CANCEL_TOURNAMENT: Message("only an organiser may do that, or the contest's staff"),
    Right.RUN_CONTEST: Message("only an organiser may do that, or the contest's staff"),
    Right.OWN_CONTEST: Message("only an organiser may do that, or an owner of the contest"),
    Right.ORGANISE: Message("only an organiser may do that"),
    Right.OPERATE: Message("that can only be done at the server's shell"),
}
_ROLES_OF_MEMBERS: dict[MemberRole, Role] = {
    "owner": Role.OWNER,
    "assistant": Role.ASSISTANT,
    "contestant": Role.MEMBER,
}


def may(actor: Actor, right: Right) -> bool:
    """Say whether the actor has the right in the whole arena."""
    return not WHO_MAY[right].isdisjoint(_roles_of(actor))


def require(actor: Actor, right: Right) -> None:
    """Refuse an actor without the right: a visitor with LoginError, and anyone else with ForbiddenError."""
    if not may(actor, right):
        raise _refusal(actor, right)


def require_account(actor: Actor) -> Account:
    """Return the actor's account, for a use case that acts on one's own. Anyone without one is refused."""
    require(actor, Right.USE_OWN_ACCOUNT)
    assert isinstance(actor, Account)
    return actor


@dataclass(frozen=True)
class Access:
    """An actor in a contest that they can see. It lasts as long as the session that it was read in."""

    actor: Actor
    contest: ContestRow
    member: MemberRow | None

    @property
    def team_id(self) -> int | None:
        return self.member.team_id if self.member else None

    def may(self, right: Right, team_id: int | None = None) -> bool:
        """Say whether the actor has the right here. `team_id` is the owner of the bot or challenge in question."""
        roles = _roles_of(self.actor)
        if not self.contest.public and self.actor == Visitor(let_into=self.contest.slug):
            roles.add(Role.MEMBER)
        if self.member:
            roles |= {Role.MEMBER, _ROLES_OF_MEMBERS[self.member.role]}
            if self.member.team_id == team_id:
                roles.add(Role.TEAMMATE)
        return not WHO_MAY[right].isdisjoint(roles)

    def require(self, right: Right, team_id: int | None = None) -> None:
        if not self.may(right, team_id):
            raise _refusal(self.actor, right)

    def require_its_game(self, admits: Callable[[Rules], bool]) -> None:
        """Raise InputError if the contest names a game, and what is asked for does not admit that."""
        if (game := self.contest.game) and not admits(game):
            raise InputError(
                "the contest {slug} plays only {game}: choose that (--rules {rules} --players {players})",
                slug=self.contest.slug,
                game=rules_as_reason(game),
                rules=game.name,
                players=game.players,
            )

    def require_not_archived(self) -> None:
        if self.contest.archived:
            raise ForbiddenError(
                "the contest {slug} is archived, so nothing new is entered or played", slug=self.contest.slug
            )

    def require_review(self) -> None:
        if not self.contest.review:
            raise ForbiddenError("review is switched off in the contest {slug}", slug=self.contest.slug)

    @property
    def sees_contest(self) -> bool:
        return self.may(Right.VISIT if self.contest.public else Right.SEE_AS_MEMBER)

    @property
    def audiences(self) -> tuple[Audience, ...]:
        """The audiences whose results and games the actor sees in full."""
        if self.may(Right.RUN_CONTEST):
            return AUDIENCES
        return ("members", "everyone") if self.may(Right.SEE_AS_MEMBER) else ("everyone",)

    @property
    def knows_of_bot(self) -> ColumnElement[bool]:
        """The condition that a bot is in this contest, and is no secret from the actor."""
        known = true() if self.may(Right.RUN_CONTEST) else BotRow.kind != "secret"
        return (BotRow.house | (BotRow.contest_id == self.contest.id)) & known


def access_to(session: Session, actor: Actor, slug: str, right: Right = Right.VISIT) -> Access:
    """Return the actor's access to a contest, in which they must have the `right`.

    A contest that they cannot see gets the same answer as one that does not exist.
    """
    row = find_contest(session, slug)
    access = access_by_id(session, actor, row.id) if row else None
    if access is None:
        raise NotFoundError("there is no such contest, or it is only for its members")
    access.require(right)
    return access


def find_contest(session: Session, slug: str) -> ContestRow | None:
    wanted = slug.strip().lower()
    return session.scalar(select(ContestRow).where(ContestRow.slug == wanted)) if wanted.isprintable() else None


def access_by_id(session: Session, actor: Actor, contest_id: int) -> Access | None:
    """Return the actor's access to a contest, or None if they cannot see it."""
    member = session.get(MemberRow, (contest_id, actor.id)) if isinstance(actor, Account) else None
    access = Access(actor, session.get_one(ContestRow, contest_id), member)
    return access if access.sees_contest else None


def may_see_games(session: Session, access: Access, table: TableRow) -> bool:
    """A table's audience may. In a milestone, so may the team whose entry sits there, once staff have shown it that."""
    if table.audience in access.audiences:
        return True
    was_shown = session.get(ShowingRow, (table.tournament_id or 0, access.team_id or 0)) is not None
    return was_shown and not table.void and table.participants[0].version.bot.owner_id == access.team_id


def may_look_after(
    session: Session, actor: Actor, account: AccountRow, right: Right, memberships: Sequence[MemberRow] | None = None
) -> bool:
    """Say whether the actor may act on a whole account, as by suspending it.

    Organisers may. So may those with the `right` in the contest that made the account, while it is in no other. Only
    an owner may act on staff. Without these bounds, adding someone to one's contest would be a way to take them over.
    """
    if may(actor, Right.ORGANISE):
        return True
    if account.organiser or account.home_contest_id is None:
        return False
    if memberships is None:
        memberships = session.scalars(select(MemberRow).where(MemberRow.account_id == account.id)).all()
    if any(member.contest_id != account.home_contest_id for member in memberships):
        return False
    is_staff = any(member.role != "contestant" for member in memberships)
    access = access_by_id(session, actor, account.home_contest_id)
    return access is not None and access.may(Right.OWN_CONTEST if is_staff else right)


def may_hand_out_a_link(session: Session, actor: Actor, account: AccountRow, memberships: Sequence[MemberRow]) -> bool:
    """Say whether the actor owns the contest that made the account, and every other that it is in."""
    if may(actor, Right.ORGANISE):
        return True
    if account.organiser or account.home_contest_id is None:
        return False
    contest_ids = {account.home_contest_id, *(member.contest_id for member in memberships)}
    accesses = (access_by_id(session, actor, contest_id) for contest_id in contest_ids)
    return all(access is not None and access.may(Right.OWN_CONTEST) for access in accesses)


def _refusal(actor: Actor, right: Right) -> Exception:
    refusal = LoginError if isinstance(actor, Visitor) else ForbiddenError
    return refusal(_REFUSALS.get(right, Message("you may not do that")))


def _roles_of(actor: Actor) -> set[Role]:
    if not isinstance(actor, Account):
        return {Role.OPERATOR if isinstance(actor, Operator) else Role.VISITOR}
    return {Role.AUTHOR, Role.ORGANISER} if actor.organiser else {Role.AUTHOR}
