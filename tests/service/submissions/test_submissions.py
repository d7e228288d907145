import io
import os

import pytest
from sqlalchemy import func, select

from arena.hosting.archive import read_upload
from arena.service.job_handlers import run_job
from arena.service.permissions import OPERATOR
from arena.service.tournaments.export import full_records
from arena.settings import Settings
from arena.store.models import JobRow, VersionRow
from tests.support.archives import zipped
from tests.support.bots import BIGGEST, bot_text
from tests.support.site import Site
from tests.support.stores import dispatch, first_bot, new_tournament, play_everything, worker_of

DUEL_ONLY = {"rules": ["duel"]}


def version(person, number, bot="ada/mybot"):
    return person.api("GET", f"/bots/{bot}/versions/{number}").json


def start(boss, **body):
    return boss.api("POST", "/tournaments", json={"deals": 1, **body})


def ranked(site):
    return {s["bot"]: s["version"] for s in site.visitor().api("GET", "/rankings").json["standings"] if s["owner"]}


def test_each_upload_is_a_new_version_and_a_failure_leaves_the_previous_one_active(site, sandbox):
    ada = site.member("ada")
    first = ada.upload(**DUEL_ONLY)
    assert (first.status_code, first.json["number"], first.json["state"]) == (202, 1, "waiting")
    ada.upload(bot_text("print('<b>mine</b>\\0'); return 'take'"), rules=["classic"])
    ada.upload(zipped({"bot.toml": "run = 'x'\nname = 'mybot'\nbuild = 'echo no compiler; false'"}), "other.zip")
    play_everything(site.store, sandbox)
    reports = [version(ada, number) for number in (1, 2, 3)]
    assert [(r["state"], r["active_version"]) for r in reports] == [("passed", 1), ("failed", 1), ("failed", 1)]
    assert '"take" is illegal' in reports[1]["summary"]
    assert "hand " in reports[1]["position"]
    assert ada.api("GET", "/bots/ada/mybot").json["rules"] == ["duel"]
    assert reports[2]["build_log"] == "no compiler\n"
    assert "&lt;b&gt;mine" in ada.get("/bots/ada/mybot/versions/2").text
    assert read_upload("a.zip", ada.api("GET", "/bots/ada/mybot/versions/1/source").data) == {
        "mybot.py": BIGGEST.encode()
    }


def test_a_tournament_plays_the_version_that_was_active_at_its_start_and_names_it(site, sandbox):
    ada, boss = site.member("ada"), site.member("boss", organiser=True)
    for number in (1, 2):
        ada.upload(bot_text(f"self.note('v{number} ' + os.getcwd())"), **DUEL_ONLY)
    play_everything(site.store, sandbox)
    second = start(boss, bots=["ada/mybot", "greedy"]).json["id"]
    assert ada.api("PATCH", "/bots/ada/mybot", json={"active_version": 1}).json["active_version"] == 1
    first = start(boss, bots=["ada/mybot", "greedy"]).json["id"]
    play_everything(site.store, sandbox)
    for tournament, number in (first, 1), (second, 2):
        record = next(full_records(site.store, OPERATOR, tournament))
        assert (record.versions, set(record.notes.values())) == ((number, 1), {f"v{number} /tmp"})
    assert ranked(site) == {"ada/mybot": 1}
    ada.post("/bots/ada/mybot", retired="yes")
    assert ranked(site) == {}
    assert "it is retired" in start(boss, bots=["ada/mybot", "greedy"]).json["error"]


def test_only_a_version_that_passed_can_be_made_active_and_a_late_verdict_does_not_go_back(site):
    ada = site.member("ada")
    for _ in range(3):
        ada.upload()
    site.give_verdict("ada/mybot", 3, passed=False)
    site.give_verdict("ada/mybot", 2)
    site.give_verdict("ada/mybot", 1)
    for number, complaint in ((0, "whole number"), (3, "passed validation"), (10**30, "whole number")):
        assert complaint in ada.api("PATCH", "/bots/ada/mybot", json={"active_version": number}).json["error"]
    assert ada.api("GET", "/bots/ada/mybot").json["active_version"] == 2


def test_a_round_robin_takes_the_bots_that_enter_it_and_keeps_one_authors_bots_apart(site):
    ada, bob, boss = site.member("ada"), site.member("bob"), site.member("boss", organiser=True)
    for author, name, entry in (ada, "a", {}), (ada, "b", {}), (bob, "c", {"players": [3, 4]}):
        site.give_verdict(author.upload(name=name, **entry).json["bot"], 1)
    site.give_verdict(bob.upload(name="broken").json["bot"], 1, passed=False)
    bob.api("POST", "/remote-bots", json={"name": "offline"})

    def field(**body):
        report = boss.api("GET", f"/tournaments/{start(boss, **body).json['id']}").json
        return [bot for bot in report["bots"] if "/" in bot], report["games_scheduled"]

    assert field() == (["ada/b"], 2 * 15)
    assert field(bots=["ada/a"], open=True, challengers=["greedy"]) == (["ada/a"], 2)
    assert field(bots_per_account=2) == (["ada/a", "ada/b"], 2 * (21 - 1))
    assert field(players=3, bots_per_account=2) == (["ada/a", "ada/b", "bob/c"], 3 * (56 - 6))
    for bots, cause in [
        (["ada/a", "ada/b"], "2 bots of ada are listed, but an account may enter 1"),
        (["bob/c", "greedy"], "it enters only classic at 3, 4 seats"),
        (["ada/a", "ada/a", "greedy"], "listed twice"),
        (["/etc/bot.py", "greedy"], "there is no bot called"),
    ]:
        assert cause in start(boss, bots=bots).json["error"]
    assert "two bots of one author" in start(boss, bots=["ada/a", "ada/b"], bots_per_account=2).json["error"]
    assert "remote bots are excluded" in start(boss, bots=["bob/offline", "greedy"], remote=False).json["error"]
    assert "need a clock" in start(boss, clock="none").json["error"]


def test_one_accounts_uploads_take_one_worker_at_a_time(site):
    ada, bob = site.member("ada"), site.member("bob")
    for author in (ada, ada, ada, bob):
        author.upload()
    new_tournament(site.store)
    sent = dispatch(site.store, slots=8, sandboxed=True)
    with site.store.read() as session:
        assert [first_bot(session, n) for n in sent] == ["ada/mybot", "bob/mybot", "greedy"]


def test_without_a_sandbox_only_the_organisers_uploads_run_and_others_are_told_why(site):
    ada, boss = site.member("ada"), site.member("boss", organiser=True)
    ada.upload()
    boss.upload(**DUEL_ONLY)
    play_everything(site.store)
    assert version(boss, 1, "boss/mybot")["state"] == "passed"
    waiting = version(ada, 1)
    assert (waiting["state"], waiting["stuck"]) == ("waiting", True)
    assert waiting["summary"].endswith("Tell the organiser.")
    pages = (ada.get("/submit"), ada.get("/bots/ada/mybot/versions/1"), ada.api("GET", "/arena"))
    assert ["bubblewrap" in page.text for page in pages] == [False] * 3
    assert all("This arena has no sandbox" in page.text for page in (ada.get("/submit"), boss.get("/organiser")))


def test_a_worker_without_a_sandbox_cannot_claim_a_strangers_code_and_validation_comes_first(site):
    new_tournament(site.store)
    site.member("ada").upload()
    first, _ = dispatch(site.store, sandboxed=True)
    run_job(worker_of(site.store, sandbox=None), first)
    with site.store.read() as session:
        job = session.get(JobRow, first)
        assert (job.kind, job.state, job.attempt) == ("validation", "queued", 0)


def test_the_submit_page_lists_what_the_workers_offer(site):
    dispatch(site.store, sandboxed=True)
    page = site.member("ada").get("/submit").text
    assert all(text in page for text in ("arena, numpy 2", "python, g++", "64 MiB packed"))


def test_the_form_and_the_api_refuse_the_same_things_and_store_nothing(site):
    ada = site.member("ada")
    for content, filename, fields, cause in [
        (zipped({"../a.py": ""}), "a.zip", {}, "leads outside"),
        (b"hello", "a.txt", {}, "is not a bot"),
        (b"", "a.py", {}, "is empty"),
        (b"x", "a.py", {"name": "a/b"}, "ad bot name"),
        (b"x", "a.py", {"name": ".."}, "ad bot name"),
        (b"x", "a.py", {"rules": ["poker"], "players": [2]}, "nknown rule set"),
        (b"x", "a.py", {"rules": ["duel"], "players": [3]}, "would enter no game"),
    ]:
        by_api = ada.upload(content, filename, **fields)
        ticks = {"entry": ""} if "rules" in fields else {}
        by_form = ada.post("/submit", file=(io.BytesIO(content), filename), **fields, **ticks)
        assert (by_api.status_code, by_form.status_code) == (400, 400)
        assert cause in by_api.json["error"]
        assert cause in by_form.text
    assert "over the limit of 64 MiB" in ada.upload(bytes(65 << 20)).json["error"]
    with site.store.read() as session:
        assert session.scalar(select(func.count()).select_from(VersionRow)) == 0


@pytest.mark.parametrize("name", ["Zoë #1?", "<img src=x>", "100% a&b"])
def test_any_printable_name_works_in_addresses_and_stays_text(site, name):
    ada = site.member("ada")
    page = ada.get(ada.post("/submit", file=(io.BytesIO(b"x"), f"{name}.py")).location)
    assert (page.status_code, "<img src=x" in page.text) == (200, False)
    assert [bot["name"] for bot in ada.api("GET", "/bots?owner=ada").json["bots"]] == [f"ada/{name}"]


def test_quotas_hold_for_bots_waiting_uploads_and_storage(store):
    site = Site(Settings(quota_bots=2, quota_mib=1), store)
    ada = site.member("ada")
    assert [ada.upload(name=name).status_code for name in "abc"] == [202, 202, 403]
    assert "may have 2 bots" in ada.api("POST", "/remote-bots", json={"name": "c"}).json["error"]
    ada.api("PATCH", "/bots/ada/b", json={"retired": True})
    assert ada.upload(name="c").status_code == 202
    assert ada.api("PATCH", "/bots/ada/b", json={"retired": False}).status_code == 403
    assert "still to be validated" in ada.upload(name="a").json["error"]
    site.give_verdict("ada/a", 1)
    assert "over your 1 MiB" in ada.upload(zipped({"a.py": "", "weights": os.urandom(1 << 20)}), "a.zip").json["error"]
    assert site.member("bob").upload().status_code == 202


def test_uploads_are_limited_by_account_and_not_by_address(site):
    ada = site.member("ada")
    assert [ada.upload(b"").status_code for _ in range(21)] == [400] * 20 + [429]
    assert site.member("bob").upload().status_code == 202
