"""Erasing an account on request: its identity and its own code go, and its games stay under a pseudonym."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.accounts.logins import account_in_care
from arena.service.bots import versions
from arena.service.contests import moves
from arena.service.games import tables
from arena.service.jobs import leases
from arena.service.moderation.mentions import erase_mentions, names_by_contest
from arena.service.moderation.stored_names import rename_bots
from arena.service.permissions import Actor, Right, may
from arena.service.tournaments.progress import NOT_OVER
from arena.store.database import Store
from arena.store.models import (
    AccountRow,
    BotRow,
    ExtensionRow,
    FormerNameRow,
    JobRow,
    MemberRow,
    ParticipantRow,
    PoolRow,
    StrikeRow,
    TeamChangeRow,
    TeamRow,
    TournamentRow,
    ValidationRow,
    VersionRow,
)


@dataclass(frozen=True)
class Erasure:
    pseudonym: str
    shared_teams: list[str]
    """The teams that it has shared with others. They keep their names and their code, which may mention it."""


def erase_account(store: Store, actor: Actor, name: str) -> Erasure:
    """Erase an account for good. Its bots keep their ratings and their places, and never play again."""
    with store.write(exclusive=True, patient=True) as session:
        account = account_in_care(session, actor, name, Right.OWN_CONTEST)
        if account.organiser:
            raise InputError("{name} is an organiser: dismiss them first", name=account.name)
        pseudonym, (own_teams, shared_teams) = f"erased-{secrets.token_hex(4)}", _teams_of(session, account)
        _refuse_while_it_plays(session, own_teams)
        memberships = session.scalars(select(MemberRow).where(MemberRow.account_id == account.id)).all()
        names = names_by_contest(session, account, own_teams, everywhere=may(actor, Right.ORGANISE))

        for member in memberships:
            team = member.team
            moves.remove(session, member)
            if team not in own_teams:
                moves.retire_if_empty(session, team)
        for team in own_teams:
            _erase_team(session, team, pseudonym if team.account_id else f"{pseudonym}-{team.id}")
        tokens.revoke(session, account_id=account.id)
        session.execute(update(VersionRow).filter_by(uploader_id=account.id).values(message=None))
        account.name, account.password_hash, account.suspended, account.erased = pseudonym, "", None, True
        erase_mentions(session, account, names)
        staff_log.record_for_arena(session, actor, Reason(Code.ERASED, pseudonym=pseudonym), about=account)
    store.wipe_free_space()
    return Erasure(pseudonym, sorted(team.name for team in shared_teams))


def _teams_of(session: Session, account: AccountRow) -> tuple[list[TeamRow], list[TeamRow]]:
    """Return the teams that nobody else has ever been in, and the other teams that the account has been in."""
    ever = select(TeamChangeRow.team_id)
    teams = session.scalars(select(TeamRow).where(TeamRow.id.in_(ever.filter_by(account_id=account.id)))).all()
    shared = set(session.scalars(ever.where(TeamChangeRow.account_id != account.id)))
    return [team for team in teams if team.id not in shared], [team for team in teams if team.id in shared]


def _refuse_while_it_plays(session: Session, teams: Sequence[TeamRow]) -> None:
    team_ids = [team.id for team in teams]
    playing = select(TournamentRow.id).join(ParticipantRow).join(VersionRow).join(BotRow)
    playing = playing.where(BotRow.owner_id.in_(team_ids), ParticipantRow.disqualified.is_(None))
    extended = TournamentRow.id.in_(select(ExtensionRow.tournament_id).where(~ExtensionRow.applied))
    still_needed = NOT_OVER | (extended & ~ParticipantRow.challenger & (TournamentRow.state != "cancelled"))
    if number := session.scalar(playing.where(still_needed, TournamentRow.challenger_id.is_(None)).limit(1)):
        raise InputError(
            "its bot plays in tournament {number}, which is not over: wait for that, or disqualify it", number=number
        )
    for bot in session.scalars(select(BotRow).where(BotRow.owner_id.in_(team_ids), BotRow.kind != "contestant")):
        scheduled = select(TournamentRow).join(PoolRow).where(PoolRow.contest_id == bot.contest_id)
        for row in session.scalars(scheduled.where(TournamentRow.state == "scheduled")):
            if row.terms.format == "milestone" and any(listed.bot == bot.name for listed in row.terms.listed):
                raise InputError(
                    "its bot is an opponent in milestone {number}: give that another opponent first", number=row.id
                )


def _erase_team(session: Session, team: TeamRow, pseudonym: str) -> None:
    bots = session.scalars(select(BotRow).where(BotRow.owner_id == team.id).order_by(BotRow.id)).all()
    for version in (version for bot in bots for version in versions.newest_first(session, bot.id)):
        tables.call_off(session, tables.of_version(version.id).correlate(None))
        versions.delete_files(session, version)
        session.execute(delete(StrikeRow).where(StrikeRow.version_id == version.id))
        if row := session.get(ValidationRow, version.id):
            leases.cancel(session, select(JobRow.id).where(JobRow.id == row.job_id))
            row.passed, row.summary, row.notes = bool(row.passed), Reason(Code.VERSION_DELETED), []
            row.position = row.output = row.build_log = row.record = ""
    # A bot's own name may give its author away too.
    rename_bots(session, team, {bot: f"{pseudonym}/bot-{n}" for n, bot in enumerate(bots, 1)}, silence=True)
    for bot in bots:
        tokens.revoke(session, bot_id=bot.id)
        bot.barred = bot.barred and Reason(Code.BARRED)
    session.execute(delete(FormerNameRow).where(FormerNameRow.team_id == team.id))
    team.name = pseudonym
