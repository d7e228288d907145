"""What staff can correct about a milestone: extensions, its deadline, and whether it counts for the marks.

Each act returns the marks that it changes. With `dry_run` it only says that, and takes no write lock. Each can be
undone, and doing one twice changes nothing. appeals.py has two more.
"""

from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from arena.competition.audience import is_wider
from arena.competition.timetable import MAX_DAYS_AHEAD, moment_in, parse_deadline
from arena.errors import InputError
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.permissions import Access, Actor, Right
from arena.service.teams.membership import find_team, named_team
from arena.service.teams.names import normal_name
from arena.service.tournaments import progress
from arena.service.tournaments.disqualification import participant_named
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.isolation import isolated
from arena.service.tournaments.milestones.changed_marks import ChangedMark, changed_by_facts
from arena.service.tournaments.milestones.marking import Facts, Marking
from arena.service.tournaments.milestones.seating import seat_the_entries
from arena.service.tournaments.participants import participants_by_number
from arena.store.database import Locked, Store
from arena.store.models import ExtensionRow, OverrideRow, ShowingRow, TeamRow, TournamentRow
from arena.store.now import now

_Correction = Callable[[Session, Access, TournamentRow, Facts], tuple[Facts, Reason]]
"""Returns the corrected facts, and the line for the log. It writes nothing, and raises InputError."""

_PAUSE_AFTER_ERROR_SECONDS = 60


def extend(
    store: Store, actor: Actor, tournament_id: int, team: str, until: str, *, dry_run: bool = False
) -> list[ChangedMark]:
    """Give a team a later deadline, read in the milestone's time zone. It replaces any earlier extension.

    It may be in the past, to accept what was handed in late.
    """

    def correction(session: Session, access: Access, row: TournamentRow, facts: Facts) -> tuple[Facts, Reason]:
        marking, zone = Marking(session, row, facts), row.terms.timetable.timezone
        found = _team_with_marks(session, access, marking, facts, team)
        if marking.disqualification_of(found.id):
            raise InputError(
                "the entry of {name} is disqualified, and an extension would not change that", name=found.name
            )
        deadline = _checked_deadline(session, row, until, marking.deadline_of(found.id))
        if deadline <= row.deadline:
            raise InputError(
                "an extension must end after the deadline, which is {time}", time=moment_in(row.deadline, zone)
            )
        act = Reason(Code.EXTENDED, team=found.named, at=moment_in(deadline, zone), number=row.id)
        return replace(facts, extensions={**facts.extensions, found.id: deadline}), act

    return correct(store, actor, tournament_id, correction, dry_run)


def withdraw_extension(
    store: Store, actor: Actor, tournament_id: int, team: str, *, dry_run: bool = False
) -> list[ChangedMark]:
    def correction(session: Session, access: Access, row: TournamentRow, facts: Facts) -> tuple[Facts, Reason]:
        found = find_team(session, access.contest.id, team)
        if found is None or found.id not in facts.extensions:
            found = _team_with_marks(session, access, Marking(session, row, facts), facts, team)
        extensions = {team_id: at for team_id, at in facts.extensions.items() if team_id != found.id}
        return replace(facts, extensions=extensions), Reason(Code.WITHDREW_EXTENSION, team=found.named, number=row.id)

    return correct(store, actor, tournament_id, correction, dry_run)


def move_deadline(
    store: Store, actor: Actor, tournament_id: int, deadline: str, *, dry_run: bool = False
) -> list[ChangedMark]:
    """Move the deadline of a milestone that has started, for everyone. Extensions that end later still hold."""

    def correction(session: Session, access: Access, row: TournamentRow, facts: Facts) -> tuple[Facts, Reason]:
        if row.state == "scheduled":
            raise InputError("tournament {number} has not started: edit it to change its deadline", number=row.id)
        moment, zone = _checked_deadline(session, row, deadline, row.deadline), row.terms.timetable.timezone
        times = {"old": moment_in(row.deadline, zone), "at": moment_in(moment, zone)}
        return replace(facts, deadline=moment), Reason(Code.MOVED_DEADLINE, number=row.id, **times)

    return correct(store, actor, tournament_id, correction, dry_run)


def strike(
    store: Store, actor: Actor, tournament_id: int, struck: bool = True, *, dry_run: bool = False
) -> list[ChangedMark]:
    """Strike a milestone from the marks, or put it back. Its page and its games stay."""

    def correction(session: Session, access: Access, row: TournamentRow, facts: Facts) -> tuple[Facts, Reason]:
        marking = Marking(session, row, facts, only_teams=[])
        if not struck and marking.opponents and not marking.groups:
            raise InputError("it has no games left to mark: take back the disqualification of its opponent first")
        act = Reason(Code.STRUCK_MILESTONE if struck else Code.RESTORED_MILESTONE, number=row.id)
        return replace(facts, struck=struck), act

    return correct(store, actor, tournament_id, correction, dry_run)


def requalify(store: Store, actor: Actor, tournament_id: int, bot: str, *, dry_run: bool = False) -> list[ChangedMark]:
    """Take back a disqualification. In other formats that is for good, since later rounds have built on it."""

    def correction(session: Session, access: Access, row: TournamentRow, facts: Facts) -> tuple[Facts, Reason]:
        participant = participant_named(session, access, row, bot)
        disqualified = {key: why for key, why in facts.disqualified.items() if key != participant.key}
        return replace(facts, disqualified=disqualified), Reason(Code.REQUALIFIED, bot=participant.named, number=row.id)

    return correct(store, actor, tournament_id, correction, dry_run)


def recheck_due_milestones(session: Locked, moment: float) -> None:
    for row in session.scalars(select(TournamentRow).where(TournamentRow.recheck_at <= moment)).all():
        row.recheck_at = moment + _PAUSE_AFTER_ERROR_SECONDS
        with isolated(session, row):
            seat_the_entries(session, row)


def correct(
    store: Store, actor: Actor, tournament_id: int, correction: _Correction, dry_run: bool
) -> list[ChangedMark]:
    with store.read() as session:
        row, access, facts = _open(session, actor, tournament_id)
        changes = changed_by_facts(session, row, facts, correction(session, access, row, facts)[0])
    if not dry_run:
        with store.write(exclusive=True) as locked:
            row, access, facts = _open(locked, actor, tournament_id)
            corrected, act = correction(locked, access, row, facts)
            if corrected != facts:
                _store(locked, row, corrected)
                staff_log.record(locked, access, act)
    return changes


def _open(session: Session, actor: Actor, tournament_id: int) -> tuple[TournamentRow, Access, Facts]:
    row, access = progress.open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
    access.require_not_archived()
    if not format_of(row).gives_marks or row.state == "cancelled":
        raise InputError("that is only for a milestone, and only if it is not cancelled")
    return row, access, Facts.read(session, row)


def _store(session: Locked, row: TournamentRow, facts: Facts) -> None:
    row.struck = facts.struck
    if facts.deadline != row.deadline:
        row.early_deadline = facts.deadline
    for model in (ExtensionRow, OverrideRow, ShowingRow):
        session.execute(delete(model).filter_by(tournament_id=row.id))
    own = {"tournament_id": row.id}
    session.add_all(ExtensionRow(**own, team_id=key, deadline=at) for key, at in facts.extensions.items())
    session.add_all(OverrideRow(**own, account_id=key, **each._asdict()) for key, each in facts.overrides.items())
    session.add_all(ShowingRow(**own, team_id=key, since=at) for key, at in facts.showings.items())
    for bot in participants_by_number(session, row.id):
        if bot.key not in facts.disqualified:
            bot.disqualified, bot.disqualified_by_staff = None, False
    if row.state != "scheduled":
        seat_the_entries(session, row)


def _checked_deadline(session: Session, row: TournamentRow, typed: str, present: float) -> float:
    """Read a deadline that is to replace the `present` one. An earlier one is always possible."""
    deadline = parse_deadline(typed, row.terms.timetable.timezone)
    if deadline > now(session) + MAX_DAYS_AHEAD * 86400:
        raise InputError("the deadline is more than two years from now")
    if deadline > present and is_wider(row.audience, "own"):
        raise InputError("its games have been released, so its deals are known and no team can play them again")
    first_shown = session.scalar(select(func.min(ShowingRow.since)).filter_by(tournament_id=row.id))
    if first_shown and deadline > max(present, first_shown):
        raise InputError(
            "a team was shown its games at {at}, so later uploads could know the deals: give an earlier time, or "
            "override the mark",
            at=moment_in(first_shown, row.terms.timetable.timezone),
        )
    if deadline > present and any(
        bot.version.deleted for bot in participants_by_number(session, row.id) if not bot.challenger
    ):
        raise InputError("the code of one of its opponents has been erased, so no team can play it again")
    return deadline


def _team_with_marks(session: Session, access: Access, marking: Marking, facts: Facts, typed: str) -> TeamRow:
    """Return the team of this name, unless a deadline for it would not reach the people who are meant."""
    for account_id, name in facts.roster.contestants.items():
        team = session.get_one(TeamRow, marking.team_of_account[account_id]) if name == normal_name(typed) else None
        if team and team.account_id != account_id:
            raise InputError(
                "{account} gets this mark with the team {team}: name that team", account=name, team=team.name
            )
    found = named_team(session, access, typed)
    present_teams = {facts.roster.stays[account_id][-1].team_id for account_id in facts.roster.contestants}
    if found.id not in present_teams and found.id not in marking.team_of_account.values():
        raise InputError("no contestant is in the team {team}, or gets this mark with it", team=found.name)
    return found
