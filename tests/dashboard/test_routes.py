import json
import re
from contextlib import closing

import pytest

from arena.game.records import Record
from arena.game.replay import game_before
from arena.reasons import Code, Reason
from arena.service.rankings.history import age_trends
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import HistoryRow, JobRow, RatingRow
from arena_dashboard.app import create_app
from arena_dashboard.context import PAGE_SIZE
from arena_dashboard.pages import rankings
from benchmarks.support.servers import free_port
from tests.support.bots import bot_text
from tests.support.stores import change, dispatch, new_tournament, play_everything, rows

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
        ("/matches/" + "9" * 30, 404, "no such match"),
        ("/games/1/0/" + "9" * 30, 404, "no such game"),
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
    "path",
    [
        "/",
        "/rankings",
        "/tournaments?page=2",
        "/tournaments/1",
        "/matches/1",
        "/games/1/0/0",
        f"/bots/{MARKUP}",
        "/bots/greedy",
        f"/rankings?q={MARKUP}",
        f"/rankings?rules={MARKUP}",
    ],
)
def test_a_name_with_markup_stays_text(client, path):
    response = client.get(path)
    assert "&lt;img src=x" in response.text
    assert MARKUP not in response.text
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_a_bots_own_words_are_not_published(client):
    games = client.get("/api/v1/tournaments/1/records").text
    assert json.loads(games.splitlines()[0])["faults"] == [{"seat": 0, "move": 0, "kind": "error"}]
    assert "private" not in games + client.get("/api/v1/tournaments/1").text + client.get("/games/1/0/0").text


def test_an_unreachable_database_gives_503_and_a_page_that_says_so(tmp_path):
    settings = Settings(data=tmp_path)
    store = Store.open(settings)
    client = create_app(settings, store).test_client()
    vars(store).update(vars(Store(Settings(database_url=f"postgresql://arena@127.0.0.1:{free_port()}/arena"))))
    assert client.get("/healthz").status_code == 503
    assert "Sorry, the database cannot be reached" in client.get("/").text


def names_on(response):
    return re.findall(r'<a href="/bots/([^"?]+)', response.text.split('class="standings"')[1].split("</table>")[0])


def test_a_ranking_is_sorted_searched_and_paged(client, monkeypatch):
    assert names_on(client.get("/rankings?sort=-bot"))[:2] == ["random", "greedy"]
    assert names_on(client.get("/rankings?sort=elo")) == names_on(client.get("/rankings"))[::-1]
    found = client.get("/rankings?q=+RAND")
    assert (names_on(found), "being measured" in found.text) == (["random"], True)
    assert "No bot here" in client.get("/rankings?q=%25").text
    assert "sort is one of" in client.get("/rankings?sort=luck").text
    monkeypatch.setattr(rankings, "STANDINGS_A_PAGE", 1)
    second = client.get("/rankings?sort=-elo&page=2")
    assert (names_on(second), "/rankings?sort=-elo&amp;page=3" in second.text) == (["random"], True)


def test_a_bots_style_and_games_agree_with_its_records(client):
    records = map(Record.from_json, client.get("/api/v1/tournaments/1/records").text.splitlines())
    played = [(game_before(r, len(r.moves)), r.names.index("random"), r) for r in records if "random" in r.names]
    profile = client.get("/api/v1/rankings/profile?bot=random").json
    events = [event for game, seat, _ in played for event in game.events if event.seat == seat]
    assert profile["style"]["snatches"] == round(sum(event.kind == "snatch" for event in events) / 12, 3)
    assert profile["style"]["goes_out"] == round(sum(not game.hands[seat] for game, seat, _ in played) / 12, 3)
    assert dict(profile["style"]["set_sizes"])["2"] == sum(e.kind == "play" and len(e.cards) == 2 for e in events)
    assert sum(count for _, count in profile["style"]["scores"]) == sum(r["games"] for r in profile["opponents"]) == 12

    def games(query):
        return len(client.get(f"/api/v1/games?{query}").json["games"])

    assert games("bot=random&result=lost") == sum(record.places[seat] > 1 for _, seat, record in played)
    assert (games("bot=random&opponent=greedy"), games("bot=random&result=forfeited")) == (6, 0)
    assert games(f"bot={MARKUP}&result=forfeited") == 12
    assert "did you mean greedy" in client.get("/bots/random?opponent=gredy").text


def test_the_trend_is_the_change_since_a_day_ago(site):
    for _ in range(2):
        new_tournament(site.store, ["greedy", "rusher"], deals=2)
        play_everything(site.store)
        change(site.store, HistoryRow, at=HistoryRow.at - 90_000, elo=1400, low=1390, high=1410)
    assert [s["trend"] for s in site.visitor().api("GET", "/rankings").json["standings"] if s["bot"] == "greedy"] == [
        100
    ]


@pytest.mark.parametrize(("host", "flag"), [("127.0.0.1:81", ""), ("school.example:81", " --insecure")])
def test_submit_has_commands_with_this_servers_address(site, host, flag):
    cookie = site.member("ada").client.get_cookie("arena_session").value
    page = site.app.test_client(use_cookies=False).get(
        "/submit", headers={"Host": host, "Cookie": f"arena_session={cookie}"}
    )
    assert f"arena login http://{host} --name ada{flag}\n" in page.text


def test_the_old_guide_leads_to_the_workshop_whose_policy_allows_no_inline_script_and_no_other_site(client):
    page = client.get("/write-a-bot", follow_redirects=True)
    policy = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    assert (page.request.path, page.headers["Content-Security-Policy"]) == ("/workshop", policy)


def test_every_link_in_the_manual_leads_to_a_page_and_a_heading(client):
    pages, waiting = {}, {"/manual"}
    while waiting:
        answer = client.get(path := waiting.pop())
        assert answer.status_code == 200, path
        pages[path] = answer.text
        waiting |= set(re.findall('href="(/manual/[^"#?]*)["#]', answer.text)) - pages.keys()
    anchors = {found for text in pages.values() for found in re.findall('href="(/manual/[^"#?]*)#([^"]*)"', text)}
    assert (len(pages) > 15, len(anchors) > 40) == (True, True)
    assert [(path, anchor) for path, anchor in anchors if f'id="{anchor}"' not in pages[path]] == []
    assert [path for path, text in pages.items() if re.search('href="(?!/|#|https://)', text)] == []
    assert "チュートリアル</h1>" in client.get("/manual/tutorial?lang=ja").text
    assert {
        client.get(path).status_code for path in ("/manual/..", "/manual/tutorial.ja", "/editor/../widget.css")
    } == {404}


def test_the_ranking_opens_with_four_columns_and_has_the_rest_on_request(client):
    def columns(path):
        head = re.search('<table class="standings">.*?</thead>', client.get(path).text, re.DOTALL)[0]
        return re.sub("<[^>]*>", "", head).split()

    assert columns("/rankings?lang=en") == ["#", "Bot", "Elo", "Games"]
    assert {"interval", "Places", "Trend"} < set(columns("/rankings?details=1"))


def test_the_organiser_sees_workers_the_queue_and_why_matches_failed(site):
    new_tournament(site.store, deals=2000)
    first, _ = dispatch(site.store)
    change(site.store, JobRow, JobRow.id == first, state="failed", error=Reason(Code.TEXT, text="<b>disk full"))
    dispatch(site.store)
    page = site.member("boss", organiser=True).get("/organiser").text
    assert all(
        text in page for text in ("&lt;b&gt;disk full", "0 of 1", "To get one, install bubblewrap", ">tournament<")
    )


def test_a_trend_fades_in_a_pool_at_rest(site):
    new_tournament(site.store, ["greedy", "rusher"], deals=2)
    play_everything(site.store)
    change(site.store, HistoryRow, at=HistoryRow.at - 90_000, low=HistoryRow.elo, high=HistoryRow.elo)
    change(site.store, RatingRow, trend=80)
    age_trends(site.store)
    dispatch(site.store)
    assert rows(site.store, RatingRow.trend) == [(0,), (0,)]


def test_a_game_with_two_copies_of_a_bot_is_listed_once(site):
    new_tournament(site.store, ["greedy", "greedy", "random"], deals=1)
    play_everything(site.store)
    assert len(site.visitor().api("GET", "/games?bot=greedy").json["games"]) == 6
    assert "without any game" not in site.visitor().get("/tournaments/1?page=2").text
