"""Writing tables as CSV and .xlsx, so that a spreadsheet takes all their text as text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Row = Sequence[object]

# What a spreadsheet would run as a formula. Some first turn full-width signs into these.
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_WIDEST_COLUMN = 60


def as_csv(headings: Sequence[str], rows: Iterable[Row], *, for_excel: bool = True) -> str:
    """Return a CSV file. Excel needs a byte order mark to read UTF-8, and Canvas fails on one before a quote."""
    file = io.StringIO()
    # Text is always quoted, for spreadsheets that also split at semicolons. Our own plain headings need no quotes.
    plain = all(heading.replace(" ", "_").isidentifier() for heading in headings)
    csv.writer(file, quoting=csv.QUOTE_MINIMAL if plain else csv.QUOTE_ALL).writerow(map(_as_text, headings))
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in rows)
    return f"\ufeff{file.getvalue()}" if for_excel else file.getvalue()


def as_xlsx(title: str, headings: Sequence[str], rows: Iterable[Row]) -> bytes:
    from openpyxl import Workbook  # It is slow to import, and few requests need it.
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    workbook, file = Workbook(), io.BytesIO()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes = title, "B2"
    for row in (headings, *rows):
        sheet.append(list(row))
    for number, column in enumerate(sheet.columns, 1):
        column[0].font = Font(bold=True)
        longest = max(len(str(cell.value or "")) for cell in column)
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + 2, _WIDEST_COLUMN)
        for cell in column:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # Text that begins with = would be stored as a formula.
    workbook.save(file)
    return file.getvalue()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
