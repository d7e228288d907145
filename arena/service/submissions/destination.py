"""Which contest a bot goes to when its author names none."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError
from arena.messages import any_of
from arena.service.permissions import Actor, require_account
from arena.store.database import Store
from arena.store.models import DEFAULT_CONTEST_ID, BotRow, ContestRow, MemberRow


def likely_contests(store: Store, actor: Actor) -> list[str]:
    """Return the slugs of the contests that the actor may mean, newest first. There is at least one."""
    account = require_account(actor)
    with store.read() as session:
        return ([] if account.organiser else _present_contests(session, account.id)) or [DEFAULT_CONTEST]


def the_only_one(slugs: list[str]) -> str:
    """Return the only such contest. Raises InputError if there are several, since coursework must not go astray."""
    if len(slugs) > 1:
        raise InputError(
            "you take part in several contests: name one with --contest or ?contest=, which is {slugs}",
            slugs=any_of(slugs),
        )
    return slugs[0]


def _present_contests(session: Session, account_id: int) -> list[str]:
    """Everyone who registers is in the default contest, so that counts only for those who have a bot in play there."""
    has_a_bot = select(BotRow.id).where(BotRow.owner_id == MemberRow.team_id, ~BotRow.retired).exists()
    own = select(ContestRow.slug).join(MemberRow).where(MemberRow.account_id == account_id, ~ContestRow.archived)
    own = own.where((ContestRow.id != DEFAULT_CONTEST_ID) | has_a_bot)
    return list(session.scalars(own.order_by(ContestRow.id.desc())))
