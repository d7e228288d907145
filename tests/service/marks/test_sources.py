import csv
import hashlib
import io
import re
import zipfile

import pytest

from arena.lab.starters import starter
from tests.support.archives import zipped
from tests.support.bots import BIGGEST
from tests.support.course import SMALLEST, STRONG, ok
from tests.support.examples import EXAMPLES
from tests.support.stores import on_sqlite_only


def test_the_zip_has_the_pinned_version_of_each_team_with_hashes_and_points_out_copies(course):
    course.upload("ada", "first")
    course.upload("cy", "copy", BIGGEST.replace("\n", "  \r\n\r\n"))
    course.upload("dee", code=STRONG)
    number = course.announce(bots=[course.upload("tutor", "model", BIGGEST)], pass_mark=0.5)
    course.upload("bob", "first", SMALLEST)
    with course["tutor"].api("GET", f"/tournaments/{number}/sources.zip") as answer:
        archive = zipfile.ZipFile(io.BytesIO(answer.data))
    files = {name: archive.read(name) for name in archive.namelist() if "/" in name}
    assert {name.partition("/")[0] for name in files} == {"red", "blue", "dee"}
    assert BIGGEST.encode() in [content for name, content in files.items() if name.startswith("red/")]
    sums = [line.split("  ") for line in archive.read("SHA256SUMS").decode().splitlines()]
    assert {name: digest for digest, name in sums} == {
        name: hashlib.sha256(data).hexdigest() for name, data in files.items()
    }
    code = [row["filename"] for row in csv.DictReader(archive.read("info.csv").decode().splitlines())]
    assert code == [name for name in files if name.endswith(".py")]
    entries = csv.DictReader(archive.read("entries.csv").decode("utf-8-sig").splitlines())
    assert [(row["folder"], row["version"], row["uploaded_by"]) for row in entries][2] == ("red", "1", "ada")
    assert (
        archive.read("findings.txt").decode()
        == "These have identical code: blue/copy, red/first.\ndee/bot imports a house bot.\n"
        "The workers are still comparing how the entries play. Ask again later.\n"
    )
    assert "blue/copy" in course["tutor"].get(f"/tournaments/{number}/sources").text


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("import arena.bots.search as s", True),
        ("import os, arena.bots.search", True),
        ("def f():\n    from arena.bots import search", True),
        ("from arena import (\n    Bot,\n    bots,\n)", True),
        ("import importlib; importlib.import_module('arena.bots.search')", True),
        ("# from arena.bots.search import Search", False),
        ("from arena import Bot  # like the house bots", False),
        ("import my_arena_bots", False),
    ],
)
@on_sqlite_only
def test_an_import_of_a_house_bot_is_found_in_its_usual_forms(course, line, found):
    number = course.announce(bots=[course.upload("dee", code=f"{line}\n{BIGGEST}"), "greedy"])
    assert ok(course.boss.api("GET", f"/tournaments/{number}/findings"))["import_house_bots"] == ["dee/bot"] * found


@on_sqlite_only
def test_each_language_is_listed_apart_without_vendored_or_starter_files(course):
    starter = (EXAMPLES / "javascript" / "bot.js").read_bytes()
    files = {"bot.toml": b'run = "node own.js"\nprotocol = "stdio"', "own.js": b"own()", "bot.js": starter}
    files |= {f"node_modules/library/{number}.js": b"theirs()" for number in range(9)}
    ok(course["dee"].api("POST", f"/bots{course.query}", data={"file": (io.BytesIO(zipped(files)), "web.zip")}))
    course.site.give_verdict("dee/web", 1, contest=course.slug)
    for name in ("ada", "cy"):
        course.upload(name)
    number = course.announce(bots=["greedy"], pass_mark=0.5)
    with course.boss.api("GET", f"/tournaments/{number}/sources.zip") as answer:
        archive = zipfile.ZipFile(io.BytesIO(answer.data))
    listed = {
        name: [row["filename"] for row in csv.DictReader(archive.read(name).decode().splitlines())]
        for name in archive.namelist()
        if name.startswith("info")
    }
    python = ["blue/bot.py", "red/bot.py"]
    assert listed == {"info.csv": python, "info-python.csv": python, "info-javascript.csv": ["dee/own.js"]}


@on_sqlite_only
def test_comments_hide_no_copy_and_an_unchanged_starter_is_called_that_in_any_language(course):
    course.upload("ada")
    course.upload("cy", code=f'"""Mine."""\n{BIGGEST}# All my own work.\n')
    files = {**starter("rust"), "bot.rs": b"// Mine.\n" + starter("rust")["bot.rs"]}
    upload = {"file": (io.BytesIO(zipped(files)), "a.zip"), "name": "a"}
    ok(course["dee"].api("POST", f"/bots{course.query}", data=upload))
    course.site.give_verdict("dee/a", 1, contest=course.slug)
    found = ok(course.boss.api("GET", f"/tournaments/{course.announce(bots=['greedy'], pass_mark=0.5)}/findings"))
    assert (found["identical"], found["unchanged_starters"]) == ([["blue/bot", "red/bot"]], ["dee/a"])


@on_sqlite_only
def test_a_starter_with_tuned_values_is_not_unchanged_and_is_no_copy(course):
    for name, team in ("ada", "red"), ("cy", "blue"):
        manifest = re.sub(rb"default = \d+", b"default = 7", starter("cpp")["bot.toml"], count=1)
        upload = {"file": (io.BytesIO(zipped({**starter("cpp"), "bot.toml": manifest})), "a.zip"), "name": "a"}
        ok(course[name].api("POST", f"/bots{course.query}", data=upload))
        course.site.give_verdict(f"{team}/a", 1, contest=course.slug)
    found = ok(course.boss.api("GET", f"/tournaments/{course.announce(bots=['greedy'], pass_mark=0.5)}/findings"))
    assert (found["identical"], found["unchanged_starters"]) == ([], [])
