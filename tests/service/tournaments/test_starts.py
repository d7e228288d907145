"""Starting at a set time or by a cron line, and who then plays."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from arena.service.tournaments.start import MAX_RUNNING_OF_A_SERIES, start_due
from arena.store.database import Store
from arena.store.models import BotRow, PoolRow, TableRow, TournamentRow, VersionRow
from tests.support.stores import change, play_everything, rows

pytestmark = pytest.mark.slow

TOMORROW = f"{datetime.now(UTC) + timedelta(days=1):%Y-%m-%d %H:%M}"


@pytest.fixture
def boss(site):
    return site.member("boss", organiser=True)


def announce(boss, **body):
    response = boss.api("POST", "/tournaments", json={"deals": 1, **body})
    assert response.status_code == 201, response.json
    return response.json


def tick(store, now):
    with store.write(exclusive=True) as session:
        start_due(session, now)


def pinned(boss, number=1):
    return {p["bot"]: p["version"] for p in boss.api("GET", f"/tournaments/{number}").json["participants"]}


def test_before_the_start_it_shows_its_size_its_rule_and_the_hash_but_not_the_seed(site, boss):
    preview = boss.api("POST", "/tournaments/preview", json={"at": TOMORROW, "deals": 7}).json
    assert rows(site.store, PoolRow.id) == rows(site.store, BotRow.id) == []
    made = announce(boss, at=TOMORROW, deals=7, bots=["greedy", "rusher"], challengers=["rusher", "random"])
    assert (made["state"], made["seed"], len(made["seed_hash"])) == ("scheduled", None, 64)
    assert (made["forecast"]["tables"], made["forecast"]["games"], preview["starts"]) == (2, 28, [made["starts_at"]])
    page = site.visitor().get("/tournaments/1").text
    assert all(
        text in page for text in ("The challenger with the highest Elo", "mean score", "28 games, under a minute")
    )
    assert rows(site.store, TournamentRow.secret)[0][0] not in page
    tick(site.store, made["starts_at"] - 1)
    assert rows(site.store, TableRow.id) == []
    tick(site.store, made["starts_at"])
    play_everything(site.store)
    played = boss.api("GET", "/tournaments/1").json
    best = next(s["bot"] for s in played["standings"] if s["bot"] != "greedy")
    assert (played["winner"], played["games"], len(played["head_to_head"])) == (best, 28, 4)


def test_the_start_is_a_deadline_for_uploads_and_waits_for_their_verdicts(site, boss):
    start = announce(boss, at=TOMORROW, bots=["greedy"], open=True)["starts_at"]
    ada, bob, eve = (site.member(name) for name in ("ada", "bob", "eve"))
    for author in (ada, bob, bob, eve):
        author.upload()
    change(site.store, VersionRow, VersionRow.id > 3, created_at=start + 1)
    for name, number in ("bob/mybot", 1), ("bob/mybot", 2), ("eve/mybot", 1):
        site.give_verdict(name, number)
    tick(site.store, start + 60)
    assert pinned(boss) == {}
    site.give_verdict("ada/mybot", 1)
    tick(site.store, start + 61)
    assert pinned(boss) == {"greedy": 1, "ada/mybot": 1, "bob/mybot": 1}


def test_an_upload_that_could_not_play_does_not_delay_the_start_and_a_lone_challenger_wins_nothing(site, boss):
    site.member("ada").upload()
    tick(site.store, announce(boss, at=TOMORROW, bots=["greedy"], challengers=["random"])["starts_at"])
    play_everything(site.store)
    report = boss.api("GET", "/tournaments/1").json
    assert (report["state"], report["winner"], report["win_rule"][:11]) == ("finished", None, "Nobody wins")


def test_it_waits_for_a_verdict_however_long_that_takes_and_too_few_bots_cancel_it(site, boss):
    site.member("ada").upload()
    start = announce(boss, at=TOMORROW, bots=["greedy", "ada/mybot"])["starts_at"]
    tick(site.store, start + 86400)
    assert boss.api("GET", "/tournaments/1").json["state"] == "scheduled"
    site.give_verdict("ada/mybot", 1, passed=False)
    tick(site.store, start + 86400)
    report = boss.api("GET", "/tournaments/1").json
    assert report["state"] == "cancelled"
    assert "too few bots" in report["notes"][0]
    assert "ada/mybot cannot play: it had no version that passed" in site.visitor().get("/tournaments/1").text


@pytest.mark.parametrize(
    ("eve", "slots"),
    [
        ("2031-03-29 02:30+01", ["2031-03-30 03:00+02", "2031-03-31 02:30+02"]),
        ("2031-10-25 02:30+02", ["2031-10-26 02:30+02", "2031-10-27 02:30+01"]),
    ],
)
def test_two_schedulers_that_restart_fire_each_slot_once_across_a_change_of_the_clocks(site, boss, eve, slots):
    def scheduler(now):
        with closing(Store(site.settings)) as restarted:
            tick(restarted, now)

    announce(boss, cron="30 2 * * *", timezone="Europe/Berlin", bots=["greedy", "random"])
    expected = [datetime.fromisoformat(slot).timestamp() for slot in (eve, *slots)]
    change(site.store, TournamentRow, starts_at=expected[0])
    with ThreadPoolExecutor(2) as pool:
        for now in sorted(slot + 60 * minutes for slot in expected for minutes in (-40, 0, 10, 40, 60, 70)):
            list(pool.map(scheduler, [now, now]))
            started = [
                at for at, state in rows(site.store, TournamentRow.starts_at, TournamentRow.state) if state == "running"
            ]
            assert started == [slot for slot in expected if slot <= now]
    assert len(rows(site.store, TableRow.id)) == 3
    assert len(set(rows(site.store, TournamentRow.secret))) == 4


def test_a_series_neither_piles_up_nor_makes_up_every_missed_slot_and_ends_when_its_next_is_cancelled(site, boss):
    start = announce(boss, cron="* * * * *", bots=["greedy", "random"])["starts_at"]
    for hour in range(1, 9):
        tick(site.store, start + 3600 * hour)
    assert rows(site.store, TournamentRow.state) == [("running",)] * MAX_RUNNING_OF_A_SERIES + [("scheduled",)]
    boss.api("POST", f"/tournaments/{MAX_RUNNING_OF_A_SERIES + 1}/cancel")
    play_everything(site.store)
    tick(site.store, start + 86400)
    assert len(rows(site.store, TournamentRow.id)) == MAX_RUNNING_OF_A_SERIES + 1


BAD_REQUESTS = [
    ({"at": "2020-01-01 10:00"}, "is in the past"),
    ({"at": "9999-12-31 23:59"}, "more than two years away"),
    ({"at": "0001-01-01 00:00", "timezone": "Asia/Tokyo"}, "bad start time"),
    ({"at": "tomorrow"}, "write it as YYYY-MM-DD HH:MM"),
    ({"at": "2031-03-30 02:30", "timezone": "Europe/Berlin"}, "does not exist in Europe/Berlin"),
    ({"at": "2031-10-26 02:30", "timezone": "Europe/Berlin"}, "comes twice"),
    ({"at": TOMORROW, "cron": "* * * * *"}, "not both"),
    ({"cron": "61 * * * *"}, "(bad minute)"),
    ({"cron": "* * * * * *"}, "needs five fields"),
    ({"cron": "0 0 30 2 *"}, "bad cron line"),
    ({"cron": "*/0 * * * *"}, "bad cron line"),
    ({"cron": ""}, "bad cron line"),
    ({"timezone": "Berlin"}, "did you mean Europe/Berlin?"),
    ({"timezone": "GMT+9"}, "is called Etc/GMT-9, with the opposite sign"),
    ({"timezone": "UTC-05:00"}, "is called Etc/GMT+5, with the opposite sign"),
    ({"at": TOMORROW[:10]}, "has no time of day"),
    ({"at": TOMORROW[:10], "pass_mark": 0.5, "bots": ["greedy"]}, "has no time of day"),
    ({"timezone": "../../etc/passwd"}, "unknown time zone"),
    ({"bots": ["greedy"]}, "too few bots"),
    ({"bots": ["greedy"], "at": TOMORROW}, "too few bots"),
    ({"bots": [], "challengers": ["greedy"]}, "a challenger needs 1 others, not 0"),
    ({"bots": ["greedy", "gredy"]}, 'no bot called "gredy"'),
    ({"bots": ["greedy"] * 1001}, "at most 1,000"),
    ({"deals": 10**30}, "from 1 to 1,000,000"),
    ({"players": 10**30}, "from 2 to 5"),
    ({"name": "a\0b"}, "printable"),
    ({"forfeit_limit": 10}, "such as 0.6 for 60%"),
    ({"wait_minutes": -1}, "wait_minutes must be a whole number from 0"),
]


def test_a_bad_request_gets_a_clear_message_and_stores_nothing(site, boss):
    for body, cause in BAD_REQUESTS:
        for path in ("/tournaments", "/tournaments/preview"):
            response = boss.api("POST", path, json=body)
            assert (response.status_code in (400, 404), cause in response.json["error"]) == (True, True), response.json
    assert rows(site.store, TournamentRow.id) == rows(site.store, PoolRow.id) == rows(site.store, BotRow.id) == []


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--at", "2020-01-01 10:00"], "is in the past"),
        (["--cron", "daily"], "bad cron line"),
        (["--cron", "0 0 * * *", "--seed", "1"], "takes no seed"),
        (["--players", 3], "too few bots"),
        ([*["random"] * 10, "--deals", 1_000_000], "the limit is 100,000,000"),
    ],
)
def test_the_command_refuses_the_same_and_stores_nothing(user, flags, cause):
    result = user.run("tournament", "mybot.py", "greedy", *flags)
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
    if (user.folder / "arena-data").exists():
        assert user.query("SELECT id FROM bots UNION SELECT id FROM tournaments") == []
    else:
        assert "there is no arena in" in user.run("organise", "list").stderr
