"""Reading a class list from a CSV or .xlsx file, as people really save them. It touches no database."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.messages import Message, any_of, joined
from arena.text import encoding_of, quote

MAX_BYTES = 1 << 20
MAX_ROWS = 2000
COLUMNS = ("account", "name", "team", "role")
_REQUIRED = COLUMNS[:3]
_MAX_UNPACKED_BYTES = 8 << 20
_MAX_SHEETS = 20
_MAX_SHEET_ROWS, _MAX_SHEET_COLUMNS = 10_000, 100
_ROWS_NAMED = 10
_MERGED_RANGE = re.compile(rb"""<(?:\w{1,20}:)?mergeCell\s+ref=["']([A-Z0-9:]{1,30})["']""")


class ListedPerson(NamedTuple):
    """A row as it was typed. A value of None keeps what a member has, and an empty team is a team of one."""

    account: str
    name: str | None = None
    team: str | None = None
    role: str | None = None
    row: int | None = None
    """Its number in the file, as a spreadsheet shows it."""


class ClassList(NamedTuple):
    people: list[ListedPerson]
    ignored_columns: list[str]


_Grid = Sequence[Sequence[str]]


def read_class_list(data: bytes, encoding: str | None = None) -> ClassList:
    """Raises InputError. The headings may be in any order and letter case, and below a title."""
    if len(data) > MAX_BYTES:
        raise InputError("a class list has up to {limit} MiB", limit=MAX_BYTES >> 20)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old .xls file, or has a password: save it as a plain .xlsx or as CSV")
    grids = _sheets(data) if data.startswith(b"PK\x03\x04") else _csv_readings(_decoded(data, encoding))
    closest: set[str] = set()
    for grid in grids:
        for index, cells in enumerate(grid):
            found = {cell.lower() for cell in cells}.intersection(_REQUIRED)
            if len(found) == len(_REQUIRED):
                return _below_the_headings(grid, index)
            closest = max(closest, found, key=len)
    if not closest:
        raise InputError(
            "a class list needs a row of headings with account, name and team, and may also have role, but this file "
            "has none of them"
        )
    raise InputError(
        "a class list needs a row of headings with account, name and team, and may also have role: there is no column "
        "{missing}",
        missing=any_of(column for column in _REQUIRED if column not in closest),
    )


def bad_rows(problems: Sequence[tuple[int | None, str]]) -> InputError:
    """Return one error that names the first few bad rows by their numbers."""
    if problems[0][0] is None:
        return InputError(problems[0][1])
    lines = [Message("row {row}: {problem}", row=row, problem=problem) for row, problem in problems[:_ROWS_NAMED]]
    if len(problems) > _ROWS_NAMED:
        lines.append(Message("and {count:,} more rows", count=len(problems) - _ROWS_NAMED))
    return InputError("nothing was imported, because of {rows}", rows=joined(lines, Message("{first}; {second}")))


def _below_the_headings(grid: _Grid, index: int) -> ClassList:
    headings = [cell.lower() for cell in grid[index]]
    if twice := [column for column in COLUMNS if headings.count(column) > 1]:
        raise InputError("row {row} has two columns called {column}: rename one", row=index + 1, column=twice[0])
    people, problems = [], list[tuple[int | None, str]]()
    for number, cells in enumerate(grid[index + 1 :], index + 2):
        if not any(cells) or [cell.lower() for cell in cells] == headings:
            continue
        values = dict(zip(headings, cells, strict=False))
        account, name, team, role = (values.get(column, "") for column in COLUMNS)
        if any(cells[len(headings) :]):
            problem = Message("it has more cells than there are headings, perhaps from a comma without quotes")
            problems.append((number, problem))
        elif rounded := [value for value in (account, team) if re.fullmatch(r"\d[.,]\d+E\+\d+", value, re.IGNORECASE)]:
            problem = Message(
                "a spreadsheet has rounded a number to {cell}: format that column as text", cell=rounded[0]
            )
            problems.append((number, problem))
        people.append(ListedPerson(_whole(account), name, _whole(team), role or None, number))
    if problems:
        raise bad_rows(problems)
    if not 0 < len(people) <= MAX_ROWS:
        raise InputError(
            "a class list has 1 to {limit:,} people below its headings, and this has {count:,}",
            limit=MAX_ROWS,
            count=len(people),
        )
    return ClassList(people, [cell for cell in grid[index] if cell and cell.lower() not in COLUMNS])


def _whole(text: str) -> str:
    """Data tools write the number 1001 as 1001.0."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text)


def _tidy(cell: str) -> str:
    """Exports write ="007" to keep a spreadsheet from dropping the zeros."""
    return re.sub(r'^="(.*)"$', r"\1", " ".join(cell.split()))


def _decoded(data: bytes, encoding: str | None) -> str:
    advice = Message("save it as CSV UTF-8, or give its encoding (--encoding), such as cp1252, shift_jis or utf-16")
    try:
        text = data.decode(encoding or encoding_of(data))
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InputError(
            "the file is not {encoding} text, as line {line} shows: {advice}",
            encoding=encoding or "UTF-8",
            line=line,
            advice=advice,
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            "unknown encoding {encoding}: name one such as cp1252 or utf-16", encoding=quote(encoding or "")
        ) from None
    if "\0" in text:
        raise InputError(
            "the file is not {encoding} text, as it has zero bytes: {advice}",
            encoding=encoding or "UTF-8",
            advice=advice,
        )
    return text.removeprefix("\ufeff")  # A codec that the user names, such as utf-8, may leave the mark in.


def _csv_readings(text: str) -> Iterator[_Grid]:
    """Yield the file as each usual separator splits it. The right one is that which finds the headings."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        grid: list[list[str]] = []
        below_the_headings = False
        try:
            for cells in reader:
                if below_the_headings and any(separator in cell.partition("\n")[2] for cell in cells):
                    raise bad_rows([(len(grid) + 1, Message("a quotation mark is not closed"))])
                grid.append([_tidy(cell) for cell in cells])
                below_the_headings |= _has_headings(grid[-1])
        except csv.Error as error:
            raise bad_rows([(len(grid) + 1, Message("it cannot be read as CSV ({error})", error=error))]) from None
        yield grid


def _has_headings(cells: Iterable[str]) -> bool:
    return {cell.lower() for cell in cells}.issuperset(_REQUIRED)


def _sheets(data: bytes) -> Iterator[_Grid]:
    """Read each visible sheet as a stream. Otherwise openpyxl makes an object for every cell of a merged range."""
    from openpyxl.reader.excel import ExcelReader  # It is slow to import, and few requests need it.

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError(
                    "a class list has up to {limit} MiB once it is unpacked", limit=_MAX_UNPACKED_BYTES >> 20
                )
            reader: Any = ExcelReader(io.BytesIO(data), read_only=True, data_only=True)
            reader.read_manifest()
            reader.read_workbook()
            paths = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
            if len(reader.parser.sheets) > _MAX_SHEETS or len(set(paths.values())) < len(reader.parser.sheets):
                raise InputError(
                    "a class list has up to {limit} sheets: save only the one with the list", limit=_MAX_SHEETS
                )
            reader.read()
            visible = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
            grids = [_with_merged_cells(_grid_of(sheet), archive.read(paths[sheet.title])) for sheet in visible]
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever its zip and XML parsers raise.
        raise InputError("this is no .xlsx file, or it is damaged: save it again as .xlsx or as CSV") from None
    yield from grids


def _grid_of(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # What a file says of its own size may be wrong.
    grid: list[list[str]] = []
    for row in sheet.iter_rows():
        if len(grid) == _MAX_SHEET_ROWS or len(row) > _MAX_SHEET_COLUMNS:
            raise InputError(
                "the sheet {title} has cells beyond the limit of {limit:,} rows and {columns} columns: "
                "delete the rest, even if it looks empty",
                title=quote(sheet.title),
                limit=_MAX_SHEET_ROWS,
                columns=_MAX_SHEET_COLUMNS,
            )
        grid.append([_cell_text(cell) for cell in row])
    width = max(map(len, grid), default=0)
    return [row + [""] * (width - len(row)) for row in grid]


def _with_merged_cells(grid: list[list[str]], sheet_xml: bytes) -> _Grid:
    """A team's name is often merged across its members' rows, and only the first of those cells holds it."""
    from openpyxl.utils import range_boundaries

    filled_to: dict[int, int] = {}
    ranges = [range_boundaries(found.decode()) for found in _MERGED_RANGE.findall(sheet_xml)]
    for column, first, last in sorted((left or 1, top or 1, bottom or len(grid)) for left, top, _, bottom in ranges):
        if filled_to.get(column, 0) < first <= len(grid) and column <= len(grid[0]):
            filled_to[column] = last
            for row in grid[first:last]:
                row[column - 1] = grid[first - 1][column - 1]
    return grid


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        # The format 00000 is how a spreadsheet shows the leading zeros of a student's number.
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else _tidy(str(value))
