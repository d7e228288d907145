"""The names of accounts and teams, which share one space. They may be in any script, but must not look alike."""

import secrets
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from precis_i18n import get_profile
from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.messages import Message
from arena.service.teams.withheld_names import REMOVED, WithheldNames
from arena.store.models import AccountRow, FormerNameRow, TeamRow
from arena.text import quote

MAX_NAME = 30
MAX_TITLE = 100

# RFC 8265. It maps case and width, and refuses what is invisible or would garble the text around it.
_PROFILE = get_profile("UsernameCaseMapped")
_RULE = Message(
    "letters or digits of any script, no other signs than - _ and . inside, and starts with a letter or digit"
)


def normal_name(typed: str) -> str:
    """Return a typed name as it is stored. Phones capitalise a first letter and add a space, so neither matters."""
    with suppress(UnicodeError):
        return str(_PROFILE.enforce(typed.strip()[: 10 * MAX_NAME]))
    return typed.strip().lower()


def normal_team_name(typed: str) -> str:
    """Return a team's name as it is stored, so that "Red Foxes" is red-foxes."""
    return normal_name("-".join(typed.split()))


def checked_account_name(typed: str) -> str:
    name = normal_name(typed)
    if len(name) < 2 or not _is_valid(name):
        raise InputError("a name has 2 to {limit} characters: {rule}", limit=MAX_NAME, rule=_RULE)
    return name


def checked_team_name(typed: str) -> str:
    if not _is_valid(name := normal_team_name(typed)):
        raise InputError(
            "bad team name {typed}: it has up to {limit} characters: {rule}",
            typed=quote(typed),
            limit=MAX_NAME,
            rule=_RULE,
        )
    return name


def checked_title(typed: str) -> str:
    """Return the name under which a team is shown. From staff, it may have any signs."""
    title = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not (0 < len(title) <= MAX_TITLE and title.replace("\u200d", "").isprintable()):  # That one joins emoji.
        raise InputError(
            "bad team name {typed}: it has up to {limit} printable characters", typed=quote(typed), limit=MAX_TITLE
        )
    return title


def name_made_from(text: str) -> str:
    """Return a valid name for any text, such as section-2-lynx-fox for "Section 2: Lynx & Fox"."""
    if _is_valid(name := normal_team_name(text)):
        return name
    plain = unicodedata.normalize("NFKC", text[:MAX_TITLE])
    words = "".join(character if character.isalnum() else " " for character in plain)
    name = normal_team_name(words)[:MAX_NAME].rstrip("-")
    return name if _is_valid(name) else "unnamed"


class _Holder(NamedTuple):
    name: str
    contest_id: int | None
    """An account's name holds in every contest, and a team's only in its own."""


class TakenNames:
    """All the names in use, but for those of an account or a team that is being renamed."""

    def __init__(self, session: Session, but: AccountRow | TeamRow | None = None) -> None:
        accounts, teams = select(AccountRow.name), select(TeamRow.name, TeamRow.contest_id)
        former = select(FormerNameRow.name, FormerNameRow.contest_id).join(TeamRow)
        if isinstance(but, AccountRow):
            accounts = accounts.where(AccountRow.id != but.id)
            teams, former = (query.where(TeamRow.account_id.is_distinct_from(but.id)) for query in (teams, former))
        elif but:
            accounts = accounts.where(AccountRow.id != (but.account_id or 0))
            teams, former = teams.where(TeamRow.id != but.id), former.where(TeamRow.id != but.id)
        self._withheld = WithheldNames(session)
        self._endings = Counter[str]()
        self._holders: dict[str, list[_Holder]] = {}
        for name in session.scalars(accounts):
            self._add(_Holder(name, None))
        for query in teams, former.where(FormerNameRow.bot_id.is_(None)):
            for name, contest_id in session.execute(query):
                self._add(_Holder(name, contest_id))

    def claim(self, name: str, contest_id: int | None = None, *, may_look_alike: bool = False) -> str:
        """Take a name for an account, or for a team of this contest. Raises InputError if it or its like is taken."""
        if self._withheld.has(REMOVED, skeleton(name)):
            raise InputError("staff have withdrawn the name {name}: choose another", name=name)
        for holder in self._holders.get(skeleton(name), ()):
            if None in (contest_id, holder.contest_id) or contest_id == holder.contest_id:
                # The other name is not given, since it may be from a contest that the asker cannot see.
                if holder.name == name:
                    raise InputError("the name {name} is taken", name=name)
                if not may_look_alike:
                    raise InputError("the name {name} looks like one that is taken", name=name)
        self._add(_Holder(name, contest_id))
        return name

    def claim_one_like(self, name: str, contest_id: int | None = None, *, may_look_alike: bool = False) -> str:
        """Take this name, or if that cannot be had, the name with an ending."""
        candidate = name
        while True:
            with suppress(InputError):
                return self.claim(candidate, contest_id, may_look_alike=may_look_alike)
            self._endings[name] += 1
            ending = f"-{self._endings[name] + 1}"
            candidate = name[: MAX_NAME - len(ending)] + ending

    def claim_a_neutral_one(self, contest_id: int) -> str:
        """Take a name for a team that says nothing about who is in it."""
        while True:
            with suppress(InputError):
                return self.claim(f"team-{secrets.token_hex(3)}", contest_id)

    def _add(self, holder: _Holder) -> None:
        self._holders.setdefault(skeleton(holder.name), []).append(holder)


@lru_cache(maxsize=20_000)
def skeleton(name: str) -> str:
    """Return a text that names share if they look alike, by Unicode's table of confusables (UTS 39)."""
    prototypes = "".join(map(_prototype, unicodedata.normalize("NFD", name)))
    return unicodedata.normalize("NFD", prototypes).lower()


def _prototype(character: str) -> str:
    """The library lists each of the table's pairs both ways. A prototype has many partners, and the others have one."""
    from confusable_homoglyphs.confusables import confusables_data  # Importing this reads a large file.

    # Right-to-left characters are stored between two left-to-right marks.
    key = character if character in confusables_data else f"\u200e{character}\u200e"
    if len(partners := confusables_data.get(key, ())) != 1:
        return character
    partner: str = partners[0]["c"]
    is_prototype = len(confusables_data[partner]) > 1
    partner = partner.strip("\u200e")
    return partner if is_prototype or len(partner) > 1 else min(character, partner)


def _is_valid(name: str) -> bool:
    try:
        _PROFILE.enforce(name)
    except UnicodeError:
        return False
    allowed = all(unicodedata.category(character)[0] in "LNM" or character in "-_." for character in name)
    return allowed and len(name) <= MAX_NAME and name[0].isalnum() and not name.endswith(".")
