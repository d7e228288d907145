"""Erasing an account on request: its identity and its own code go, and its games stay under a pseudonym."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.reasons import Code, Named, Reason
from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.accounts.logins import account_in_care
from arena.service.bots import versions
from arena.service.contests import moves
from arena.service.games import tables
from arena.service.jobs import leases
from arena.service.moderation.mentions import Mention, lines_with_names, mentions_of, names_of
from arena.service.moderation.wiping import wipe_what_erased_bots_wrote
from arena.service.permissions import Actor, Right
from arena.service.teams.withheld_names import erased_from, withhold
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.progress import MAY_STILL_PLAY
from arena.service.workshop.stored import delete_work_of
from arena.store import wiping
from arena.store.database import Store
from arena.store.models import (
    AccountRow,
    BotRow,
    FormerNameRow,
    JobRow,
    MatchRow,
    MemberRow,
    ParticipantRow,
    StrikeRow,
    TableParticipantRow,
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
    mentions: list[Mention]
    """What staff have typed that may name it. That is theirs to mend, and is listed only this once."""
    wiped: bool
    """Whether it is gone from the database's files too. If not, the scheduler sees to that, and says so in the log."""


def erase_account(store: Store, actor: Actor, name: str) -> Erasure:
    """Erase an account for good. Its bots keep their ratings and their places, and never play again."""
    with store.write(exclusive=True) as session:
        account = account_in_care(session, actor, name, Right.OWN_CONTEST)
        if account.organiser:
            raise InputError("{name} is an organiser: dismiss them first", name=account.name)
        pseudonym, (own_teams, shared_teams) = f"erased-{secrets.token_hex(4)}", _teams_of(session, account)
        _refuse_while_it_plays(session, own_teams)
        names, erased = names_of(session, account, own_teams), [account.named]
        staff_log.record_for_arena(session, actor, Reason(Code.ERASED, pseudonym=pseudonym), about=account)
        for contest_id in {team.contest_id for team in (*own_teams, *shared_teams)}:
            withhold(session, erased_from(contest_id), account.name)
        for member in session.scalars(select(MemberRow).where(MemberRow.account_id == account.id)).all():
            moves.remove(session, member)
        for team in own_teams:
            erased += _erase_team(session, team, pseudonym if team.account_id else f"{pseudonym}-{team.id}")
        tokens.revoke(session, account_id=account.id)
        delete_work_of(session, account.id)
        session.execute(update(VersionRow).filter_by(uploader_id=account.id).values(message=None))
        account.name, account.password_hash, account.suspended, account.erased = pseudonym, "", None, True
        for line in lines_with_names(session, erased):
            line.act = staff_log.without_free_text(line.act)
        wiping.ask_for_a_wipe(session, account.home_contest_id)
    wipe_what_erased_bots_wrote(store)
    wiped = wiping.wipe(store) is not None
    with store.read() as reading:
        mentions = mentions_of(reading, actor, names)
    return Erasure(pseudonym, sorted(team.name for team in shared_teams), mentions, wiped)


def _teams_of(session: Session, account: AccountRow) -> tuple[list[TeamRow], list[TeamRow]]:
    """Return the teams that nobody else has ever been in, and the other teams that the account has been in."""
    ever = select(TeamChangeRow.team_id)
    teams = session.scalars(select(TeamRow).where(TeamRow.id.in_(ever.filter_by(account_id=account.id)))).all()
    shared = set(session.scalars(ever.where(TeamChangeRow.account_id != account.id)))
    return [team for team in teams if team.id not in shared], [team for team in teams if team.id in shared]


def _refuse_while_it_plays(session: Session, teams: Sequence[TeamRow]) -> None:
    team_ids = [team.id for team in teams]
    playing = select(TournamentRow, ParticipantRow.challenger).join(ParticipantRow).join(VersionRow).join(BotRow)
    playing = playing.where(BotRow.owner_id.in_(team_ids), ParticipantRow.disqualified.is_(None))
    for row, is_an_entry in session.execute(playing.where(MAY_STILL_PLAY, TournamentRow.challenger_id.is_(None))).all():
        # Others' extensions need a milestone's opponents, and not its entries.
        if not (row.over if is_an_entry else format_of(row).is_final(session)):
            raise InputError(
                "its bot plays in tournament {number}, which is not over: wait for that, or disqualify it",
                number=row.id,
            )
    staff_bots = select(BotRow).where(BotRow.owner_id.in_(team_ids), BotRow.kind != "contestant")
    keys = {bot.key for bot in session.scalars(staff_bots)}
    for row in session.scalars(select(TournamentRow).filter_by(state="scheduled")):
        if format_of(row).gives_marks and any(listed.bot in keys for listed in row.terms.listed):
            raise InputError(
                "its bot is an opponent in milestone {number}: give that another opponent first", number=row.id
            )


def _erase_team(session: Session, team: TeamRow, pseudonym: str) -> list[Named]:
    """Return the team and its bots."""
    bots = session.scalars(select(BotRow).where(BotRow.owner_id == team.id).order_by(BotRow.id)).all()
    own_versions = select(VersionRow).join(BotRow).where(BotRow.owner_id == team.id)
    version_ids = own_versions.with_only_columns(VersionRow.id).correlate(None)
    table_ids = (
        select(TableParticipantRow.table_id).where(TableParticipantRow.version_id.in_(version_ids)).correlate(None)
    )
    tables.call_off(session, table_ids)
    # A parked match holds what its bots have printed.
    parked = update(MatchRow).where(MatchRow.table_id.in_(table_ids), MatchRow.progress.is_not(None))
    session.execute(parked.values(progress=None).execution_options(synchronize_session=False))
    session.execute(delete(StrikeRow).where(StrikeRow.version_id.in_(version_ids)))
    for version in session.scalars(own_versions).all():
        versions.delete_files(session, version)
        if row := session.get(ValidationRow, version.id):
            leases.cancel(session, select(JobRow.id).where(JobRow.id == row.job_id))
            row.passed, row.summary, row.notes = bool(row.passed), Reason(Code.VERSION_DELETED), []
            row.position = row.output = row.build_log = row.record = ""
    for number, bot in enumerate(bots, 1):
        tokens.revoke(session, bot_id=bot.id)
        bot.name = f"{pseudonym}/bot-{number}"  # A bot's own name may give its author away too.
        bot.barred = bot.barred and Reason(Code.BARRED)
    session.execute(delete(FormerNameRow).where(FormerNameRow.team_id == team.id))
    team.name, team.erased = pseudonym, True
    return [team.named, *(bot.named for bot in bots)]
