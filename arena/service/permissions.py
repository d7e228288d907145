"""Who is asking, and what they may do and see. No other module decides that.

Every use case takes the store and then an `Actor`, and calls `require` before it changes or returns anything.
"""

from dataclasses import dataclass
from enum import Enum, auto

from arena.errors import ForbiddenError, LoginError
from arena.store.models import AccountRow


@dataclass(frozen=True)
class Visitor:
    """Someone who is not logged in."""


@dataclass(frozen=True)
class Account:
    """Someone who is logged in, or who sent an API token."""

    id: int
    name: str
    organiser: bool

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
    OWNER = auto()
    """The account that owns the bot, or made the challenge, in question."""
    ORGANISER = auto()
    OPERATOR = auto()


class Right(Enum):
    VISIT = auto()
    """See rankings, tournaments, bots and games, and play against the house bots."""
    USE_OWN_ACCOUNT = auto()
    """Submit bots, make challenges, and change one's own password and tokens."""
    MANAGE_BOT = auto()
    """Change a bot, enter it in a challenge, and see its source, verdicts, notes and faults."""
    CANCEL_TOURNAMENT = auto()
    """Cancel a tournament or a challenge, and see why its matches failed."""
    ORGANISE = auto()
    """Make and control tournaments and ladders, admit accounts, and see what the workers are doing."""
    EXCEED_QUOTAS = auto()
    OPERATE = auto()
    """Back up, restore and set up the arena, start its services, and enter files from the server's own disk."""


WHO_MAY: dict[Right, set[Role]] = {
    Right.VISIT: set(Role),
    Right.USE_OWN_ACCOUNT: {Role.AUTHOR},
    Right.MANAGE_BOT: {Role.OWNER, Role.ORGANISER, Role.OPERATOR},
    Right.CANCEL_TOURNAMENT: {Role.OWNER, Role.ORGANISER, Role.OPERATOR},
    Right.ORGANISE: {Role.ORGANISER, Role.OPERATOR},
    Right.EXCEED_QUOTAS: {Role.ORGANISER, Role.OPERATOR},
    Right.OPERATE: {Role.OPERATOR},
}

_REFUSALS = {
    Right.USE_OWN_ACCOUNT: "that needs an account",
    Right.MANAGE_BOT: "that is only for the bot's owner and the organisers",
    Right.CANCEL_TOURNAMENT: "only an organiser may do that",
    Right.ORGANISE: "only an organiser may do that",
    Right.OPERATE: "that can only be done at the server's shell",
}


def may(actor: Actor, right: Right, owner_id: int | None = None) -> bool:
    """Say whether the actor has the right. `owner_id` is the account that owns the bot or challenge in question."""
    return not WHO_MAY[right].isdisjoint(_roles_of(actor, owner_id))


def require(actor: Actor, right: Right, owner_id: int | None = None) -> None:
    """Refuse an actor without the right: a visitor with LoginError, and anyone else with ForbiddenError."""
    if not may(actor, right, owner_id):
        refusal = LoginError if isinstance(actor, Visitor) else ForbiddenError
        raise refusal(_REFUSALS.get(right, "you may not do that"))


def require_account(actor: Actor) -> Account:
    """Return the actor's account, for a use case that acts on one's own. Anyone without one is refused."""
    require(actor, Right.USE_OWN_ACCOUNT)
    assert isinstance(actor, Account)
    return actor


def _roles_of(actor: Actor, owner_id: int | None) -> set[Role]:
    if not isinstance(actor, Account):
        return {Role.OPERATOR if isinstance(actor, Operator) else Role.VISITOR}
    roles = {Role.AUTHOR}
    if actor.organiser:
        roles.add(Role.ORGANISER)
    if actor.id == owner_id:
        roles.add(Role.OWNER)
    return roles
