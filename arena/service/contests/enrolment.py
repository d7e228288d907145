"""Entering people into a contest, from a class list or one at a time. import_plan.py works out what that changes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from arena.competition.timetable import moment_in, parse_time
from arena.errors import InputError
from arena.messages import Message
from arena.reasons import Code, Moment, Reason, typed_text
from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.contests import moves
from arena.service.contests.class_list import ClassList, ListedPerson
from arena.service.contests.import_plan import ImportPlan, Step
from arena.service.contests.list_columns import Column, read_choices
from arena.service.contests.requests import ImportOptions, MemberChange
from arena.service.permissions import Access, Actor, Right, access_to
from arena.service.teams import membership
from arena.service.tournaments.milestones.changed_marks import ChangedMark, changed_by_roster
from arena.settings import Settings
from arena.store.database import Locked, Store
from arena.store.models import MailRow, MemberRow, TeamChangeRow
from arena.store.now import now


class Link(NamedTuple):
    account: str
    name: str
    email: str | None
    token: str


@dataclass
class ImportReport:
    changes: list[str] = field(default_factory=list)
    """A sentence for each thing that is done, or would be."""
    changed_marks: list[ChangedMark] = field(default_factory=list)
    unchanged: int = 0
    not_listed: list[str] = field(default_factory=list)
    """The contestants who are not in the list, and stay. If those are removed, it has the staff who are not."""
    columns: list[Column] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)
    """The listed accounts that people registered themselves, and that staff have yet to vouch for."""
    links: list[Link] = field(default_factory=list)
    """One-time links that set a password. A dry run has none."""

    @property
    def ignored_columns(self) -> list[str]:
        return [column.heading for column in self.columns if column.heading and column.meaning == "ignore"]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(ascii(self.changes).encode()).hexdigest()


def import_class_list(
    store: Store, actor: Actor, contest: str, data: bytes, options: ImportOptions, previewed: str | None = None
) -> ImportReport:
    """Enrol the people of a CSV or .xlsx file."""
    listed = _read(store, actor, contest, data, options)
    return replace(enrol_people(store, actor, contest, listed.people(), options, previewed), columns=listed.columns)


def columns_of_class_list(
    store: Store, actor: Actor, contest: str, data: bytes, options: ImportOptions
) -> list[Column]:
    """Say how the file's columns are read, so that staff can choose otherwise for one that was refused."""
    return _read(store, actor, contest, data, options).columns


def _read(store: Store, actor: Actor, contest: str, data: bytes, options: ImportOptions) -> ClassList:
    """The right is checked first, since reading a workbook is costly."""
    with store.read() as session:
        remembered = access_to(session, actor, contest, Right.OWN_CONTEST).contest.list_columns or {}
    return ClassList(data, options.encoding, remembered | read_choices(options.columns))


def set_member(store: Store, actor: Actor, contest: str, account: str, change: MemberChange) -> ImportReport:
    """Add or change one member, and make the account if there is none."""
    person = ListedPerson(account, change.name, change.team, change.role, change.email, change.external_id)
    options = ImportOptions(dry_run=change.dry_run, since=change.since, timezone=change.timezone, existing=True)
    return replace(enrol_people(store, actor, contest, [person], options), not_listed=[])


def enrol_people(
    store: Store,
    actor: Actor,
    contest: str,
    people: Sequence[ListedPerson],
    options: ImportOptions,
    previewed: str | None = None,
) -> ImportReport:
    """Make the contest's members agree with the list, wholly or not at all. Running it again changes nothing.

    `previewed` is the fingerprint of a dry run. If the import would now do anything else, it is refused.
    """
    with store.read(patient=True) as session:
        plan = _plan(session, store.settings, actor, contest, people, options)
        changed_marks = list(changed_by_roster(session, plan.access.contest.id, plan.roster, plan.roster_afterwards()))
    links: list[Link] = []
    if not options.dry_run:
        with store.write(exclusive=True, patient=True) as locked:
            plan = _plan(locked, store.settings, actor, contest, people, options)  # Members may have changed meanwhile.
            if previewed not in (None, _report(plan).fingerprint):
                raise InputError(
                    "nothing was imported, since the members have changed since the preview: look at it again"
                )
            if plan.unconfirmed and not options.existing:
                raise InputError(
                    "nothing was imported, since people registered these accounts themselves, and anyone could have: "
                    "{accounts}. If they are the people in the list, confirm that (--existing). If not, rename them",
                    accounts=", ".join(plan.unconfirmed),
                )
            links = _carry_out(locked, plan, options.timezone)
            if options.columns:
                contest_row = plan.access.contest
                contest_row.list_columns = (contest_row.list_columns or {}) | read_choices(options.columns)
    unconfirmed = plan.unconfirmed if options.dry_run and not options.existing else []
    return replace(_report(plan), changed_marks=changed_marks, links=links, unconfirmed=unconfirmed)


def _plan(
    session: Session,
    settings: Settings,
    actor: Actor,
    contest: str,
    people: Sequence[ListedPerson],
    options: ImportOptions,
) -> ImportPlan:
    access = access_to(session, actor, contest, Right.OWN_CONTEST)
    access.require_not_archived()
    since = parse_time(options.since, options.timezone, Message("time")) if options.since else None
    if since and since > now(session):
        raise InputError("a membership can be dated back, but not ahead")
    return ImportPlan(session, settings, access, people, since, options)


def _report(plan: ImportPlan) -> ImportReport:
    return ImportReport(plan.sentences, unchanged=plan.unchanged, not_listed=plan.not_listed)


def _carry_out(session: Locked, plan: ImportPlan, timezone: str) -> list[Link]:
    """Write the plan in a fixed number of batches, since a list of 2,000 must not hold the lock for long."""
    access, steps = plan.access, [step for step in plan.steps if step.changes_the_member]
    leaving = [*plan.removed, *(step.member for step in steps if step.member and step.member.team is not step.team)]
    teams_left = [member.team_id for member in leaving]
    moves.take_back_keys(session, leaving)
    session.add_all(row for step in steps for row in (step.account, step.team))
    session.flush()

    for step in plan.steps:
        step.member = member = step.member or MemberRow(contest_id=access.contest.id, account_id=step.account.id)
        member.team, member.role, member.real_name = step.team, step.role, step.real_name
        for row, ids in (member, step.ids), (step.account, step.way_in.ids):
            for kind, value in ids.items():
                setattr(row, kind, value)
        session.add(member)
    for step in steps:
        if step.changes_the_history:
            session.add(
                TeamChangeRow(account_id=step.account.id, team_id=step.team.id, since=plan.since, by_staff=True)
            )
        _log(session, access, step, moment_in(plan.since, timezone) if plan.is_dated_back else None)
    for member in plan.removed:
        staff_log.record(session, access, Reason(Code.REMOVED_MEMBER, account=member.account.named), member.account)
        session.delete(member)
    moves.end_invitations(session, [member.account_id for member in plan.removed])
    membership.note_changed_teams(session, access.contest.id, {*teams_left, *(step.team.id for step in steps)})

    return _let_them_in(session, plan)


def _let_them_in(session: Locked, plan: ImportPlan) -> list[Link]:
    mailed = {step.account.id: step.way_in.mail for step in plan.steps if step.way_in.mail}
    void = [step.account.id for step in plan.steps if step.way_in.loses_its_links or step.way_in.mail == "invitation"]
    tokens.revoke_links(session, void)
    contest_id, invitations = plan.access.contest.id, MailRow.kind.in_(("invitation", "welcome"))
    session.execute(delete(MailRow).filter_by(contest_id=contest_id).where(MailRow.account_id.in_(mailed), invitations))
    if mailed:
        session.execute(
            insert(MailRow),
            [{"kind": kind, "account_id": key, "contest_id": contest_id} for key, kind in mailed.items()],
        )

    linked = [step for step in plan.steps if step.way_in.gets_a_link]
    issued = tokens.issue_links(session, [step.account.id for step in linked], tokens.INVITATION_DAYS * 86400)
    return [
        Link(step.account.name, step.real_name, step.member.email if step.member else None, issued[step.account.id])
        for step in linked
    ]


def _log(session: Session, access: Access, step: Step, dated_back_to: Moment | None) -> None:
    who = {"account": step.account.named, "team": step.team.named}
    # The real name is kept so that an erasure can still look for it after the member has been removed.
    act = Reason(Code.SET_MEMBER, role=step.role, real_name=typed_text(step.real_name), **who)
    staff_log.record(session, access, act, about=step.account)
    if dated_back_to and step.changes_the_history:
        staff_log.record(session, access, Reason(Code.BACKDATED_MEMBER, at=dated_back_to, **who), about=step.account)
