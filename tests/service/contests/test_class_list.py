import io
import tracemalloc
import zipfile

import pytest
from openpyxl import Workbook

from arena.errors import InputError
from arena.service.contests.class_list import MAX_ROWS, ClassList, ListedPerson

CLEAN = 'account,name,team\n1001,"Eins, Zoë",red\n1002,Zwei,red\nada,Drei,\n'
PEOPLE = [("1001", "Eins, Zoë", "red"), ("1002", "Zwei", "red"), ("ada", "Drei", None)]


def people(data, encoding=None):
    return [person[:3] for person in ClassList(data if isinstance(data, bytes) else data.encode(), encoding).people()]


def workbook(*rows, change=lambda sheet: None):
    book, file = Workbook(), io.BytesIO()
    book.active.append(["Only notes here"])
    sheet = book.create_sheet("Class")
    for row in rows:
        sheet.append(row)
    change(sheet)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "account;name;team\n1001;Eins, Zoë;red\n1002;Zwei;red\nada;Drei;\n",
        "sep=;\naccount;name;team\n1001;Eins, Zoë;red\n1002;Zwei;red\nada;Drei\n",
        "account\tname\tteam\n1001\tEins, Zoë\tred\n1002\tZwei\tred\nada\tDrei\t",
        CLEAN.replace("account,name,team", " Account , NAME,Team"),
        f"Class list; winter term,,\n\n{CLEAN}",
        CLEAN.replace("\n", "\n\n,,\n"),
        f"\ufeff{CLEAN}".replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("1001", "1001.0").replace("1002", '="1002"'),
        'team,mail,account,name\nred,x,1001,"Eins,\u00a0Zoë"\nred,,1002,Zwei\n,,ada, Drei \n',
        workbook(
            ["A title"],
            [],
            ["Account", "Name", "Team"],
            [1001, "Eins, Zoë", "red"],
            [],
            [1002.0, "Zwei", "red"],
            ["ada", "Drei"],
        ),
        workbook(
            ["account", "name", "team"],
            [1001, "Eins, Zoë", "red"],
            [1002, "Zwei"],
            ["ada", "Drei"],
            change=lambda sheet: sheet.merge_cells("C2:C3"),
        ),
    ],
    ids=range(13),
)
def test_a_list_as_people_save_it_reads_like_a_clean_one(saved):
    assert people(saved) == PEOPLE


def test_dashes_sums_and_wide_digits_make_no_other_people():
    saved = "学籍番号,氏名,班\n-,-,-\n\uff11\uff10\uff10\uff11,学生一,-\n合計,,\n```\n"
    assert ClassList(saved.encode()).people() == [ListedPerson(name="学生一", external_id="1001", row=3)]


def test_a_number_keeps_the_leading_zeros_that_its_cell_shows():
    data = workbook(
        ["account", "name", "team"], [42, "", 7], change=lambda sheet: setattr(sheet["A2"], "number_format", "00000")
    )
    assert people(data) == [("00042", None, "7")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_a_file_that_is_not_utf_8_is_refused_until_its_encoding_is_given(encoding):
    with pytest.raises(InputError, match=r"not UTF-8 text.*give its encoding"):
        people(CLEAN.encode(encoding))
    assert people(CLEAN.encode(encoding), encoding) == PEOPLE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_file_with_a_byte_order_mark_is_read_whether_or_not_its_encoding_is_given(encoding):
    saved = f"\ufeff{CLEAN}".encode(encoding)
    assert people(saved) == people(saved, encoding) == PEOPLE


def swollen():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(21 << 20))
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ("", "needs a row of headings"),
        ("name,group\nada,red", "each person's account, ID or address"),
        ("account,name,team,Team\nada,,red,red", "row 1 has two columns for team"),
        ("account,name,team\n", "1 to 2,000 people"),
        ("title\naccount,name,team\nada,,\n\nbob,Two, B,red", "row 5: it has more cells"),
        ('account,name,team\nada,"One,red\nbob,Two,red\n', "row 2: a quotation mark is not closed"),
        ("account,name,team\n2.02312E+11,One,red", "row 2: a spreadsheet has rounded a number"),
        (workbook(["id number"], [2.1e102]), "row 2: a spreadsheet has rounded a number"),
        ("id number;name\n20 260 001;One", "row 2: a spreadsheet has split a number"),
        ('id number\n"1001\n1002\n', "row 2: a quotation mark is not closed"),
        ("account,name,team\n" + "ada,,\n" * (MAX_ROWS + 1), "this has 2,001"),
        ("x" * (2**20 + 1), "up to 1 MiB"),
        (b"\xd0\xcf\x11\xe0", "old .xls file"),
        (workbook(["account"])[:500], "it is damaged"),
        (swollen(), "once it is unpacked"),
        (
            workbook(["account", "name", "team"], change=lambda sheet: sheet.cell(50_000, 1, "ada")),
            "the limit of 10,000 rows",
        ),
    ],
    ids=range(16),
)
def test_a_list_that_cannot_be_read_names_the_cause(data, complaint):
    with pytest.raises(InputError, match=complaint):
        people(data)


@pytest.mark.parametrize("encoding", ["klingon", "base64", "\0"])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(InputError, match="unknown encoding"):
        people(CLEAN, encoding)


def test_a_huge_merged_range_takes_no_more_memory_than_its_cells():
    data = workbook(["account", "name", "team"], ["ada", "", "red"], ["bob"])
    with zipfile.ZipFile(io.BytesIO(data)) as plain, zipfile.ZipFile(merged := io.BytesIO(), "w") as packed:
        ranges = b'</sheetData><mergeCells><mergeCell ref="C2:C3"/><mergeCell ref="E1:Z20000"/></mergeCells>'
        for name in plain.namelist():
            packed.writestr(name, plain.read(name).replace(b"</sheetData>", ranges))
    people(data)
    tracemalloc.start()
    try:
        found, peak = people(merged.getvalue()), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (found, peak < 20 << 20) == ([("ada", None, "red"), ("bob", None, "red")], True)


def test_cells_of_two_lines_above_the_headings_are_no_unclosed_quotation_marks():
    assert people('"a\nb,c"\n' * 300 + CLEAN) == PEOPLE
