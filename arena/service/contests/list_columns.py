"""What the columns of a class list mean: the headings that systems export, and what staff have chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args
from unicodedata import normalize

from arena.errors import InputError
from arena.service.accounts.listed_ids import is_an_address
from arena.store.models import MemberRole
from arena.text import quote

Meaning = Literal[
    "account", "external_id", "email", "canvas_id", "name", "given_name", "family_name", "team", "role", "ignore"
]
MEANINGS: tuple[Meaning, ...] = get_args(Meaning)
IDENTIFYING: tuple[Meaning, ...] = ("account", "external_id", "email", "canvas_id")
MAX_CHOICES = 100

# Of two columns with one meaning, that which comes first here is read. A question mark makes it only a guess.
_HEADINGS: dict[Meaning, str] = {
    "account": "account, username, sis login id, login id, login, アカウント, ユーザ名, ユーザー名, ログインid, "
    "ユーザid, ユーザーid",
    "external_id": "external id, id number, sis user id, student id, student number, student no, matriculation number, "
    "matrikelnummer, identifier, roster identifier, 学籍番号, 学生番号, 学生証番号, 学生id, idナンバー, user id?, id?",
    "email": "email, email address, mail address, メールアドレス, eメール, メール",
    "canvas_id": "canvas user id, canvas id",
    "name": "name, full name, student name, student, 氏名, 学生氏名, 名前, 漢字氏名",
    "given_name": "first name, given name, 名",
    "family_name": "last name, family name, surname, 姓",
    "team": "team, team name, group name, group, groups, チーム, チーム名, 班, グループ, グループ名",
    "role": "role, roles, 役割, ロール",
}
_ROLES: dict[MemberRole, str] = {
    "contestant": "contestant, student, student enrollment, learner, participant, 学生, 受講生, 受講者, 履修者",
    "assistant": "assistant, ta, teaching assistant, ta enrollment, tutor, grader, non-editing teacher, "
    "ティーチングアシスタント, 編集権限のない教師",
    "owner": "owner, teacher, editing teacher, teacher enrollment, instructor, lecturer, manager, 教員, 担当教員, 教師",
}


@dataclass(frozen=True)
class Column:
    heading: str
    meaning: Meaning
    in_doubt: bool
    """Whether the meaning is a guess."""
    example: str

    @property
    def key(self) -> str:
        return folded(self.heading)


@lru_cache(maxsize=1000)
def folded(heading: str) -> str:
    """Return a heading without its case, width, spaces and signs, so that E-Mail is email."""
    return "".join(filter(str.isalnum, normalize("NFKC", heading[:100]).casefold()))


_WORDS = [(word, meaning) for meaning, words in _HEADINGS.items() for word in words.split(", ")]
_USUAL: dict[str, Meaning] = {folded(word): meaning for word, meaning in _WORDS}
_GUESSES = {folded(word) for word, _ in _WORDS if word.endswith("?")}
_ROLE_OF = {folded(word): role for role, words in _ROLES.items() for word in words.split(", ")}


def read_choices(typed: Sequence[str]) -> dict[str, str]:
    """Return the meaning that each HEADING=MEANING chooses, by the folded heading. Raises InputError."""
    if len(typed) > MAX_CHOICES:
        raise InputError("choose the meanings of up to {limit} columns", limit=MAX_CHOICES)
    choices = {}
    for choice in typed:
        heading, _, meaning = choice.rpartition("=")
        if not folded(heading) or meaning.strip() not in MEANINGS:
            raise InputError(
                "bad column {typed}: write HEADING=MEANING, with one of {choices}",
                typed=quote(choice),
                choices=", ".join(MEANINGS),
            )
        choices[folded(heading)] = meaning.strip()
    return choices


def known_headings(cells: Sequence[str], choices: Mapping[str, str]) -> int:
    """Count the different headings among these cells."""
    return len({key for key in map(folded, cells) if key in choices or key in _USUAL})


def columns_of(headings: Sequence[str], rows: Sequence[Sequence[str]], choices: Mapping[str, str]) -> list[Column]:
    """Give each column its meaning. No two have the same, unless they have one heading or staff have chosen that."""
    keys = [folded(heading) for heading in headings]
    cells = [[row[index] for row in rows if index < len(row) and row[index]] for index in range(len(keys))]
    meanings = {key: meaning for key in keys for meaning in MEANINGS if choices.get(key) == meaning}
    guessed = set()

    def offer(key: str, meaning: Meaning, *, is_a_guess: bool) -> None:
        if key and key not in meanings:
            is_taken = meaning in meanings.values()
            meanings[key] = "ignore" if is_taken else meaning
            guessed.update([key] if is_a_guess or is_taken else [])

    is_from_canvas = {"student", "section"} <= set(keys) or not {"sisuserid", "sisloginid"}.isdisjoint(keys)
    if is_from_canvas and "id" in keys:
        offer("id", "canvas_id", is_a_guess=False)
    for key, meaning in _USUAL.items():
        if key in keys:
            offer(key, meaning, is_a_guess=key in _GUESSES and "canvasuserid" not in keys)
    for key, values in zip(keys, cells, strict=True):
        if values and all(map(is_an_address, values)):
            offer(key, "email", is_a_guess=True)
    return [
        Column(heading, meanings.get(key, "ignore"), key in guessed, values[-1] if values else "")
        for heading, key, values in zip(headings, keys, cells, strict=True)
    ]


def role_called(typed: str) -> MemberRole:
    if role := _ROLE_OF.get(folded(typed)):
        return role
    raise InputError("unknown role {typed}: choose from {choices}", typed=quote(typed), choices=", ".join(_ROLES))
