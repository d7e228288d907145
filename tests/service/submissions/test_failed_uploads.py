"""An upload that fails changes nothing, and uses nothing up."""

import os

import pytest

from arena.settings import Settings
from tests.support.archives import zipped
from tests.support.bots import BIGGEST
from tests.support.site import Site
from tests.support.stores import on_sqlite_only, play_everything


@pytest.fixture
def tight(store):
    site = Site(Settings(quota_bots=1, quota_mib=1), store)
    site.ada = site.member("ada")
    return site


def upload(site, kib, name="mybot"):
    return site.ada.upload(zipped({"a.py": "", "weights": os.urandom(kib << 10)}), f"{name}.zip")


def test_only_an_upload_that_passes_brings_a_retired_bot_back(site):
    ada = site.member("ada")
    ada.upload()
    site.give_verdict("ada/mybot", 1)
    ada.api("PATCH", "/bots/ada/mybot", json={"retired": True})
    for number, passed in (2, False), (3, True):
        ada.upload()
        site.give_verdict("ada/mybot", number, passed)
        assert ada.api("GET", "/bots/ada/mybot").json["retired"] is not passed


def test_a_bot_that_is_retired_while_its_upload_waits_stays_retired(site):
    ada = site.member("ada")
    ada.upload()
    ada.api("PATCH", "/bots/ada/mybot", json={"retired": True})
    site.give_verdict("ada/mybot", 1)
    assert ada.api("GET", "/bots/ada/mybot").json["retired"]


def test_failed_versions_make_room_oldest_first_and_only_if_that_helps(tight):
    for number in (1, 2, 3):
        assert upload(tight, 400).status_code == 202
        tight.give_verdict("ada/mybot", number, passed=False)
    assert upload(tight, 1100).status_code == 403
    sources = [tight.ada.api("GET", f"/bots/ada/mybot/versions/{number}/source") for number in (1, 2, 3)]
    assert [source.status_code for source in sources] == [404, 200, 200]
    assert "cleared away to make room" in sources[0].json["error"]


def test_a_bot_that_never_passed_leaves_room_for_another(tight):
    upload(tight, 1)
    tight.give_verdict("ada/mybot", 1, passed=False)
    assert [upload(tight, 1, name).status_code for name in ("other", "mybot")] == [202, 403]


def test_what_a_build_makes_counts_towards_the_quota(tight):
    upload(tight, 1)
    tight.give_verdict("ada/mybot", 1, built={"bot": bytes(1 << 20)})
    report = tight.ada.api("GET", "/bots/ada/mybot/versions/1").json
    assert (report["state"], "over your 1 MiB" in report["summary"]) == ("failed", True)


@pytest.mark.parametrize(("file", "told"), [("mybot2.py", True), ("MyBot.py", True), ("quite-new.py", False)])
def test_an_upload_that_makes_a_second_bot_of_nearly_the_same_name_says_so(site, file, told):
    ada = site.member("ada")
    ada.upload()
    name = ada.upload(filename=file).json["bot"]
    site.give_verdict(name, 1)
    assert ("meant as a version of ada/mybot" in ada.api("GET", f"/bots/{name}/versions/1").json["summary"]) == told


@on_sqlite_only
@pytest.mark.parametrize(
    "file", ["mybot (1).py", "mybot - Copy (2).py", "mybot copy.py", "mybot - コピー.py", "mybot.py.txt"]
)
def test_what_a_browser_or_an_editor_adds_to_a_files_name_makes_no_second_bot(site, file):
    ada = site.member("ada")
    ada.upload()
    again = ada.upload(filename=file).json
    assert (again["bot"], again["number"]) == ("ada/mybot", 2)


@on_sqlite_only
def test_the_headline_of_a_syntax_error_names_its_line(site, sandbox):
    ada = site.member("ada")
    ada.upload(BIGGEST.replace("-> Move:", "-> Move"))
    play_everything(site.store, sandbox)
    summary = ada.api("GET", "/bots/ada/mybot/versions/1").json["summary"]
    assert summary.startswith("Line 5 of mybot.py has an error: SyntaxError")
