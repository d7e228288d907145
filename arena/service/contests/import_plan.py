"""What a class list would change. It only reads, so a preview takes no write lock."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import get_args
from unicodedata import normalize

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.messages import Message, joined
from arena.service import staff_log
from arena.service.contests import moves
from arena.service.contests.class_list import ListedPerson, bad_rows
from arena.service.permissions import Access, may_hand_out_a_link
from arena.service.teams import membership
from arena.service.teams.names import TakenNames, checked_account_name, checked_team_name, normal_name, normal_team_name
from arena.service.teams.roster import Roster, Stay
from arena.service.teams.withheld_names import WithheldNames, erased_from
from arena.store.models import AccountRow, FormerNameRow, MemberRole, MemberRow, TeamRow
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
    news: list[str] = field(default_factory=list)
    changes_the_member: bool = False
    changes_the_history: bool = False
    gets_a_link: bool = False
    loses_its_links: bool = False
    needs_confirming: bool = False


class ImportPlan:
    """Raises InputError, which names the bad rows. `since` dates the listed memberships back."""

    def __init__(
        self,
        session: Session,
        access: Access,
        people: Sequence[ListedPerson],
        since: float | None,
        remove_missing: bool,
        new_links: bool,
    ) -> None:
        self._session, self.access, self._contest_id, self._new_links = session, access, access.contest.id, new_links
        self.since, self.is_dated_back = since or now(session), since is not None
        self._read(people)

        self.steps: list[Step] = []
        self._rows: dict[str, int | None] = {}
        problems, skipped = [], []
        for person in people:
            if self._was_erased(person):
                skipped.append(Message("Row {row} is left out, since its account has been erased.", row=person.row))
                continue
            try:
                self.steps.append(self._step_for(person))
            except InputError as error:
                problems.append((person.row, str(error)))
        if problems:
            raise bad_rows(problems)

        others = [member for name, member in self._members.items() if name not in self._rows]
        missing = [member for member in others if membership.role_of(member) == "contestant"]
        self.removed = missing if remove_missing else []
        self.not_listed = [] if remove_missing else [member.account.name for member in missing]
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

    def _read(self, people: Sequence[ListedPerson]) -> None:
        session, contest_id = self._session, self._contest_id
        self.roster, self._names = Roster.read(session, contest_id), TakenNames(session)
        self._members = {member.account.name: member for member in membership.all_members(session, contest_id)}
        self._withheld, self._vouched_for = WithheldNames(session), staff_log.accounts_entered(session, contest_id)
        self._new_names = staff_log.renamings(session, contest_id)

        typed = {normal_name(person.account) for person in people} | self._new_names.keys()
        listed = select(AccountRow).where(AccountRow.name.in_([name for name in typed if name.isprintable()]))
        self._accounts = {account.name: account for account in session.scalars(listed)}
        self._memberships = defaultdict[int, list[MemberRow]](list)
        for member in session.scalars(
            select(MemberRow).where(MemberRow.account_id.in_(listed.with_only_columns(AccountRow.id)))
        ):
            self._memberships[member.account_id].append(member)

        self._teams_by_id = {
            team.id: team for team in session.scalars(select(TeamRow).filter_by(contest_id=contest_id))
        }
        former = select(FormerNameRow.name, FormerNameRow.team_id).filter_by(contest_id=contest_id, bot_id=None)
        self._teams = {name: self._teams_by_id[team_id] for name, team_id in session.execute(former)}
        self._teams |= {team.name: team for team in self._teams_by_id.values()}
        self._teams_of_one = {team.account: team for team in self._teams_by_id.values() if team.account}

    def _was_erased(self, person: ListedPerson) -> bool:
        """An old list must not bring someone back. Adding them by hand does."""
        name = normal_name(person.account)
        return (
            bool(person.row) and name not in self._members and self._withheld.has(erased_from(self._contest_id), name)
        )

    def _step_for(self, person: ListedPerson) -> Step:
        name = self._checked_name(person)
        role, member = _checked_role(person.role), self._members.get(name)
        real_name = person.name and normalize(
            "NFC", one_line(person.name, Message("a name"), MAX_REAL_NAME, required=False)
        )
        if person.row:
            self._refuse_old_names(name, person.team or "")
        account = member.account if member else self._account(name)
        step = Step(account, member, self._team(person.team, account, role), role or "contestant", real_name or "")
        if member:
            step.role = role if role and role != membership.role_of(member) else member.role
            step.real_name = member.real_name if real_name is None else real_name
            step.news = _differences(member, step)
        else:
            origin = Message("an account that exists already") if account.id else Message("new account")
            step.news = [origin, Message("{role}, {team}", role=step.role, team=_in_words(step.team))]
        gains_access = member is None or (member.role == "contestant" and step.role != "contestant")
        # Whoever holds a link that was made for another contest must not get into this one with it.
        step.loses_its_links = gains_access and self._is_in_other_hands(account)

        stays = self.roster.stays.get(account.id, ())
        step.changes_the_history = not (stays and stays[-1].team_id == step.team.id and stays[-1].since <= self.since)
        if step.changes_the_history and self.is_dated_back:
            step.news.append(Message("dated back"))
        step.changes_the_member = bool(step.news)
        is_a_stranger = account.chose_its_name and not account.organiser and account.id not in self._vouched_for
        step.needs_confirming = is_a_stranger and step.changes_the_member
        step.gets_a_link = account.id is None or self._gets_a_new_link(step)
        if step.gets_a_link and account.id:
            step.news.append(Message("gets a new link, in place of any earlier one"))
        return step

    def _checked_name(self, person: ListedPerson) -> str:
        if not person.account.strip():
            raise InputError("it has no account")
        try:
            name = checked_account_name(person.account)
        except InputError as error:
            raise InputError("bad account {account}: {error}", account=quote(person.account), error=error) from None
        if name in self._rows:
            raise InputError("the account {name} is also in row {row}", name=name, row=self._rows[name])
        self._rows[name] = person.row
        return name

    def _account(self, name: str) -> AccountRow:
        if (account := self._accounts.get(name)) is None:
            self._names.claim(name)
            return AccountRow(name=name, password_hash="", organiser=False, home_contest_id=self._contest_id)
        if account.erased:
            raise InputError("the name {name} is taken", name=name)
        return account

    def _refuse_old_names(self, account: str, team: str) -> None:
        """A list from before a renaming would make the account or team anew, and leave the renamed team empty."""
        for name in (account, normal_team_name(team)):
            if name in self._new_names and name not in self._accounts and name not in self._teams:
                raise InputError(
                    "{name} has been renamed to {new_name}: change that in the list too",
                    name=name,
                    new_name=self._new_names[name],
                )

    def _team(self, typed: str | None, account: AccountRow, role: MemberRole | None) -> TeamRow:
        """Without a team, people stay in theirs, or go back to the one from which they were removed."""
        if typed is None and (stays := self.roster.stays.get(account.id)):
            return self._teams_by_id[stays[-1].team_id]
        if normal_team_name(typed or "") in ("", account.name):
            if account not in self._teams_of_one:
                is_private = not account.chose_its_name and role in (None, "contestant")
                name = self._names.claim_a_neutral_one(self._contest_id) if is_private else account.name
                team = TeamRow(contest_id=self._contest_id, name=name, account=account)
                self._teams[name] = self._teams_of_one[account] = team
            return self._teams_of_one[account]
        name = checked_team_name(typed or "")
        if name not in self._teams:
            try:
                self._names.claim(name, self._contest_id)
            except InputError as error:
                raise InputError(
                    "{error}, and teams and accounts share their names: call the team otherwise", error=error
                ) from None
            self._teams[name] = TeamRow(contest_id=self._contest_id, name=name)
        if self._teams[name].account not in (None, account):
            raise InputError("the team {name} is a team of one, so nobody else can be in it", name=name)
        return self._teams[name]

    def _is_in_other_hands(self, account: AccountRow) -> bool:
        contests = {account.home_contest_id, *(member.contest_id for member in self._memberships[account.id])}
        return not account.chose_its_name and contests != {self._contest_id}

    def _gets_a_new_link(self, step: Step) -> bool:
        """A link opens all of an account's contests, so it goes only to someone who owns them all."""
        account, is_needed = step.account, step.member is None or step.loses_its_links
        if account.password_hash or not (self._new_links or is_needed):
            return False
        if may_hand_out_a_link(self._session, self.access.actor, account, self._memberships[account.id]):
            return True
        if is_needed:
            raise InputError(
                "{account} is from another contest, and has not set a password yet: let them use their link first, or "
                "ask an organiser to enter them",
                account=account.name,
            )
        step.news.append(Message("has no password, and only an organiser can make a new link"))
        return False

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


def _checked_role(typed: str | None) -> MemberRole | None:
    if not typed:
        return None
    roles: tuple[MemberRole, ...] = get_args(MemberRole)
    for role in roles:
        if role == typed.strip().lower():
            return role
    raise InputError("unknown role {typed}: choose from {choices}", typed=quote(typed), choices=", ".join(roles))


def _in_words(team: TeamRow) -> str:
    return Message("alone") if team.account else Message("in the team {team}", team=team.name)
