"""Reading the people of a class list. It touches no database."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from arena.errors import InputError
from arena.messages import Message, joined
from arena.service.accounts.listed_ids import is_an_address
from arena.service.contests.list_columns import IDENTIFYING, Column, Meaning, columns_of, folded, known_headings
from arena.service.contests.list_files import Reading, readings_of
from arena.service.requests import half_width
from arena.text import quote

MAX_ROWS = 2000
_MAX_COLUMNS = 1000
_ROWS_ABOVE_THE_HEADINGS = 1000
_ROWS_NAMED = 10
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_IN_THOUSANDS = re.compile(r"[1-9]\d{0,2}([ ,.']\d{3})+")
_ROWS_OF_NOBODY = ("", "pointspossible", "total", "合計")


class ListedPerson(NamedTuple):
    """A row as it was typed. A value of None keeps what a member has, and an empty team is a team of one."""

    account: str | None = None
    name: str | None = None
    team: str | None = None
    role: str | None = None
    email: str | None = None
    external_id: str | None = None
    canvas_id: str | None = None
    row: int | None = None
    """Its number in the file, as a spreadsheet shows it."""


class ClassList:
    """A file's table. Its headings may lie below a title. `choices` has what staff have said that they mean."""

    def __init__(self, data: bytes, encoding: str | None = None, choices: Mapping[str, str] | None = None) -> None:
        self._reading, index = _find_the_headings(readings_of(data, encoding), choices or {})
        self._heading_row, self._headings = index + 1, [_tidy(cell) for cell in self._reading.grid[index]]
        below = enumerate(self._reading.grid[index + 1 :], index + 2)
        rows = {number: [_tidy(cell) for cell in cells] for number, cells in below}
        keys = list(map(folded, self._headings))
        self._rows = {number: row for number, row in rows.items() if any(row) and list(map(folded, row)) != keys}
        if len(self._rows) > 2 * MAX_ROWS or len(keys) > _MAX_COLUMNS:
            raise InputError(
                "a class list has up to {limit:,} people and {columns:,} columns", limit=MAX_ROWS, columns=_MAX_COLUMNS
            )
        self.columns: list[Column] = columns_of(self._headings, list(self._rows.values()), choices or {})

    def people(self) -> list[ListedPerson]:
        """Raises InputError, which names the bad rows."""
        self._check_the_columns()
        people, problems = [], list[tuple[int | None, str]]()
        for number, cells in self._rows.items():
            values = self._values_in(cells)
            if problem := self._problem_of(number, values):
                problems.append((number, problem))
            elif not self._is_nobody(values):
                people.append(self._person(number, values))
        if self._reading.problem:
            problems.append((len(self._reading.grid) + 1, self._reading.problem))
        if problems := problems or list(self._in_several_groups(people)):
            raise bad_rows(problems)
        if not 0 < len(people) <= MAX_ROWS:
            raise InputError(
                "a class list has 1 to {limit:,} people below its headings, and this has {count:,}",
                limit=MAX_ROWS,
                count=len(people),
            )
        return people

    def _heading_of(self, meaning: Meaning) -> str:
        return next((column.heading for column in self.columns if column.meaning == meaning), "")

    def _check_the_columns(self) -> None:
        if not any(map(self._heading_of, IDENTIFYING)):
            raise InputError(
                "a class list needs a row of headings, and a column with each person's account, ID or address. "
                'If it has one, say which (--column "HEADING=external_id")'
            )
        meanings = [column.meaning for column in self.columns if column.meaning != "ignore"]
        if twice := [meaning for meaning in meanings if meanings.count(meaning) > 1]:
            raise InputError(
                "row {row} has two columns for {meaning}: rename or ignore one", row=self._heading_row, meaning=twice[0]
            )

    def _values_in(self, cells: Sequence[str]) -> dict[Meaning, str]:
        """A dash is an empty cell. An ID from a Japanese keyboard is the same ID."""
        values = {}
        for column, cell in zip(self.columns, cells, strict=False):
            if column.meaning in IDENTIFYING:
                cell = half_width(cell) if folded(cell) else ""
            if cell.strip("-\u2013\u2014"):
                values[column.meaning] = cell
        return values

    def _problem_of(self, number: int, values: Mapping[Meaning, str]) -> str | None:
        raw, separator = self._reading.grid[number - 1], self._reading.separator
        later_lines = (cell.partition("\n")[2] for cell in raw)
        if separator and any(separator in text or (text.strip() and len(raw) == 1) for text in later_lines):
            return Message("a quotation mark is not closed")
        if any(self._rows[number][len(self.columns) :]):
            return Message("it has more cells than there are headings, perhaps from a comma without quotes")
        for meaning in (*IDENTIFYING, "team"):
            if _ROUNDED.fullmatch(cell := values.get(meaning, "")):
                return Message("a spreadsheet has rounded a number to {cell}: format that column as text", cell=cell)
            if meaning != "team" and _IN_THOUSANDS.fullmatch(cell):
                return Message("a spreadsheet has split a number into {cell}: format that column as text", cell=cell)
        return None

    def _is_nobody(self, values: Mapping[Meaning, str]) -> bool:
        """Sheets have sums. Canvas has rows about its assignments, and a student with whom teachers try it out."""
        name = values.get("name") or f"{values.get('family_name', '')}, {values.get('given_name', '')}".strip(", ")
        if values.keys().isdisjoint(IDENTIFYING):
            return folded(name) in _ROWS_OF_NOBODY and "team" not in values
        if not name and folded(values.get("external_id", "id")) in _ROWS_OF_NOBODY:
            return True
        return name == "Student, Test" and "canvas_id" in values and "external_id" not in values

    def _person(self, number: int, values: Mapping[Meaning, str]) -> ListedPerson:
        names = [values.get("given_name"), values.get("family_name")]
        if self._heading_of("family_name") == "姓":
            names.reverse()
        account, external_id = _whole(values.get("account")), _whole(values.get("external_id"))
        # Some systems' logins and IDs are addresses.
        other_addresses = (value for value in (account, external_id) if value and is_an_address(value))
        return ListedPerson(
            account=account,
            name=values.get("name") or " ".join(filter(None, names)) or None,
            team=_whole(values.get("team")),
            role=values.get("role"),
            email=values.get("email") or next(other_addresses, None),
            external_id=external_id,
            canvas_id=_whole(values.get("canvas_id")),
            row=number,
        )

    def _in_several_groups(self, people: Sequence[ListedPerson]) -> Iterator[tuple[int | None, str]]:
        """Moodle lists all of a person's groups in one cell. A comma that is part of a team's name is left alone."""
        cells_with = defaultdict[str, set[str]](set)
        for person in people if folded(self._heading_of("team")) in ("groups", "グループ") else ():
            for group in (person.team or "").split(", "):
                cells_with[group].add(person.team or "")
        for person in people:
            groups = (person.team or "").split(", ")
            if len(groups) > 1 and any(len(cells_with[group]) > 1 for group in groups):
                problem = Message(
                    "it has several groups, {cell}: keep the one that is the team, or ignore that column",
                    cell=quote(person.team or ""),
                )
                yield person.row, problem


def bad_rows(problems: Sequence[tuple[int | None, str]]) -> InputError:
    """Return one error that names the first few bad rows by their numbers."""
    if problems[0][0] is None:
        return InputError(problems[0][1])
    lines = [Message("row {row}: {problem}", row=row, problem=problem) for row, problem in problems[:_ROWS_NAMED]]
    if len(problems) > _ROWS_NAMED:
        lines.append(Message("and {count:,} more rows", count=len(problems) - _ROWS_NAMED))
    return InputError("nothing was imported, because of {rows}", rows=joined(lines, Message("{first}; {second}")))


def _find_the_headings(readings: Sequence[Reading], choices: Mapping[str, str]) -> tuple[Reading, int]:
    """They are in the first row with the most known headings, or without any, in the first of the fullest rows."""

    def likeness(place: tuple[Reading, int]) -> tuple[int, int]:
        cells = place[0].grid[place[1]]
        known = known_headings(cells, choices)
        return known, 0 if known else sum(map(bool, cells))

    places = [(each, index) for each in readings for index in range(min(len(each.grid), _ROWS_ABOVE_THE_HEADINGS))]
    if not places:
        raise InputError("a class list needs a row of headings, and this file has no row that can be read")
    return max(places, key=likeness)


def _whole(text: str | None) -> str | None:
    """Data tools write the number 1001 as 1001.0."""
    return text and re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text)


def _tidy(cell: str) -> str:
    """Exports write ="007" to keep a spreadsheet from dropping the zeros. Copied text brings invisible marks along."""
    visible = re.sub("[\u200b\u200e\u200f\u2060\ufeff]", "", cell)
    return re.sub(r'^="(.*)"$', r"\1", " ".join(visible.split()))
