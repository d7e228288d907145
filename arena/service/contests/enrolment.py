"""Entering people into a contest, from a class list or one at a time. import_plan.py works out what that changes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqlalchemy.orm import Session

from arena.competition.timetable import moment_in, parse_time
from arena.errors import InputError
from arena.messages import Message
from arena.reasons import Code, Moment, Reason, typed_text
from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.contests import moves
from arena.service.contests.class_list import ListedPerson, read_class_list
from arena.service.contests.import_plan import ImportPlan, Step
from arena.service.contests.requests import ImportOptions, MemberChange
from arena.service.permissions import Access, Actor, Right, access_to
from arena.service.teams import membership
from arena.service.tournaments.milestones.changed_marks import ChangedMark, changed_by_roster
from arena.store.database import Locked, Store
from arena.store.models import MemberRow, TeamChangeRow
from arena.store.now import now

LINK_DAYS = 30


class Link(NamedTuple):
    account: str
    name: str
    token: str


@dataclass
class ImportReport:
    changes: list[str] = field(default_factory=list)
    """A sentence for each thing that is done, or would be."""
    changed_marks: list[ChangedMark] = field(default_factory=list)
    unchanged: int = 0
    not_listed: list[str] = field(default_factory=list)
    """The contestants who are not in the list, and stay."""
    ignored_columns: list[str] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)
    """The listed accounts that people registered themselves, and that staff have yet to vouch for."""
    links: list[Link] = field(default_factory=list)
    """One-time links that set a password. A dry run has none."""

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(ascii(self.changes).encode()).hexdigest()


def import_class_list(
    store: Store, actor: Actor, contest: str, data: bytes, options: ImportOptions, previewed: str | None = None
) -> ImportReport:
    """Enrol the people of a CSV or .xlsx file. The right is checked first, since reading a workbook is costly."""
    with store.read() as session:
        access_to(session, actor, contest, Right.OWN_CONTEST)
    people, ignored_columns = read_class_list(data, options.encoding)
    return replace(enrol_people(store, actor, contest, people, options, previewed), ignored_columns=ignored_columns)


def set_member(store: Store, actor: Actor, contest: str, account: str, change: MemberChange) -> ImportReport:
    """Add or change one member, and make the account if there is none."""
    person = ListedPerson(account, change.name, change.team, change.role)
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
        plan = _plan(session, actor, contest, people, options)
        changed_marks = list(changed_by_roster(session, plan.access.contest.id, plan.roster, plan.roster_afterwards()))
    links: list[Link] = []
    if not options.dry_run:
        with store.write(exclusive=True, patient=True) as locked:
            plan = _plan(locked, actor, contest, people, options)  # Members may have changed meanwhile.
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
    unconfirmed = plan.unconfirmed if options.dry_run and not options.existing else []
    return replace(_report(plan), changed_marks=changed_marks, links=links, unconfirmed=unconfirmed)


def _plan(
    session: Session, actor: Actor, contest: str, people: Sequence[ListedPerson], options: ImportOptions
) -> ImportPlan:
    access = access_to(session, actor, contest, Right.OWN_CONTEST)
    access.require_not_archived()
    since = parse_time(options.since, options.timezone, Message("time")) if options.since else None
    if since and since > now(session):
        raise InputError("a membership can be dated back, but not ahead")
    return ImportPlan(session, access, people, since, options.remove_missing, options.new_links)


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

    for step in steps:
        member = step.member or MemberRow(contest_id=access.contest.id, account_id=step.account.id)
        member.team, member.role, member.real_name = step.team, step.role, step.real_name
        session.add(member)
        if step.changes_the_history:
            session.add(
                TeamChangeRow(account_id=step.account.id, team_id=step.team.id, since=plan.since, by_staff=True)
            )
        _log(session, access, step, moment_in(plan.since, timezone) if plan.is_dated_back else None)
    for member in plan.removed:
        staff_log.record(session, access, Reason(Code.REMOVED_MEMBER, account=member.account.named), member.account)
        session.delete(member)
    membership.note_changed_teams(session, access.contest.id, {*teams_left, *(step.team.id for step in steps)})

    tokens.revoke_links(session, [step.account.id for step in steps if step.loses_its_links])
    linked = [step for step in plan.steps if step.gets_a_link]
    issued = tokens.issue_links(session, [step.account.id for step in linked], LINK_DAYS * 86400)
    return [Link(step.account.name, step.real_name, issued[step.account.id]) for step in linked]


def _log(session: Session, access: Access, step: Step, dated_back_to: Moment | None) -> None:
    who = {"account": step.account.named, "team": step.team.named}
    # The real name is kept so that an erasure can still look for it after the member has been removed.
    act = Reason(Code.SET_MEMBER, role=step.role, real_name=typed_text(step.real_name), **who)
    staff_log.record(session, access, act, about=step.account)
    if dated_back_to and step.changes_the_history:
        staff_log.record(session, access, Reason(Code.BACKDATED_MEMBER, at=dated_back_to, **who), about=step.account)
