"""Reviews in a running arena: of a replay, of a bot's latest games, and of a visitor's game."""

import pytest

from arena import Record
from arena.lab.review.game import review_game
from arena.service.job_handlers import run_job
from arena.service.jobs import leases
from arena.service.reviews import latest_games
from arena.store.models import JobRow, RatingRow, ReviewRow
from arena_dashboard import rate_limits
from tests.dashboard.test_play import move
from tests.support.course import ok, refusal
from tests.support.site import embedded_game
from tests.support.stores import change, dispatch, new_tournament, on_sqlite_only, play_everything, rows, worker_of

REVIEW = "/bots/red/bot/review?contest=course"


@pytest.fixture
def played(playing_course):
    """A course in which red/bot has four released games."""
    playing_course.upload("ada")
    playing_course.announce(bots=["red/bot", "greedy"])
    playing_course.play()
    return playing_course


def review_jobs(store):
    return [state for _, kind, state in rows(store, JobRow.id, JobRow.kind, JobRow.state) if kind == "review"]


def test_an_owner_gets_the_habits_of_the_latest_games_and_no_rating_moves(played):
    ada, ratings = played["ada"], rows(played.store, RatingRow.version_id, RatingRow.stored_rating, by=1)
    assert ok(ada.api("GET", REVIEW))["state"] == "none"
    assert "Review its latest games" in ada.get("/bots/red/bot?contest=course").text
    assert [ok(ada.api("POST", REVIEW))["state"] for _ in range(2)] == ["waiting"] * 2
    played.play()
    report = ok(played["bob"].api("GET", REVIEW))["report"]
    assert (report["games"], review_jobs(played.store)) == (4, ["done"])
    assert rows(played.store, RatingRow.version_id, RatingRow.stored_rating, by=1) == ratings

    worst = report["mistakes"][0]
    address = "/games/{table}/{deal}/{rotation}".format(**worst)
    assert ok(ada.api("GET", address))["bots"][worst["seat"]]["bot"] == "red/bot"
    assert ok(ada.api("GET", f"{address}/review"))["moves"][worst["move"]].items() <= worst.items()
    habit = report["habits"][0]["description"]
    pages = [(person, path) for person in ("ada", "tutor", "cy") for path in ("/bots/red/bot?contest=course", REVIEW)]
    assert [habit in played[person].get(path).text for person, path in pages] == [True] * 4 + [False] * 2


def test_it_is_made_again_only_for_new_released_games(played):
    def reviewed():
        ok(played["ada"].api("POST", REVIEW))
        played.play()
        return ok(played["ada"].api("GET", REVIEW))["report"]["games"], len(review_jobs(played.store))

    assert reviewed() == reviewed() == (4, 1)
    hidden = played.announce(bots=["red/bot", "counter"], audience="staff", deals=1)
    played.play()
    assert reviewed() == (4, 1)
    assert [played[name].get("/api/v1/games/2/0/0/review").status_code for name in ("ada", "tutor")] == [404, 200]
    ok(played.release(hidden))
    assert reviewed() == (6, 2)


def test_a_review_goes_after_all_games_and_is_never_queued_ahead(played):
    store = played.store
    ok(played["ada"].api("POST", REVIEW))
    new_tournament(store, deals=1)
    (heat,) = dispatch(store)
    assert (dispatch(store), review_jobs(store)) == ([], ["planned"])
    run_job(worker_of(store), heat)
    assert (len(dispatch(store)), review_jobs(store)) == (1, ["queued"])


@on_sqlite_only
def test_a_team_has_a_quota_of_waiting_reviews_and_an_account_a_rate(played, monkeypatch):
    monkeypatch.setattr(latest_games, "MAX_WAITING_REVIEWS", 1)
    monkeypatch.setattr(rate_limits.BOT_REVIEWS, "rate", "2 per hour")
    played.announce(bots=["red/bot", "greedy"], rules="classic", deals=1)
    played.play()
    ok(played["ada"].api("POST", REVIEW))
    classic = f"{REVIEW}&rules=classic"
    assert refusal(played["bob"].api("POST", classic)) == (403, "1 of your reviews are still to be made: wait for them")
    assert refusal(played["ada"].api("POST", f"{REVIEW}&players=3")) == (
        400,
        "that version has no released games in this pool to review",
    )
    assert refusal(played["ada"].api("POST", classic))[0] == 429
    ok(played["tutor"].api("POST", classic))


@on_sqlite_only
def test_a_review_that_failed_says_so_and_can_be_asked_for_again(played):
    ok(played["ada"].api("POST", REVIEW))
    change(played.store, JobRow, JobRow.kind == "review", state="failed", failures=leases.MAX_FAILURES)
    assert "failed to make the review" in played["ada"].get(REVIEW).text
    assert "red/bot" in played.boss.get("/organiser").text.partition('id="failed"')[2].partition("</section>")[0]
    assert played["ada"].post(REVIEW).status_code == 302
    played.play()
    assert (review_jobs(played.store), len(rows(played.store, ReviewRow.job_id))) == (["failed", "done"], 1)


def test_a_contest_can_switch_review_off(played):
    ada = played["ada"]
    ok(ada.api("POST", REVIEW))
    played.play()
    assert "data-review-url" in ada.get("/games/1/0/0").text
    ok(played.boss.api("PATCH", played.path, json={"review": False}))
    off = 403, "review is switched off in the contest course"
    asked = [("GET", REVIEW), ("POST", REVIEW), ("GET", "/games/1/0/0/review")]
    assert [refusal(ada.api(*request)) for request in asked] == [off] * 3
    assert "data-review-url" not in ada.get("/games/1/0/0").text
    assert "habits" not in ada.get("/bots/red/bot?contest=course").text
    assert played.boss.post(f"{played.path}/staff").status_code == 302
    assert ok(ada.api("GET", REVIEW))["state"] == "done"


@on_sqlite_only
def test_a_games_review_is_that_of_its_record_and_is_rate_limited(site, monkeypatch):
    monkeypatch.setattr(rate_limits.ADVICE, "rate", "1 per hour")
    new_tournament(site.store, deals=1)
    play_everything(site.store)
    visitor = site.visitor()
    expected = review_game(Record.from_json(visitor.api("GET", "/tournaments/1/records").text.splitlines()[0]))
    assert visitor.api("GET", "/games/1/0/0/review").json == expected.as_json()
    assert visitor.api("GET", "/games/1/0/0/review").status_code == 429
    assert visitor.get("/games/1/0/0").status_code == 200


def hint(visitor, game):
    return visitor.get(f"/play/hint?game={game['id']}&number={game['moves']}")


def test_a_visitor_who_follows_every_hint_gets_a_clean_review_but_not_before_the_end(site):
    visitor = site.visitor()
    assert visitor.get("/play/review").status_code == 404
    visitor.post("/play", opponent="champion")
    first = game = embedded_game(visitor.get("/play"))
    while game["legal"]:
        assert visitor.get("/play/review").status_code == 404
        game = move(visitor, game, hint(visitor, game).json["best"]).json
    assert (hint(visitor, first).json["stale"], hint(visitor, game).json) == (True, {"error": "the game is over"})
    assert hint(site.visitor(), game).json["stale"]
    page = visitor.get("/play/review")
    assert "You made no clear mistake" in page.text
    assert {reviewed["loss"] for reviewed in embedded_game(page)["review"]["moves"]} == {0}


@on_sqlite_only
def test_the_default_contests_setting_switches_hints_off(site):
    visitor = site.visitor()
    visitor.post("/play")
    ok(site.member("boss", organiser=True).api("PATCH", "/contests/default", json={"review": False}))
    page = visitor.get("/play")
    assert ("hint" in page.text, hint(visitor, embedded_game(page)).status_code) == (False, 403)
