"""Entering people into a contest, from a class list or one at a time. The accounts and teams are made as needed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, get_args
from unicodedata import normalize

from arena.errors import InputError
from arena.messages import Message, joined
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.accounts.logins import find_account
from arena.service.contests import moves
from arena.service.contests.class_list import ListedPerson, bad_rows, read_class_list
from arena.service.permissions import Access, Actor, Right, access_to, may_look_after
from arena.service.teams import membership
from arena.service.teams.names import TakenNames, checked_account_name, checked_team_name, normal_team_name
from arena.store.database import Locked, Store
from arena.store.models import AccountRow, MemberRole, MemberRow, TeamRow
from arena.text import one_line, quote

_NEW_ACCOUNT = Message("new account")
LINK_DAYS = 30
MAX_REAL_NAME = 100


@dataclass(frozen=True)
class ImportOptions:
    dry_run: bool = False
    remove_missing: bool = False
    """Whether contestants who are not listed are removed. Staff never are."""
    new_links: bool = False
    """Whether listed accounts that have no password yet get a new link."""
    previewed: str | None = None
    """The fingerprint of a dry run. If the import would now do anything else, it is refused."""


class Link(NamedTuple):
    account: str
    name: str
    token: str


@dataclass
class ImportReport:
    changes: list[str] = field(default_factory=list)
    """A sentence for each thing that is done, or would be."""
    unchanged: int = 0
    not_listed: list[str] = field(default_factory=list)
    """The contestants who are not in the list, and stay."""
    ignored_columns: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    """One-time links that set a password. A dry run has none."""

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(ascii(self.changes).encode()).hexdigest()


def import_class_list(
    store: Store, actor: Actor, contest: str, data: bytes, encoding: str | None, options: ImportOptions
) -> ImportReport:
    """Enrol the people of a CSV or .xlsx file. The right is checked first, since reading a workbook is costly."""
    with store.read() as session:
        access_to(session, actor, contest, Right.OWN_CONTEST)
    people, ignored_columns = read_class_list(data, encoding)
    return replace(enrol_people(store, actor, contest, people, options), ignored_columns=ignored_columns)


def enrol_people(
    store: Store, actor: Actor, contest: str, people: Sequence[ListedPerson], options: ImportOptions
) -> ImportReport:
    """Make the contest's members agree with the list, wholly or not at all. Running it again changes nothing."""
    with store.write(exclusive=True, patient=True) as session:
        access = access_to(session, actor, contest, Right.OWN_CONTEST)
        access.require_not_archived()
        report = _Import(session, access, options).run(people)
        if options.previewed not in (None, report.fingerprint):
            raise InputError("nothing was imported, since the members have changed since the preview: look at it again")
        if options.dry_run:
            report.links.clear()
            session.rollback()
    return report


class _Import:
    def __init__(self, session: Locked, access: Access, options: ImportOptions) -> None:
        self._session, self._access, self._options, self._contest_id = session, access, options, access.contest.id
        self._names, self._report = TakenNames(session), ImportReport()
        self._members = {member.account.name: member for member in membership.all_members(session, self._contest_id)}
        self._new_names = staff_log.renamings(session, self._contest_id)
        self._rows: dict[str, int | None] = {}
        self._teams_left: dict[int, TeamRow] = {}

    def run(self, people: Sequence[ListedPerson]) -> ImportReport:
        problems = []
        for person in people:
            try:
                self._enter(person)
            except InputError as error:
                problems.append((person.row, str(error)))
        if problems:
            raise bad_rows(problems)
        for name, member in self._members.items():
            if name not in self._rows and membership.role_of(member) == "contestant":
                self._deal_with_the_missing(member)
        for team in self._teams_left.values():
            if retired := moves.retire_if_empty(self._session, team):
                self._report.changes.append(
                    Message(
                        "The team {team} is left empty, which retires {bots}.",
                        team=team.name,
                        bots=", ".join(retired),
                    )
                )
        return self._report

    def _enter(self, person: ListedPerson) -> None:
        if not person.account.strip():
            raise InputError("it has no account")
        try:
            name = checked_account_name(person.account)
        except InputError as error:
            raise InputError("bad account {account}: {error}", account=quote(person.account), error=error) from None
        if name in self._rows:
            raise InputError("the account {name} is also in row {row}", name=name, row=self._rows[name])
        self._rows[name] = person.row
        role, news = _checked_role(person.role), list[str]()
        real_name = person.name and normalize(
            "NFC", one_line(person.name, Message("a name"), MAX_REAL_NAME, required=False)
        )
        member = self._members.get(name)
        if person.row:
            self._refuse_old_names(name, person.team or "")
        account = member.account if member else self._account(name, news)
        team = member.team if member and person.team is None else self._team(person.team or "", account)

        if role in ("assistant", "owner") and (member is None or member.role == "contestant"):
            self._shut_out_other_contests(account)
        if member is None:
            member = membership.enrol(self._session, self._contest_id, account, team)
            member.role, member.real_name = role or "contestant", real_name or ""
            news.append(Message("{role}, {team}", role=member.role, team=_in_words(team)))
        else:
            news += self._change(member, team, role, real_name)
        if news:
            # The real name is kept so that an erasure still finds it after the member has been removed.
            act = Reason(Code.SET_MEMBER, account=name, role=member.role, team=team.name, real_name=member.real_name)
            staff_log.record(self._session, self._access, act, about=account)
        if self._needs_a_link(account, is_new=_NEW_ACCOUNT in news):
            tokens.revoke(self._session, kind="reset", account_id=account.id)
            token = tokens.issue(self._session, "reset", seconds=LINK_DAYS * 86400, account_id=account.id)
            self._report.links.append(Link(name, member.real_name, token))
            news += [] if _NEW_ACCOUNT in news else [Message("gets a new link")]
        if news:
            who = f"{name} ({member.real_name})" if member.real_name else name
            self._report.changes.append(
                Message("{who}: {news}.", who=who, news=joined(news, Message("{first}, {second}")))
            )
        else:
            self._report.unchanged += 1

    def _account(self, name: str, news: list[str]) -> AccountRow:
        if account := find_account(self._session, name):
            if account.erased:
                raise InputError("the name {name} is taken", name=name)
            # Someone else may have registered a student's name first, so this is said.
            news.append(Message("an account that exists already"))
            return account
        account = AccountRow(
            name=self._names.claim(name), password_hash="", organiser=False, home_contest_id=self._contest_id
        )
        self._session.add(account)
        self._session.flush()
        news.append(_NEW_ACCOUNT)
        return account

    def _refuse_old_names(self, account: str, team: str) -> None:
        """A list from before a renaming would make the account or team anew, and retire the renamed team's bots."""
        for name in (account, normal_team_name(team)):
            if name in self._new_names and not (
                find_account(self._session, name) or membership.find_team(self._session, self._contest_id, name)
            ):
                raise InputError(
                    "{name} has been renamed to {new_name}: change that in the list too",
                    name=name,
                    new_name=self._new_names[name],
                )

    def _shut_out_other_contests(self, account: AccountRow) -> None:
        """Whoever holds a link that another contest's owner has made must not become staff here with it."""
        if account.home_contest_id not in (None, self._contest_id):
            if not account.password_hash:
                raise InputError(
                    "{account} has not set a password yet: let them use their link first", account=account.name
                )
            tokens.revoke(self._session, kind="reset", account_id=account.id)

    def _team(self, typed: str, account: AccountRow) -> TeamRow:
        if normal_team_name(typed) in ("", account.name):
            return membership.team_of_one(self._session, self._contest_id, account)
        name = checked_team_name(typed)
        if (team := membership.find_team(self._session, self._contest_id, name)) is None:
            try:
                self._names.claim(name, self._contest_id)
            except InputError as error:
                raise InputError(
                    "{error}, and teams and accounts share their names: call the team otherwise", error=error
                ) from None
            self._session.add(team := TeamRow(contest_id=self._contest_id, name=name))
            self._session.flush()
        if team.account_id not in (None, account.id):
            raise InputError("the team {name} has the name of an account, so nobody else can be in it", name=name)
        return team

    def _change(self, member: MemberRow, team: TeamRow, role: MemberRole | None, real_name: str | None) -> list[str]:
        news: list[str] = []
        if real_name is not None and real_name != member.real_name:
            news.append(
                Message("was called {real_name}", real_name=member.real_name)
                if member.real_name
                else Message("gets this name")
            )
            member.real_name = real_name
        if role and role not in (member.role, membership.role_of(member)):
            news.append(
                Message("becomes a contestant") if role == "contestant" else Message("becomes an {role}", role=role)
            )
            member.role = role
        if team is not member.team:
            news.append(
                Message("was {before} and is now {after}", before=_in_words(member.team), after=_in_words(team))
            )
            self._teams_left[member.team_id] = member.team
            moves.move(self._session, member, team, by_staff=True)
        return news

    def _needs_a_link(self, account: AccountRow, *, is_new: bool) -> bool:
        again = self._options.new_links and not account.password_hash
        return is_new or (again and may_look_after(self._session, self._access.actor, account, Right.OWN_CONTEST))

    def _deal_with_the_missing(self, member: MemberRow) -> None:
        account = member.account
        if not self._options.remove_missing:
            self._report.not_listed.append(account.name)
            return
        self._teams_left[member.team_id] = member.team
        moves.remove(self._session, member)
        staff_log.record(self._session, self._access, Reason(Code.REMOVED_MEMBER, account=account.name), about=account)
        self._report.changes.append(Message("{account}: removed from the contest.", account=account.name))


def _checked_role(typed: str | None) -> MemberRole | None:
    if not typed:
        return None
    roles: tuple[MemberRole, ...] = get_args(MemberRole)
    for role in roles:
        if role == typed.strip().lower():
            return role
    raise InputError("unknown role {typed}: choose from {choices}", typed=quote(typed), choices=", ".join(roles))


def _in_words(team: TeamRow) -> str:
    return Message("alone") if team.account_id else Message("in the team {team}", team=team.name)
