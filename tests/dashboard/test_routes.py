import json
from contextlib import closing

import pytest

from arena.settings import Settings
from arena.store.database import Store
from arena_dashboard.app import create_app
from arena_dashboard.context import PAGE_SIZE
from tests.support.bots import bot_text
from tests.support.servers import free_port
from tests.support.stores import new_tournament, play_everything

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboard")
    (folder / f"{MARKUP}.py").write_text(bot_text("print('private'); self.note('private'); raise KeyError('private')"))
    settings = Settings(data=folder)
    with closing(Store.open(settings)) as store:
        new_tournament(store, [folder / f"{MARKUP}.py", "greedy", "random"], deals=3, seed="shown")
        play_everything(store)
        for _ in range(PAGE_SIZE):
            new_tournament(store)
        yield create_app(settings, store).test_client()


@pytest.mark.parametrize("query", ["", "?rules=duel&players=2", "?clock=5+0.1", "?clock=5.0%2B0.10"])
def test_the_rankings_default_to_the_duel_on_the_default_clock(client, query):
    ranking = client.get(f"/api/v1/rankings{query}").json
    assert (ranking["rules"], ranking["clock"], ranking["games"]) == ("duel", "5+0.1", 18)
    last = ranking["standings"][-1]
    assert (last["bot"], last["games"], last["forfeits"]) == (MARKUP, 12, 12)
    assert last["low"] < last["elo"] < last["high"]


def test_a_pool_without_games_has_empty_standings(client):
    assert client.get("/api/v1/rankings?players=5&option=free-draw").json["standings"] == []
    assert "No rated games yet" in client.get("/rankings?players=5").text
    assert client.get("/api/v1/pools").json == {
        "pools": [
            {
                "rules": "duel",
                "players": 2,
                "options": [],
                "clock": "5+0.1",
                "games": 18,
                "ladder_target": None,
                "ladder_playing": False,
            }
        ]
    }


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/rankings?rules=poker", 400, "unknown rule set"),
        ("/rankings?players=two", 400, "players must be a whole number"),
        ("/rankings?rules=duel&players=4", 400, "exactly 2 players"),
        ("/rankings?player=4", 400, "did you mean players"),
        ("/rankings?clock=%00", 400, "bad clock"),
        ("/tournaments?page=0", 400, "page"),
        ("/tournaments/999", 404, "no such tournament"),
        ("/tournaments/" + "9" * 30, 404, "no such tournament"),
    ],
)
def test_a_bad_address_names_the_cause_as_a_page_and_as_json(client, path, status, cause):
    page, api = client.get(path), client.get("/api/v1" + path)
    assert (page.status_code, api.status_code) == (status, status)
    assert cause in page.text.lower()
    assert cause in api.json["error"]


def test_a_tournament_has_progress_and_a_cross_table(client):
    report = client.get("/api/v1/tournaments/1").json
    assert (report["finished"], report["games"], report["games_scheduled"]) == (True, 18, 18)
    assert {"bot": "greedy", "opponent": MARKUP, "games": 6, "wins": 6} in report["head_to_head"]
    assert "100%<small>of 6" in client.get("/tournaments/1").text
    assert "0 of 8 games" in client.get("/tournaments/2").text


def test_tournaments_come_in_pages(client):
    first, second = (client.get(f"/api/v1/tournaments?page={page}").json for page in (1, 2))
    assert (len(first["tournaments"]), first["more"]) == (PAGE_SIZE, True)
    assert ([tournament["id"] for tournament in second["tournaments"]], second["more"]) == ([1], False)


@pytest.mark.parametrize(
    "path", ["/", "/rankings", "/tournaments?page=2", "/tournaments/1", f"/rankings?rules={MARKUP}"]
)
def test_a_name_with_markup_stays_text(client, path):
    response = client.get(path)
    assert "&lt;img src=x" in response.text
    assert MARKUP not in response.text
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_a_bots_own_words_are_not_published(client):
    games = client.get("/api/v1/tournaments/1/games").text
    assert json.loads(games.splitlines()[0])["faults"] == [{"seat": 0, "move": 0, "kind": "error"}]
    assert "private" not in games + client.get("/api/v1/tournaments/1").text + client.get("/tournaments/1").text


def test_an_unreachable_database_gives_503_and_a_page_that_says_so(tmp_path):
    settings = Settings(data=tmp_path)
    store = Store.open(settings)
    client = create_app(settings, store).test_client()
    store.engine = Store(Settings(database_url=f"postgresql://arena@127.0.0.1:{free_port()}/arena")).engine
    assert client.get("/healthz").status_code == 503
    assert "The database cannot be reached" in client.get("/").text
