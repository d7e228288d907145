"""Turning a CSV or .xlsx file into rows of cells, as people really save them."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.messages import Message
from arena.text import encoding_of, quote

MAX_BYTES = 1 << 20
_MAX_UNPACKED_BYTES = 8 << 20
_MAX_SHEETS = 20
_MAX_SHEET_ROWS, _MAX_SHEET_COLUMNS = 10_000, 100
_LARGEST_EXACT_NUMBER = 1e15
_MERGED_RANGE = re.compile(rb"""<(?:\w{1,20}:)?mergeCell\s+ref=["']([A-Z0-9:]{1,30})["']""")

Grid = Sequence[Sequence[str]]


class Reading(NamedTuple):
    """One sheet of a workbook, or a CSV file as one separator splits it."""

    grid: Grid
    separator: str | None = None
    problem: str | None = None
    """Why the row after the last could not be read."""


def readings_of(data: bytes, encoding: str | None) -> list[Reading]:
    """Return each way to read the file. The right one is that which has the headings. Raises InputError."""
    if len(data) > MAX_BYTES:
        raise InputError("a class list has up to {limit} MiB", limit=MAX_BYTES >> 20)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old .xls file, or has a password: save it as a plain .xlsx or as CSV")
    if data.startswith(b"PK\x03\x04"):
        return [Reading(grid) for grid in _sheets(data)]
    text = _decoded(data, encoding)
    return [_split(text, separator) for separator in ",;\t|" if separator == "," or separator in text]


def _split(text: str, separator: str) -> Reading:
    grid: list[list[str]] = []
    try:
        grid.extend(csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        return Reading(grid, separator, Message("it cannot be read as CSV ({error})", error=error))
    return Reading(grid, separator)


def _decoded(data: bytes, encoding: str | None) -> str:
    advice = Message(
        "save it as CSV UTF-8, or give its encoding (--encoding), such as cp932 from Excel in Japan, cp1252 or utf-16"
    )
    try:
        codec = codecs.lookup(encoding or encoding_of(data)).name
        # What is called Shift JIS is nearly always Windows' form of it, which has more characters.
        text = data.decode("cp932" if codec == "shift_jis" else codec)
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


def _sheets(data: bytes) -> list[Grid]:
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
    return grids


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


def _with_merged_cells(grid: list[list[str]], sheet_xml: bytes) -> Grid:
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
    if isinstance(value, float) and value >= _LARGEST_EXACT_NUMBER:
        return f"{value:.5E}"  # The spreadsheet has rounded it, or has taken an ID such as 21e101 for a number.
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        # The format 00000 is how a spreadsheet shows the leading zeros of a student's number.
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value)
