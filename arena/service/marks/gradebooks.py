"""The marks in the layouts that Moodle and Canvas import.

The rules are from Moodle's grade/import/csv/classes/load_data.php and Canvas's lib/gradebook_importer.rb. Both would
count a total as one more grade, so there is none. A pending mark is an empty cell.
"""

import re
from typing import Literal

from pydantic import Field

from arena.errors import InputError
from arena.service.marks.sheet import Marks, MemberMarks
from arena.service.requests import Omitted, RequestModel
from arena.service.spreadsheets import as_csv

Gradebook = Literal["moodle", "canvas"]

_MOODLE_IDS = {"ID number": "external_id", "Email address": "email", "Username": "login_id"}
_CANVAS_HEADINGS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
_MOST_NAMED = 10


class MarksLayout(RequestModel):
    gradebook: Gradebook | Omitted = Field(default=None, description="The system that is to import them.")


def for_gradebook(marks: Marks, gradebook: Gradebook) -> str:
    return _for_moodle(marks) if gradebook == "moodle" else _for_canvas(marks)


def _for_moodle(marks: Marks) -> str:
    """Moodle stops at an ID that it does not know, and gives a row without one to the student in the row above."""
    known = [member for member in marks.members if member.account not in marks.unknown_to_moodle]
    ids = {title: key for title, key in _MOODLE_IDS.items() if all(getattr(member, key) for member in known)}
    if not ids:
        lacking = [member.account for member in known if not member.email]
        raise InputError(
            "Moodle needs one kind of ID that everyone has: give an address to {accounts}",
            accounts=", ".join(lacking[:_MOST_NAMED]),
        )
    rows = [[*(getattr(member, key) for key in ids.values()), member.name, *_points(member)] for member in known]
    headings = [*ids, "Full name"]
    return as_csv([*headings, *marks.titles(headings)], rows, for_excel=False)


def _for_canvas(marks: Marks) -> str:
    """Canvas goes by its own ID, then by the other two, and then by the name. It asks about anyone else."""
    titles = [_as_an_assignment(title) for title in marks.titles(_CANVAS_HEADINGS)]
    rows: list[list[object]] = [
        ["Points Possible", None, None, None, None, *(each.points for each in marks.milestones)]
    ]
    for member in marks.members:
        ids = member.canvas_id, member.canvas_sis_id or member.external_id, member.login_id or member.email
        rows.append([member.name or member.account, *ids, None, *_points(member)])
    return as_csv([*_CANVAS_HEADINGS, *titles], rows, for_excel=False)


def _as_an_assignment(title: str) -> str:
    """Canvas takes a number in brackets for an assignment's ID, and drops a column that sounds like one of its sums."""
    title = re.sub(r"\((\d+)\)$", r"[\1]", title)
    return re.sub("(Current|Final|Override) (Score|Points|Grade)", r"\1-\2", title)


def _points(member: MemberMarks) -> list[float | None]:
    return [result.points for result in member.results]
