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

IDS = ("external_id", "canvas_id", "email")
"""No two members share one of these. If a row's lead to different members, the first decides."""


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
        self._members = {key: member.account for member in members for key in _keys(ids_of(member))}
        self._ids_of_members = {member.account: ids_of(member) for member in members}
        # Canvas's own numbers are not kept beyond a contest, and anyone else's ID is no proof by itself.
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
        if account := next(self._candidates(person), None):
            if account.erased:
                raise InputError("the name {name} is taken", name=account.name)
            return account
        if name := account_name_of(person):
            # Staff cannot choose their students' numbers, so those may look alike.
            self._names.claim(name, may_look_alike=True)
        else:
            source = person.external_id or person.email or person.canvas_id or ""
            name = self._names.claim_one_like(
                name_made_from(source.partition("@")[0]).ljust(2, "0"), may_look_alike=True
            )
        account = AccountRow(name=name, password_hash="", organiser=False, home_contest_id=self._contest_id)
        self.by_name[name] = account
        return account

    def clashes(self, listed: Sequence[tuple[ListedPerson, AccountRow]]) -> Iterator[tuple[int | None, str, str]]:
        """Yield the row, the value and the other account, wherever two members would end up with one ID or address."""
        afterwards = dict(self._ids_of_members)
        for person, account in listed:
            afterwards[account] = afterwards.get(account, {}) | ids_of(person)
        accounts = {account for _, account in listed}
        holders = {key: other for other, ids in afterwards.items() if other not in accounts for key in _keys(ids)}
        for person, account in listed:
            for kind, value in afterwards[account].items():
                if (holder := holders.setdefault((kind, comparable(value)), account)) is not account:
                    yield person.row, value, holder.name
                    break

    def _candidates(self, person: ListedPerson) -> Iterator[AccountRow]:
        """Yield the accounts that the row may mean, the likeliest first."""
        keys, named = _keys(ids_of(person)), self.by_name.get(account_name_of(person) or "")
        if named in self._ids_of_members and named:
            yield named
        yield from (self._members[key] for key in keys if key in self._members)
        if person.email and (addressed := self._others.get(("email", comparable(person.email)))):
            yield addressed
        if named:
            yield named
        if number := person.external_id:
            for account in self._others.get(("external_id", comparable(number))), self.by_name.get(normal_name(number)):
                if account and not self._is_someone_else(account, person):
                    yield account

    def _is_someone_else(self, account: AccountRow, person: ListedPerson) -> bool:
        known = {"email": account.email, "external_id": account.external_id} | self._ids_of_members.get(account, {})
        return any(comparable(known.get(kind) or value) != comparable(value) for kind, value in ids_of(person).items())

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
        if number in self._with_zeros and ("external_id", comparable(number)) not in self._members:
            raise InputError(
                "a spreadsheet has dropped the zeros of {number}: format that column as text",
                number=self._with_zeros[number],
            )


def _keys(ids: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(kind, comparable(value)) for kind, value in ids.items()]
