"""Reading a file of marks by the rules of Moodle's and Canvas's importers. Neither system itself is run."""

import csv
import io
import re


def _rows(data):
    return list(csv.reader(io.StringIO(data.decode()), strict=True))


def _grade(cell):
    assert re.fullmatch(r"(\d+(\.\d+)?)?", cell)
    return float(cell) if cell else None


def as_moodle_reads(data, map_from, users):
    """Return the grades by user. The rules are from grade/import/csv/classes/load_data.php."""
    headings, *rows = _rows(data)
    items = headings[headings.index("Full name") + 1 :]
    grades = {}
    for row in rows:
        # The file needs as many cells in each row as in the first.
        cells = dict(zip(headings, row, strict=True))
        # An unknown ID stops the import, and a blank one keeps the user of the row above.
        assert cells[map_from].strip() in users
        grades[cells[map_from]] = {item: _grade(cells[item]) for item in items}
        # Unless the site allows more, a grade above 100 stops it too.
        assert all(grade is None or grade <= 100 for grade in grades[cells[map_from]].values())
    return grades


def as_canvas_reads(data):
    """Return each assignment's points, and the grades by IDs. The rules are from lib/gradebook_importer.rb."""
    # Ruby's parser takes a byte order mark for a cell's start, and then refuses the quote after it.
    assert not data.startswith(b"\xef\xbb\xbf")
    headings, *rows = _rows(data)
    assert (len(headings) > 3, "Student" in headings[0], "ID" in headings[1]) == (True, True, True)
    # The two SIS columns are known only by their places, and the last column about the student must be Section.
    assert headings[2:5] == ["SIS User ID", "SIS Login ID", "Section"]
    assignments = headings[5:]
    assert len(set(headings)) == len(headings)
    for title in assignments:
        assert not re.search("(Current|Final) (Score|Points|Grade)|Override (Score|Grade)", title), (
            "it would be dropped"
        )
        assert not re.search(r"\s\(\d+\)$", title), "it would overwrite the assignment with that number"
    (possible,) = [row for row in rows if "Points Possible" in row[0]]
    grades = {tuple(row[1:4]): list(map(_grade, row[5:])) for row in rows if row is not possible}
    return dict(zip(assignments, map(_grade, possible[5:]), strict=True)), grades
