"""A course from the command line."""

import csv
import io
import subprocess
import zipfile

import pytest

from tests.support.course import CLASS_LIST, STRONG
from tests.support.site import PASSWORD
from tests.support.user import ARENA


def said(user, *arguments, **options):
    result = user.run(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_class_list_is_imported_and_its_members_are_listed(user):
    said(user, "contest", "new", "ai", "--title", "Game AI")
    user.write("class.csv", CLASS_LIST.replace("Student One", "Zoë").encode("cp1252"))
    refused = user.run("contest", "import", "ai", "class.csv")
    assert (refused.returncode, "not UTF-8 text, as line 2 shows" in refused.stderr) == (2, True)
    assert said(user, "contest", "import", "ai", "class.csv", "--encoding", "cp1252").count("/reset/") == 5
    members = user.json("contest", "members", "ai")["members"]
    first = {"account": "ada", "name": "Zoë", "team": "red", "team_title": "red", "role": "contestant"}
    assert members[0] == {**first, "email": None, "external_id": None}
    assert [member["role"] for member in members] == ["contestant"] * 4 + ["assistant"]


@pytest.mark.slow
def test_an_operator_and_two_authors_run_a_contest_with_commands(user, sandbox):
    user.skip_first_tournaments()
    address, cup = user.serve().address, ("--contest", "cup")
    said(user, "contest", "new", "cup", "--public", "--team-size", 2, "--text", user.write("about.md", "# The cup"))
    assert "Good luck" in said(user, "contest", "notice", "cup", "Good luck")

    def log_in(name):
        said(user, "login", address, "--name", name, "--register", input=f"{PASSWORD}\n")

    log_in("zoë")
    invitation = said(user, "team", "form", "Rote Füchse", *cup).splitlines()[-1]
    log_in("bob")
    assert "Team rote-füchse: bob, zoë" in said(user, *invitation.partition(": arena ")[2].split())
    user.write("strong.py", STRONG)
    for file in ("strong.py", "strong.py", "mybot.py"):
        said(user, "submit", file, "--rules", "duel", *cup)
    assert "The entry is rote-füchse/strong." in said(user, "team", "entry", "strong", *cup)
    said(user, "delete", "strong", 1, *cup)
    assert [bot["name"] for bot in user.json("status", *cup)["bots"]] == ["rote-füchse/mybot", "rote-füchse/strong"]
    assert user.json("challenge", "mybot", "random", "--deals", 1, *cup)["games"] == 2

    milestone = user.json("tournament", "random", "--pass-mark", 0, "--name", "M1", "--deals", 2, *cup)
    assert [(team["bot"], team["status"]) for team in milestone["teams"]] == [("rote-füchse/strong", "passed")]
    assert "M1, due" in said(user, "team", *cup)
    marks = csv.DictReader(said(user, "contest", "marks", "cup")[1:].splitlines())
    assert [(row["account"], row["M1"]) for row in marks] == [("bob", "passed"), ("zoë", "passed")]
    export = [ARENA, "organise", "export", str(milestone["tournament"]), "--format", "sources"]
    exported = subprocess.run(export, cwd=user.folder, env=user.env, capture_output=True, check=True)
    assert zipfile.ZipFile(io.BytesIO(exported.stdout)).testzip() is None
    assert "imports a house bot" in exported.stderr.decode()

    qualifier = user.json("tournament", "greedy", "random", "rusher", "--deals", 2, *cup)["tournament"]
    final = said(
        user,
        "tournament",
        "--final-of",
        qualifier,
        "--finalists",
        3,
        "--knockout",
        "--deals",
        2,
        "--audience",
        "staff",
        *cup,
    )
    assert ("by bye" in final, final.rstrip().endswith("wins.")) == (True, True)
    assert "up to round 1" in said(user, "organise", "release", qualifier + 1, "--rounds", 1)
    said(user, "organise", "release", qualifier + 1, "--audience", "everyone")

    said(user, "organise", "copy", qualifier, "--at", "2001-01-05 18:00", "--repeat", "weekly")
    assert "(Friday night) starts at" in said(user, "organise", "edit", qualifier + 2, "--name", "Friday night")
    said(user, "organise", "bar", "rote-füchse/mybot", "--reason", "rude", *cup)
    assert "barred by staff (rude)" in said(user, "status", *cup)
    said(user, "organise", "rename", "team", "rote-füchse", "foxes", *cup)
    said(user, "organise", "suspend", "bob", "--reason", "rude")
    assert user.run("status", *cup).returncode == 1
    assert "add --yes" in user.run("organise", "erase", "bob").stderr
    assert "keep their names and their code: foxes" in said(user, "organise", "erase", "bob", "--yes")
    assert "The operator renamed rote-füchse to foxes" in said(user, "contest", "log", "cup")
