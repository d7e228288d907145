"""Which account a row of a class list means, or what a new one is called."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.service.accounts.listed_ids import MAX_ID, comparable, is_an_address
from arena.service.contests.class_list import ListedPerson
from arena.service.teams.names import TakenNames, checked_account_name, name_made_from, normal_name
from arena.store.models import AccountRow, MemberRow
from arena.text import quote

IDS = ("canvas_id", "external_id", "email")
"""No two members share one of these."""


def ids_of(person: ListedPerson | MemberRow) -> dict[str, str]:
    return {kind: value for kind in IDS if (value := getattr(person, kind))}


def account_name_of(person: ListedPerson) -> str | None:
    """Return the name that the row gives its account, if it can be one."""
    with suppress(InputError):
        return checked_account_name(person.account or "")
    return None


class ListedAccounts:
    def __init__(self, session: Session, contest_id: int, members: Collection[MemberRow], names: TakenNames) -> None:
        self._contest_id, self._names = contest_id, names
        self.by_name = {account.name: account for account in session.scalars(select(AccountRow))}
        self._members = {member.account: member for member in members}
        self._by_id = {key: member.account for member in members for key in _keys(ids_of(member))}
        self._by_login = {comparable(member.login_id): member.account for member in members if member.login_id}
        self._others = {
            (kind, comparable(value)): account
            for account in self.by_name.values()
            for kind, value in (("email", account.email), ("external_id", account.external_id))
            if value
        }
        numbers = (member.external_id for member in members if (member.external_id or "").startswith("0"))
        self._with_zeros = {number.lstrip("0"): number for number in numbers if number}

    def account_of(self, person: ListedPerson) -> AccountRow:
        """Return the person's account, or a new one that is not stored. Raises InputError."""
        self._check(person)
        account = self._named_member(person) or self._member_by_ids(person) or self._from_elsewhere(person)
        if account and account.erased:
            raise InputError("the name {name} is taken", name=account.name)
        return account or self._new_account(person)

    def clashes(self, listed: Sequence[tuple[ListedPerson, AccountRow]]) -> Iterator[tuple[int | None, str, str]]:
        """Yield the row, the value and the other account, wherever two members would end up with one ID or address."""
        afterwards = {account: ids_of(member) for account, member in self._members.items()}
        for person, account in listed:
            afterwards[account] = afterwards.get(account, {}) | ids_of(person)
        accounts = {account for _, account in listed}
        holders = {key: other for other, ids in afterwards.items() if other not in accounts for key in _keys(ids)}
        for person, account in listed:
            for kind, value in afterwards[account].items():
                if (holder := holders.setdefault((kind, comparable(value)), account)) is not account:
                    yield person.row, value, holder.name
                    break

    def _named_member(self, person: ListedPerson) -> AccountRow | None:
        """A name that is typed by hand always means that account. In a list, it may be a namesake's."""
        named = self.by_name.get(account_name_of(person) or "")
        if named and person.row is None:
            return named
        if named and named in self._members and True in self._agreement(named, person):
            return named
        if listed_so := self._by_login.get(comparable(person.account or "")):
            return listed_so
        return named if named and named in self._members and not self._agreement(named, person) else None

    def _member_by_ids(self, person: ListedPerson) -> AccountRow | None:
        """If it is unclear who a row is, a guess could give one person's work to another."""
        found = list(dict.fromkeys(self._by_id[key] for key in _keys(ids_of(person)) if key in self._by_id))
        if len(found) > 1 and any(account.has_a_holder for account in found):
            raise InputError(
                "its ID and address belong to different members, {accounts}: add a column account, with the account "
                "that each person really uses",
                accounts=", ".join(account.name for account in found),
            )
        if (first := next(iter(found), None)) and first.has_a_holder:
            member = self._members[first]
            pairs = (person.name, member.real_name), (person.email, member.email)
            if all(new and old and comparable(new) != comparable(old) for new, old in pairs) and not person.canvas_id:
                raise InputError(
                    "its ID is that of {account}, who has another name and address: correct it, or if they are the "
                    "same person, add a column account",
                    account=first.name,
                )
        return first

    def _from_elsewhere(self, person: ListedPerson) -> AccountRow | None:
        """An address is one person's. A name or a number may be someone else's too, in another course."""
        if person.email and (addressed := self._others.get(("email", comparable(person.email)))):
            return addressed
        if named := self.by_name.get(account_name_of(person) or ""):
            agreement = self._agreement(named, person)
            is_made_from_an_address = named.email and not (named.login_id or named.external_id or named.chose_its_name)
            if True in agreement or not (agreement or is_made_from_an_address):
                return named
        number = person.external_id or ""
        numbered = self._others.get(("external_id", comparable(number))), self.by_name.get(normal_name(number))
        return next((each for each in numbered if each and False not in self._agreement(each, person)), None)

    def _agreement(self, account: AccountRow, person: ListedPerson) -> set[bool]:
        """Say, of each kind of ID that both have, whether it is the same."""
        known = {"email": account.email, "external_id": account.external_id}
        known |= ids_of(self._members[account]) if account in self._members else {}
        return {comparable(old) == comparable(new) for kind, new in ids_of(person).items() if (old := known.get(kind))}

    def _new_account(self, person: ListedPerson) -> AccountRow:
        # Staff cannot choose their students' numbers, so those may look alike.
        if (name := account_name_of(person)) and name not in self.by_name:
            self._names.claim(name, may_look_alike=True)
        else:
            source = (person.external_id or person.email or person.canvas_id or "").partition("@")[0]
            name = self._names.claim_one_like(name or name_made_from(source).ljust(2, "0"), may_look_alike=True)
        account = AccountRow(name=name, password_hash="", organiser=False, home_contest_id=self._contest_id)
        self.by_name[name] = account
        return account

    def _check(self, person: ListedPerson) -> None:
        ids = ids_of(person)
        if not ids and not (person.account or "").strip():
            raise InputError("it has no account, ID or address")
        if not ids:
            try:
                checked_account_name(person.account or "")
            except InputError as error:
                account = quote(person.account or "")
                raise InputError("bad account {account}: {error}", account=account, error=error) from None
        if person.email and not is_an_address(person.email):
            raise InputError("{text} is no mail address", text=quote(person.email))
        for value in (*ids.values(), person.account or ""):
            if len(value) > MAX_ID or not value.isprintable():
                raise InputError(
                    "bad ID {text}: it has up to {limit} printable characters", text=quote(value), limit=MAX_ID
                )
        number = person.external_id or ""
        if (
            number in self._with_zeros
            and ("external_id", comparable(number)) not in self._by_id
            and not person.canvas_id
        ):
            raise InputError(
                "a spreadsheet has dropped the zeros of {number}: format that column as text",
                number=self._with_zeros[number],
            )


def _keys(ids: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(kind, comparable(value)) for kind, value in ids.items()]
