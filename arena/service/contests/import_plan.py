"""What a class list would change. It only reads, so a preview takes no write lock."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from unicodedata import normalize

from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.messages import Message, joined
from arena.service import staff_log
from arena.service.accounts.listed_ids import comparable
from arena.service.contests import moves
from arena.service.contests.class_list import ListedPerson, bad_rows
from arena.service.contests.list_columns import role_called
from arena.service.contests.listed_accounts import ListedAccounts, account_name_of, ids_of
from arena.service.contests.listed_teams import ListedTeams
from arena.service.contests.requests import ImportOptions
from arena.service.contests.ways_in import WayIn, WaysIn
from arena.service.permissions import Access
from arena.service.teams import membership
from arena.service.teams.names import TakenNames, name_made_from, normal_name, normal_team_name
from arena.service.teams.roster import Roster, Stay
from arena.service.teams.withheld_names import WithheldNames, erased_from
from arena.settings import Settings
from arena.store.models import AccountRow, MemberRole, MemberRow, TeamRow
from arena.store.now import now
from arena.text import one_line, quote

MAX_REAL_NAME = 100


@dataclass
class Step:
    """One listed person as they are to be. An account or a team without an id is new, and not stored yet."""

    account: AccountRow
    member: MemberRow | None
    team: TeamRow
    role: MemberRole
    real_name: str
    ids: dict[str, str] = field(default_factory=dict)
    """The IDs and the address that are new to the member, by the names of their columns."""
    way_in: WayIn = field(default_factory=WayIn)
    news: list[str] = field(default_factory=list)
    changes_the_member: bool = False
    changes_the_history: bool = False
    needs_confirming: bool = False


class ImportPlan:
    """Raises InputError, which names the bad rows. `since` dates the listed memberships back."""

    def __init__(
        self,
        session: Session,
        settings: Settings,
        access: Access,
        people: Sequence[ListedPerson],
        since: float | None,
        options: ImportOptions,
    ) -> None:
        self._session, self._ways_in = session, WaysIn(session, settings, access, options.new_links)
        self.access, self._contest_id = access, access.contest.id
        self.since, self.is_dated_back = since or now(session), since is not None
        self._read()

        self.steps: list[Step] = []
        self._listed: dict[AccountRow, ListedPerson] = {}
        problems, skipped = [], []
        for person in people:
            try:
                if person.row:
                    name = account_name_of(person)
                    self._refuse_an_old_name(name, is_new=name not in self._accounts.by_name)
                account = self._accounts.account_of(person)
                if self._was_erased(person, account):
                    skipped.append(Message("Row {row} is left out, since its account has been erased.", row=person.row))
                else:
                    self.steps.append(self._step_for(person, account))
            except InputError as error:
                problems.append((person.row, str(error)))
        for row, value, other in self._accounts.clashes([(each, key) for key, each in self._listed.items()]):
            problems.append((row, Message("{account} has {text} too", account=other, text=quote(value))))
        if problems:
            raise bad_rows(sorted(problems, key=lambda problem: problem[0] or 0))

        others = [member for account, member in self._members.items() if account not in self._listed]
        missing = [member for member in others if membership.role_of(member) == "contestant"]
        self.removed = missing if options.remove_missing else []
        staff = [member for member in others if member not in missing and not member.account.organiser]
        self.not_listed = [member.account.name for member in (staff if options.remove_missing else missing)]
        self.unconfirmed = [step.account.name for step in self.steps if step.needs_confirming]
        self.unchanged = sum(not step.news for step in self.steps)
        self.sentences = [
            *(_sentence(step) for step in self.steps if step.news),
            *(Message("{account}: removed from the contest.", account=member.account.name) for member in self.removed),
            *self._about_empty_teams(others),
            *skipped,
        ]

    def roster_afterwards(self) -> Roster:
        """Return the roster as it would be. What is not stored yet gets a negative id."""
        unused = count(-1, -1)
        ids = defaultdict[AccountRow | TeamRow, int](lambda: next(unused))
        roster = self.roster.without([member.account_id for member in self.removed])
        contestants, team_names, stays = dict(roster.contestants), dict(roster.team_names), []
        for step in self.steps:
            account_id, team_id = step.account.id or ids[step.account], step.team.id or ids[step.team]
            contestants.pop(account_id, None)
            if step.role == "contestant" and not step.account.organiser:
                contestants[account_id] = step.account.name
            team_names[team_id] = step.team.name
            if step.changes_the_history:
                stays.append((account_id, Stay(team_id, self.since, by_staff=True)))
        return replace(roster, contestants=contestants, team_names=team_names).with_stays(stays)

    def _read(self) -> None:
        session, contest_id, names = self._session, self._contest_id, TakenNames(self._session)
        self.roster = Roster.read(session, contest_id)
        self._members = {member.account: member for member in membership.all_members(session, contest_id)}
        self._accounts = ListedAccounts(session, contest_id, self._members.values(), names)
        self._teams = ListedTeams(session, contest_id, names)
        self._withheld, self._vouched_for = WithheldNames(session), staff_log.accounts_entered(session, contest_id)
        self._new_names = staff_log.renamings(session, contest_id)

    def _was_erased(self, person: ListedPerson, account: AccountRow) -> bool:
        """An old list must not bring someone back. Adding them by hand does."""
        # Canvas's numbers are small, and may well be somebody else's ID.
        ids = [value for value in (person.external_id, person.email) if value] or [person.canvas_id or ""]
        keys = [normal_name(person.account or ""), *map(comparable, ids)]
        was_erased = any(self._withheld.has(erased_from(self._contest_id), key) for key in keys)
        return bool(person.row) and account not in self._members and was_erased

    def _step_for(self, person: ListedPerson, account: AccountRow) -> Step:
        if account in self._listed:
            raise InputError(
                "the account {name} is also in row {row}", name=account.name, row=self._listed[account].row
            )
        role, member = role_called(person.role) if person.role else None, self._members.get(account)
        as_listed, person = person, self._as_meant(person, account, member)
        self._listed[account] = person
        real_name = person.name and normalize(
            "NFC", one_line(person.name, Message("a name"), MAX_REAL_NAME, required=False)
        )
        step = Step(account, member, self._team(person, account, role), role or "contestant", real_name or "")
        step.ids = {kind: value for kind, value in ids_of(person).items() if value != getattr(member, kind, None)}
        if member:
            step.role = role if role and role != membership.role_of(member) else member.role
            step.real_name = member.real_name if real_name is None else real_name
            step.news = _differences(member, step)
        else:
            origin = Message("an account that exists already") if account.id else Message("new account")
            step.news = [origin, Message("{role}, {team}", role=step.role, team=_in_words(step.team))]
        step.news += [_in_words_an_id(kind, value, getattr(member, kind, None)) for kind, value in step.ids.items()]
        if as_listed.canvas_id and as_listed.external_id:
            step.ids["canvas_sis_id"] = as_listed.external_id

        stays = self.roster.stays.get(account.id, ())
        step.changes_the_history = not (stays and stays[-1].team_id == step.team.id and stays[-1].since <= self.since)
        if step.changes_the_history and self.is_dated_back:
            step.news.append(Message("dated back"))
        step.changes_the_member = bool(step.news)
        is_a_stranger = account.chose_its_name and not account.organiser and account.id not in self._vouched_for
        step.needs_confirming = is_a_stranger and step.changes_the_member
        if person.account and comparable(person.account) != comparable(getattr(member, "login_id", None) or ""):
            step.ids["login_id"] = person.account
        step.way_in = self._ways_in.plan(person, account, member, step.role)
        step.news += step.way_in.news
        return step

    def _as_meant(self, person: ListedPerson, account: AccountRow, member: MemberRow | None) -> ListedPerson:
        """Return the row without what only stands in for a missing value, and with what a removal took away."""
        if person.row is None and account.id:
            person = person._replace(account=None)  # It only says who is meant.
        if member is None:
            if account.id not in self.roster.stays or not self._ways_in.is_ours(account):
                return person
            return person._replace(
                account=person.account or account.login_id,
                email=person.email or account.email,
                external_id=person.external_id or account.external_id,
            )
        # Canvas's list must not replace the ID that Moodle needs, nor a login that looks like an address a real one.
        if person.canvas_id and member.external_id not in (None, member.canvas_sis_id):
            person = person._replace(external_id=None)
        if person.email == person.account and member.email not in (None, member.login_id):
            person = person._replace(email=None)
        return person

    def _team(self, person: ListedPerson, account: AccountRow, role: MemberRole | None) -> TeamRow:
        """Without a team, people stay in theirs, or go back to the one from which they were removed."""
        if person.team is None and (stays := self.roster.stays.get(account.id)):
            return self._teams.by_id[stays[-1].team_id]
        if not person.team or normal_team_name(person.team) in ("", account.name):
            return self._teams.of_one(account, is_private=not account.chose_its_name and role in (None, "contestant"))
        if person.row:
            self._refuse_an_old_name(name_made_from(person.team), is_new=self._teams.find(person.team) is None)
        return self._teams.called(person.team, account)

    def _refuse_an_old_name(self, name: str | None, *, is_new: bool) -> None:
        """A list from before a renaming would make the account or team anew, and leave the renamed team empty."""
        if is_new and name in self._new_names:
            raise InputError(
                "{name} has been renamed to {new_name}: change that in the list too",
                name=name,
                new_name=self._new_names[name],
            )

    def _about_empty_teams(self, others: Sequence[MemberRow]) -> list[str]:
        staying = {member.team_id for member in set(others) - set(self.removed)} | {step.team.id for step in self.steps}
        resting = defaultdict[str, list[str]](list)
        for bot in moves.bots_that_would_rest(self._session, {row.team_id for row in self._members.values()} - staying):
            resting[self.roster.team_names[bot.owner_id or 0]].append(bot.name)
        return [
            Message("The team {team} is left empty, so its bots rest: {bots}.", team=team, bots=", ".join(bots))
            for team, bots in resting.items()
        ]


def _differences(member: MemberRow, step: Step) -> list[str]:
    news: list[str] = []
    if step.real_name != member.real_name:
        was_called = Message("was called {real_name}", real_name=member.real_name)
        news.append(was_called if member.real_name else Message("gets this name"))
    if step.role != member.role:
        is_staff = step.role != "contestant"
        news.append(Message("becomes an {role}", role=step.role) if is_staff else Message("becomes a contestant"))
    if step.team is not member.team:
        news.append(
            Message("was {before} and is now {after}", before=_in_words(member.team), after=_in_words(step.team))
        )
    return news


def _sentence(step: Step) -> str:
    who = f"{step.account.name} ({step.real_name})" if step.real_name else step.account.name
    return Message("{who}: {news}.", who=who, news=joined(step.news, Message("{first}, {second}")))


def _in_words_an_id(kind: str, value: str, before: str | None) -> str:
    templates = {"email": Message("address {text}"), "external_id": Message("ID {text}")}
    new = Message(templates.get(kind, Message("Canvas ID {text}")), text=value)
    return Message("{new} in place of {old}", new=new, old=before) if before else new


def _in_words(team: TeamRow) -> str:
    return Message("alone") if team.account else Message("in the team {team}", team=team.shown_name)
