"""Erasing an account, or a course's students: identities and code go, and the games stay under pseudonyms."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.reasons import Code, Named, Reason
from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.accounts.listed_ids import LISTED_IDS, comparable, forget_listed_ids
from arena.service.accounts.logins import account_in_care
from arena.service.bots import versions
from arena.service.contests import moves
from arena.service.games import tables
from arena.service.jobs import leases
from arena.service.moderation.mentions import Mention, lines_with_names, mentions_of, names_of
from arena.service.moderation.wiping import wipe_what_erased_bots_wrote
from arena.service.permissions import Access, Actor, Right, access_to, may_look_after
from arena.service.teams.withheld_names import erased_from, withhold
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.progress import MAY_STILL_PLAY
from arena.service.workshop.stored import delete_work_of
from arena.store import wiping
from arena.store.database import Locked, Store
from arena.store.models import (
    AccountRow,
    BotRow,
    FormerNameRow,
    JobRow,
    MailRow,
    MatchRow,
    MemberRow,
    OverrideRow,
    ParticipantRow,
    PoolRow,
    StaffActRow,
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


@dataclass(frozen=True)
class CourseErasure:
    erased: list[str]
    kept: list[str]
    """The accounts that are in another contest too, or that this one has not made. They lose only what is here."""
    mentions: list[Mention]
    wiped: bool


def erase_account(store: Store, actor: Actor, name: str) -> Erasure:
    """Erase an account for good. Its bots keep their ratings and their places, and never play again."""
    with store.write(exclusive=True) as session:
        account = account_in_care(session, actor, name, Right.OWN_CONTEST)
        if account.organiser:
            raise InputError("{name} is an organiser: dismiss them first", name=account.name)
        own_teams, shared_teams = _teams_of(session, [account])
        _refuse_while_it_plays(session, own_teams)
        names, pseudonym = names_of(session, [account], own_teams), _new_pseudonym()
        staff_log.record_for_arena(session, actor, Reason(Code.ERASED, pseudonym=pseudonym), about=account)
        for contest_id in {team.contest_id for team in (*own_teams, *shared_teams)}:
            _take_out(session, account, contest_id)
        _erase(session, {account: pseudonym}, dict.fromkeys(own_teams, pseudonym))
        _strike_out_overrides(session, [account])
        wiping.ask_for_a_wipe(session, account.home_contest_id)
    return Erasure(pseudonym, sorted(team.name for team in shared_teams), *_finish(store, actor, names))


def erase_students(store: Store, actor: Actor, contest: str, *, dry_run: bool = False) -> CourseErasure:
    """Erase all who have been contestants of an archived contest, and their teams. A second time erases nobody."""
    with store.read() as reading:
        _, whole, kept = _students(reading, actor, contest)
        foreseen = CourseErasure([each.name for each in whole], [each.name for each in kept], [], wiped=True)
    if dry_run or not (whole or kept):
        return foreseen
    with store.write(exclusive=True, patient=True) as session:
        access, whole, kept = _students(session, actor, contest)
        report, contest_id = replace(foreseen, erased=[each.name for each in whole]), access.contest.id
        # A team goes even if a tutor was in it too.
        teams = [team for team in chain(*_teams_of(session, whole + kept)) if team.contest_id == contest_id]
        names = names_of(session, whole + kept, teams)
        for account in whole + kept:
            _take_out(session, account, contest_id)
        _erase(session, {account: _new_pseudonym() for account in whole}, {team: _new_pseudonym() for team in teams})
        _cut_the_ties(session, [account.id for account in kept], contest_id)
        _strike_out_overrides(session, whole + kept, StaffActRow.contest_id == contest_id)
        staff_log.record(session, access, Reason(Code.ERASED_STUDENTS, count=len(whole) + len(kept)))
        wiping.ask_for_a_wipe(session, contest_id)
    mentions, wiped = _finish(store, actor, names)
    return replace(report, mentions=mentions, wiped=wiped)


def _students(session: Session, actor: Actor, contest: str) -> tuple[Access, list[AccountRow], list[AccountRow]]:
    """Return the contest's present and former contestants: those to erase wholly, and those to keep."""
    access = access_to(session, actor, contest, Right.OWN_CONTEST)
    if not access.contest.archived:
        raise InputError("only an archived contest's students can be erased: export the marks, and archive it first")
    here = MemberRow.contest_id == access.contest.id
    staff = select(MemberRow.account_id).where(here, MemberRow.role != "contestant")
    ever = select(TeamChangeRow.account_id).join(TeamRow).where(TeamRow.contest_id == access.contest.id)
    students = select(AccountRow).where(AccountRow.id.in_(ever), AccountRow.id.not_in(staff))
    found = session.scalars(students.where(~AccountRow.erased, ~AccountRow.organiser).order_by(AccountRow.name)).all()
    elsewhere = set(session.scalars(select(MemberRow.account_id).where(~here)))
    # Someone whom another contest has removed may be entered there again, and then needs their bots.
    with_bots = select(TeamChangeRow.account_id).join(BotRow, BotRow.owner_id == TeamChangeRow.team_id)
    elsewhere.update(session.scalars(with_bots.where(BotRow.contest_id != access.contest.id)))
    whole = [
        account
        for account in found
        if account.id not in elsewhere
        and not account.chose_its_name
        and may_look_after(session, actor, account, Right.OWN_CONTEST)
    ]
    return access, whole, [account for account in found if account not in whole]


def _new_pseudonym() -> str:
    return f"erased-{secrets.token_hex(4)}"


def _teams_of(session: Session, accounts: Collection[AccountRow]) -> tuple[list[TeamRow], list[TeamRow]]:
    """Return the teams that nobody else has ever been in, and the other teams that these accounts have been in."""
    ever, is_theirs = select(TeamChangeRow.team_id), TeamChangeRow.account_id.in_([account.id for account in accounts])
    teams = session.scalars(select(TeamRow).where(TeamRow.id.in_(ever.where(is_theirs)))).all()
    shared = set(session.scalars(ever.join(AccountRow).where(~is_theirs, ~AccountRow.erased)))
    return [team for team in teams if team.id not in shared], [team for team in teams if team.id in shared]


def _take_out(session: Locked, account: AccountRow, contest_id: int) -> None:
    """Remove the account from one contest with all that is its own there, so that no old list brings it back."""
    member = session.get(MemberRow, (contest_id, account.id))
    ids = [getattr(row, kind, None) for row in (account, member) for kind in LISTED_IDS]
    for key in {account.name, *(comparable(value) for value in ids if value)}:
        withhold(session, erased_from(contest_id), key)
    if member:
        moves.remove(session, member)
    delete_work_of(session, account.id, contest_id)
    milestones = select(TournamentRow.id).join(PoolRow).where(PoolRow.contest_id == contest_id)
    session.execute(
        delete(OverrideRow).filter_by(account_id=account.id).where(OverrideRow.tournament_id.in_(milestones))
    )
    session.execute(delete(MailRow).filter_by(account_id=account.id, contest_id=contest_id))


def _erase(session: Locked, accounts: Mapping[AccountRow, str], teams: Mapping[TeamRow, str]) -> None:
    """Give the accounts and the teams these pseudonyms, and remove all else of them."""
    erased = [account.named for account in accounts]
    for team, pseudonym in teams.items():
        erased += _erase_team(session, team, pseudonym if team.account_id else f"{pseudonym}-{team.id}")
    for account, pseudonym in accounts.items():
        tokens.revoke(session, account_id=account.id)
        delete_work_of(session, account.id)
        for model in (MailRow, OverrideRow):
            session.execute(delete(model).filter_by(account_id=account.id))
        session.execute(update(VersionRow).filter_by(uploader_id=account.id).values(message=None))
        account.name, account.password_hash, account.suspended, account.erased = pseudonym, "", None, True
        account.unlink_the_institution()
        forget_listed_ids(account)
    for line in lines_with_names(session, erased):
        line.act = staff_log.without_free_text(line.act)


def _cut_the_ties(session: Locked, account_ids: Collection[int], contest_id: int) -> None:
    """Detach accounts that stay from the contest's erased teams, and strike their real names out of its log."""
    teams = select(TeamRow.id).where(TeamRow.contest_id == contest_id).correlate(None)
    bots = select(BotRow.id).where(BotRow.contest_id == contest_id).correlate(None)
    for statement in (
        delete(TeamChangeRow).where(TeamChangeRow.account_id.in_(account_ids), TeamChangeRow.team_id.in_(teams)),
        update(TeamRow).where(TeamRow.account_id.in_(account_ids), TeamRow.id.in_(teams)).values(account_id=None),
        update(VersionRow)
        .where(VersionRow.uploader_id.in_(account_ids), VersionRow.bot_id.in_(bots))
        .values(uploader_id=None, message=None),
    ):
        session.execute(statement.execution_options(synchronize_session=False))
    about_them = select(StaffActRow).where(
        StaffActRow.contest_id == contest_id, StaffActRow.subject_id.in_(account_ids)
    )
    for line in session.scalars(about_them.where(staff_log.with_code(Code.SET_MEMBER))):
        line.act = staff_log.without_free_text(line.act)


def _strike_out_overrides(session: Locked, accounts: Collection[AccountRow], *where: ColumnElement[bool]) -> None:
    """The reason for a mark goes with the mark, since it may tell of an illness. One that others share stays."""
    gone = {account.named for account in accounts}
    for line in session.scalars(select(StaffActRow).where(staff_log.with_code(Code.OVERRODE_MARK), *where)):
        if gone.issuperset(part for part in line.act.parts() if isinstance(part, Named)):
            line.act = staff_log.without_free_text(line.act)


def _finish(store: Store, actor: Actor, names: Collection[str]) -> tuple[list[Mention], bool]:
    """Return what staff have typed that has one of these names, and whether the database's files are wiped."""
    wipe_what_erased_bots_wrote(store)
    wiped = wiping.wipe(store) is not None
    with store.read() as session:
        return mentions_of(session, actor, names), wiped


def _refuse_while_it_plays(session: Session, teams: Collection[TeamRow]) -> None:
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
    team.name, team.title, team.erased = pseudonym, None, True
    return [team.named, *(bot.named for bot in bots)]
