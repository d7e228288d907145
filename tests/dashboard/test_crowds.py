"""One client must not stop the rest."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
from werkzeug.test import Client

from arena import Rules
from arena.service.rankings import refit
from arena.settings import Settings
from arena.store.models import PoolRow
from arena_dashboard import fair_shares
from benchmarks.support.large_arena import fill
from benchmarks.support.waiting import wait_for
from tests.support import web
from tests.support.stores import new_tournament, open_sqlite_store, play_everything, rows


@pytest.mark.slow
def test_pages_and_the_health_check_answer_while_fifty_downloads_go_unread(user):
    with closing(open_sqlite_store(Settings(data=user.folder / "arena-data"))) as store:
        fill(store, bot_count=24, games=27_700, in_tournament=24)
    address, path = user.serve("dashboard").address, "/api/v1/tournaments/1/records"
    with ExitStack() as stack:
        for _ in range(50):
            reader = stack.enter_context(socket.socket())
            reader.settimeout(60)
            reader.connect((urlsplit(address).hostname, urlsplit(address).port))
            reader.sendall(f"GET {path} HTTP/1.1\r\nHost: arena\r\n\r\n".encode())
            assert reader.recv(12) == b"HTTP/1.1 200"
        assert [web.get(address + page).status_code for page in ("/healthz", "/", "/tournaments/1")] == [200] * 3
        assert web.get(address + path).text.count("\n") == 27_600


def test_one_address_gets_only_some_of_the_turns_and_of_the_threads(monkeypatch):
    monkeypatch.setattr(fair_shares, "OPEN_REQUESTS_BY_ADDRESS", 10)
    release, working = threading.Event(), []

    def app(environ, start_response):
        if environ["PATH_INFO"].startswith("/costly"):
            working.append(environ)
            release.wait(60)
        start_response("200 OK", [])
        return [b""]

    def status(path, address):
        return Client(shared).get(path, environ_base={"REMOTE_ADDR": address}, buffered=True).status_code

    shared = fair_shares.FairShares(app)
    with ThreadPoolExecutor(11) as pool:
        flood = [pool.submit(status, f"/costly-{kind}", "greedy") for kind in "abcdefghijk"]
        wait_for(lambda: any(request.done() for request in flood) and len(working) == 4, "the flood to arrive")
        assert (status("/", "another"), status("/healthz", "greedy"), len(working)) == (200, 200, 4)
        release.set()
    assert sorted(request.result() for request in flood) == [200] * 10 + [429]
    assert status("/", "greedy") == 200


def test_many_reads_of_one_kind_of_page_hold_up_only_each_other():
    release, working, arrived = threading.Event(), [], []

    def app(environ, start_response):
        if "tournaments" in environ["PATH_INFO"]:
            working.append(environ)
            release.wait(60)
        start_response("200 OK", [])
        return [b""]

    def status(path):
        arrived.append(path)
        return Client(shared).get(path, environ_base={"REMOTE_ADDR": "a lab"}, buffered=True).status_code

    shared = fair_shares.FairShares(app)
    with ThreadPoolExecutor(20) as pool:
        flood = [pool.submit(status, f"/api/v1/tournaments/{number}") for number in range(20)]
        wait_for(lambda: len(arrived) == 20 and working, "the flood to arrive")
        meanwhile = status("/rankings"), len(working)
        release.set()
    assert (meanwhile, {request.result() for request in flood}) == ((200, 1), {200})


def test_no_request_of_an_author_fits_a_pool_and_one_that_changes_nothing_marks_none(site, monkeypatch):
    boss = site.member("boss", organiser=True)
    boss.upload()
    site.give_verdict("boss/mybot", 1)
    boss.api("POST", "/tournaments", json={"bots": ["boss/mybot", "greedy"], "deals": 1})
    new_tournament(site.store, deals=1, rules=Rules("classic", 2))
    play_everything(site.store)
    fitted, before = [], rows(site.store, PoolRow.id, PoolRow.changes)
    monkeypatch.setattr(refit, "_refit_pool", lambda _, pool_id: fitted.append(pool_id))
    for unchanged in ({}, {"retired": False, "active_version": 1}):
        boss.api("PATCH", "/bots/boss/mybot", json=unchanged)
    assert rows(site.store, PoolRow.id, PoolRow.changes) == before

    made = boss.api("POST", "/challenges", json={"bot": "boss/mybot", "opponent": "greedy"}).json
    boss.api("PATCH", "/bots/boss/mybot", json={"retired": True})
    assert boss.api("POST", f"/tournaments/{made['id']}/cancel").json["state"] == "cancelled"
    assert (fitted, rows(site.store, PoolRow.id, PoolRow.changes)[1]) == ([], before[1])
    assert [s["bot"] for s in boss.api("GET", "/rankings").json["standings"]] == ["greedy"]
