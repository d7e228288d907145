"""Moving members between teams, and out of a contest. A team that is left empty keeps its bots, which rest."""

from collections.abc import Collection

from sqlalchemy import delete, select, tuple_
from sqlalchemy.orm import Session

from arena.service.accounts import tokens
from arena.service.teams import membership
from arena.store.database import Locked
from arena.store.models import AccountRow, BotRow, MemberRow, TeamChangeRow, TeamRow, TokenRow


def move(session: Locked, member: MemberRow, team: TeamRow) -> None:
    """Put the member into another team, by their own choice."""
    take_back_keys(session, [member])
    left_id, member.team = member.team_id, team
    session.add(TeamChangeRow(account_id=member.account_id, team_id=team.id))
    membership.note_changed_teams(session, member.contest_id, [left_id, team.id])


def remove(session: Locked, member: MemberRow) -> None:
    """Take the member out of the contest. Their history stays, so listing them again gives them their marks back."""
    take_back_keys(session, [member])
    session.delete(member)
    end_invitations(session, [member.account_id])
    membership.note_changed_teams(session, member.contest_id, [member.team_id])


def end_invitations(session: Session, account_ids: Collection[int]) -> None:
    """End the links of those among these accounts that are now in no contest, and that nobody has used."""
    unused = select(AccountRow.id).where(AccountRow.id.in_(account_ids), AccountRow.password_hash == "")
    tokens.revoke_links(
        session, session.scalars(unused.where(AccountRow.id.not_in(select(MemberRow.account_id)))).all()
    )


def bots_that_would_rest(session: Session, team_ids: Collection[int]) -> list[BotRow]:
    """Return the bots that stop playing if these teams have no members."""
    own = select(BotRow).where(BotRow.owner_id.in_(team_ids), BotRow.kind == "contestant", ~BotRow.retired)
    return list(session.scalars(own.order_by(BotRow.name)))


def take_back_keys(session: Session, leaving: Collection[MemberRow]) -> None:
    """Someone who leaves must not come back with the team's code, or go on playing as its remote bot."""
    session.execute(delete(TokenRow).where(TokenRow.team_id.in_({member.team_id for member in leaving})))
    pairs = {(member.account_id, member.team_id) for member in leaving}
    of_the_teams_bots = select(TokenRow.id).join(BotRow).where(tuple_(TokenRow.account_id, BotRow.owner_id).in_(pairs))
    session.execute(delete(TokenRow).where(TokenRow.id.in_(of_the_teams_bots.correlate(None))))
