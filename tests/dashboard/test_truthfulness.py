"""Pages and answers say what is true."""

import csv
import io
import re
from dataclasses import replace

from arena import Rules
from arena.competition.pool import Pool
from arena.service.jobs import heartbeats
from arena.service.permissions import OPERATOR, VISITOR
from arena.service.rankings import history
from arena.service.rankings.reports import ranking
from arena.service.rankings.standings_csv import standings_csv
from arena.service.tournaments.challenge import challenge
from arena.service.tournaments.reports import report
from arena.store.models import HistoryRow
from tests.support.archives import zipped
from tests.support.bots import DUEL
from tests.support.stores import OFFER, dispatch, new_tournament, on_sqlite_only, play_everything, rows

CLASSIC = "rules=classic&players=4"


def every_game(person, query):
    games, page = [], 1
    while (answer := person.api("GET", f"/games?{query}&page={page}").json)["games"]:
        games += [{bot["bot"]: bot["place"] for bot in game["bots"]} for game in answer["games"]]
        page += 1
    return games


def test_below_keeps_the_games_in_which_that_opponent_finished_above(site):
    new_tournament(site.store, ["greedy", "random", "rusher", "counter"], 8, "seed", Rules("classic", 4))
    play_everything(site.store)
    visitor, query = site.visitor(), f"{CLASSIC}&bot=greedy&opponent=rusher"
    games = every_game(visitor, query)
    below, lost = (every_game(visitor, f"{query}&result={result}") for result in ("below", "lost"))
    assert below == [places for places in games if places["rusher"] < places["greedy"]]
    assert lost == [places for places in games if places["greedy"] > 1]
    assert 0 < len(below) < len(lost)
    assert every_game(visitor, f"{CLASSIC}&bot=greedy&result=below") == lost
    assert "opponent=rusher&amp;result=below#games" in visitor.get("/bots/greedy").text


def test_a_bot_that_has_only_played_challenges_has_its_games_listed(site):
    boss = site.member("boss", organiser=True)
    boss.upload()
    site.give_verdict("boss/mybot", 1)
    challenge(site.store, boss.account, "boss/mybot", "greedy", DUEL, 3)
    play_everything(site.store)
    games = every_game(boss, "bot=boss/mybot&opponent=greedy")
    below = [places for places in games if places["greedy"] < places["boss/mybot"]]
    assert (len(games), every_game(boss, "bot=boss/mybot&opponent=greedy&result=below")) == (6, below)
    assert len(boss.api("GET", "/bots/boss/mybot/records?opponent=greedy&result=below").json["records"]) == len(below)
    assert boss.get("/bots/boss/mybot").text.count(">Replay") == 6


def test_bots_that_are_exactly_level_share_the_place_and_neither_wins_alone(site):
    new_tournament(site.store, ["greedy", "greedy"], deals=2)
    play_everything(site.store)
    visitor = site.visitor()
    answer = visitor.api("GET", "/tournaments/1").json
    assert (answer["winner"], answer["winners"]) == (None, ["greedy", "greedy#2"])
    assert [standing["rank"] for standing in answer["standings"]] == [1, 1]
    sheet = csv.DictReader(io.StringIO(visitor.api("GET", "/tournaments/1/standings.csv").text.lstrip("\ufeff")))
    assert [line["place"] for line in sheet] == ["1", "1"]
    page = visitor.get("/tournaments/1").text
    assert ("share first place" in page, re.findall('class="step">(.)', page)) == (True, ["1", "1"])


def test_a_trend_compares_only_ratings_that_were_on_one_scale(store, monkeypatch):
    monkeypatch.setattr(history, "PROVISIONAL_MARGIN", 10_000)
    new_tournament(store, ["counter", "rusher"], deals=4, seed="apart")
    play_everything(store)
    on_their_own = [elo for (elo,) in rows(store, HistoryRow.elo)]
    new_tournament(store, ["greedy", "rusher"], deals=4, seed="joined")
    play_everything(store)
    standings = ranking(store, VISITOR, Pool(DUEL)).standings
    assert not {standing.elo for standing in standings} & set(on_their_own)
    assert [standing.trend for standing in standings] == [0] * 3
    curve = history.rating_curve(store, VISITOR, Pool(DUEL), standings[0], 10)
    assert {point.elo for point in curve} == {standings[0].elo}


def test_without_a_scheduler_nothing_is_said_to_wait_for_a_worker(site):
    with site.store.write() as session:
        heartbeats.beat(session, heartbeats.Service("worker", "worker", 1, True, OFFER))
    number = new_tournament(site.store)
    assert "start a scheduler" in site.member("ada").upload().json["summary"]
    assert site.visitor().api("GET", f"/tournaments/{number}").json["waiting_for"] == "a scheduler"
    dispatch(site.store, slots=2, sandboxed=True)
    assert report(site.store, OPERATOR, number).waiting_for is None


@on_sqlite_only
def test_a_spreadsheet_gets_an_apostrophe_only_before_what_it_would_run(store):
    new_tournament(store, deals=1)
    play_everything(store)
    standing = report(store, OPERATOR, 1).standings[0]
    plain, formulas = ["20231234", "marco2", "true", "_x", "1-2"], ["=1+1", "+1", "-x", "@SUM(A1)", " =1", "\uff1d1"]
    lines = standings_csv([replace(standing, owner=name) for name in plain + formulas], 2).splitlines()
    assert [line["owner"] for line in csv.DictReader(lines)] == plain + [f"'{name}" for name in formulas]


def test_a_message_that_begins_with_a_name_keeps_it(site):
    ada = site.member("ada")
    ada.post("/remote-bots", remote_name="athome")
    assert "Sorry, ada/athome is a remote bot" in ada.post("/submit", file=(io.BytesIO(b"x"), "athome.py")).text
    broken = io.BytesIO(zipped({"bot.toml": "run ="}))
    assert "Sorry, bot.toml is not valid" in ada.post("/submit", file=(broken, "a.zip")).text
