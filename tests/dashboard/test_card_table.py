"""Replays, watching and playing in a real browser against one real `arena up`."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.bots import bot_text
from tests.support.browser import assert_accessible
from tests.support.site import PASSWORD
from tests.support.user import User

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"
TOURNAMENTS = {"duel": 5, "classic": 6}


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("card-table"))
    user.write(f"{MARKUP}.py", bot_text(f"self.note({MARKUP!r}); view.deck_size > 50 or {{}}[{MARKUP!r}]"))
    user.skip_first_tournaments()
    arena = user.serve()
    arena.setup_link = arena.stdout.readline().split()[-1]
    user.json("tournament", f"{MARKUP}.py", "counter", "greedy", "--deals", 2, "--seed", 1, "--name", MARKUP)
    user.json("tournament", "baiter", "counter", "greedy", "rusher", "--players", 4, "--deals", 1, "--seed", 1)
    arena.user = user
    yield arena
    user.leave()


def open_first_game(arena, page, rules):
    page.goto(f"{arena.address}/tournaments/{TOURNAMENTS[rules]}")
    page.locator("#matches tbody a").last.click()
    page.get_by_role("link", name="Replay").first.click()
    expect(page.locator(".counter")).to_contain_text("0 of")
    return arena.get("/api/v1" + re.search("/games/[0-9/]+", page.url)[0])["record"]


def as_organiser(arena, page):
    page.goto(arena.setup_link or f"{arena.address}/login")
    arena.setup_link = None
    page.get_by_label("Name").fill("boss")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Password").press("Enter")
    expect(page.get_by_role("link", name="Organise", exact=True)).to_be_visible()


@pytest.mark.parametrize("rules", TOURNAMENTS)
def test_a_replay_steps_by_keyboard_to_the_recorded_score(arena, page, rules):
    record, snatches = open_first_game(arena, page, rules), 0
    assert page.locator(".npc .card").count() == (13 if rules == "duel" else 0)
    for _ in record["moves"]:
        page.keyboard.press("ArrowRight")
        if "snatches" in page.locator(".commentary").inner_text():
            expect(page.locator(".snatch")).to_contain_text("snatched by")
            snatches += 1
    assert snatches
    expect(page.locator(".counter")).to_have_text(f"{len(record['moves'])} of {len(record['moves'])}")
    shown = dict(zip(*(page.locator(f".who .{part}").all_inner_texts() for part in ("name", "score")), strict=True))
    assert shown == {bot: f"score {score}" for bot, score in zip(record["bots"], record["scores"], strict=True)}
    assert all(f"{score} point" in page.locator(".result").inner_text() for score in record["scores"])


@pytest.mark.parametrize("rules", TOURNAMENTS)
def test_a_replay_marks_mistakes_and_shows_the_better_move_but_only_for_the_seat_that_is_watched(arena, page, rules):
    open_first_game(arena, page, rules)
    review = arena.get("/api/v1" + re.search("/games/[0-9/]+", page.url)[0] + "/review")
    marked = [move for move in review["moves"] if move["mark"]]
    expect(page.locator(".log .mark")).to_have_count(len(marked))
    for mistake in [move for move in marked if move["move"]]:
        page.get_by_role("button", name="Next mistake").click()
        expect(page.locator(".counter")).to_contain_text(re.compile(f"^{mistake['move']} of"))
        expect(page.locator(".verdict")).to_contain_text(mistake["description"])
        expect(page.locator(".to-move .advice")).to_have_text(f"better: {mistake['best']}")
        if mistake["phase"] == "play":
            assert page.locator(".to-move .hand .advised").all_inner_texts() == mistake["best"].split()[1:]
        elif mistake["best"] not in ("leave", "discard"):
            expect(page.locator(".advised")).to_have_count(1)
    lines = "Chart.getChart(document.querySelector('.chances')).data.datasets.length"
    assert page.evaluate(lines) == len(review["seats"])
    other = (marked[-1]["seat"] + 1) % len(review["seats"])
    page.get_by_label("Whose cards").select_option(str(other))
    assert (page.locator(".advice, .advised").count(), page.evaluate(lines)) == (0, 1)
    assert page.locator(".log .mark").count() == sum(move["seat"] == other for move in marked)
    page.get_by_label("Last move").click()
    expect(page.locator(".verdict span")).to_have_text([re.compile("own moves .* luck")])


def test_a_link_leads_to_a_move_from_one_seat_and_autoplay_goes_on_from_there(arena, page):
    record = open_first_game(arena, page, "classic")
    assert (page.locator(".hand .back").count(), page.locator(".hand .card").count()) == (0, 52)
    page.get_by_label("Whose cards").select_option("2")
    assert page.locator(".hand .back").count() == 39
    drawers = set(re.findall(r"(\w+) draws [\dX]+ from the deck", page.locator(".log").inner_text()))
    assert drawers <= {record["bots"][2]}
    page.get_by_label("Move", exact=True).fill("9")
    table = page.locator(".felt").inner_text()
    page.wait_for_url("**?move=9&seat=2")
    page.reload()
    expect(page.locator(".felt")).to_have_text(table, use_inner_text=True)
    page.keyboard.press(" ")
    expect(page.locator(".counter")).to_contain_text(re.compile("^[1-9][1-9] of"))
    page.get_by_role("button", name="Pause").click()


def test_the_watch_page_goes_on_to_another_game(arena, page):
    page.goto(f"{arena.address}/watch")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    first = page.locator(".permalink").get_attribute("href").partition("?")[0]
    page.get_by_label("Last move").click()
    expect(page.locator(".permalink")).not_to_have_attribute("href", re.compile(first))
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


@pytest.mark.parametrize("rules", TOURNAMENTS)
def test_the_watch_page_fits_a_projector_at_every_move(arena, page, rules):
    open_first_game(arena, page, rules)
    table = re.search("/games/([0-9]+)", page.url)[1]
    page.route(
        "**/games/recent", lambda route: route.fulfill(json={"games": [{"table": table, "deal": 0, "rotation": 0}]})
    )
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(f"{arena.address}/watch")
    expect(page.locator(".seat").first).to_be_visible()
    overruns = """() => Array.from({ length: document.querySelector("[type=range]").max }, () => {
      document.querySelector("[data-go=next]").click();
      return [...document.querySelectorAll("html, .felt")].some((box) => box.scrollHeight > box.clientHeight);
    })"""
    assert set(page.evaluate(overruns)) == {False}


def test_on_a_phone_the_controls_and_the_chosen_seat_show_together_and_every_card_can_be_read(arena, page):
    page.set_viewport_size({"width": 390, "height": 844})
    record = open_first_game(arena, page, "classic")
    page.get_by_label("Whose cards").select_option("2")
    page.get_by_label("Move", exact=True).fill(str(len(record["moves"]) // 2))
    for part in (page.locator(".steering"), page.locator(".seat", has_text=record["bots"][2]).last):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.locator(".covered .card").count()
    assert (
        min(page.locator(".card").evaluate_all("all => all.map(card => parseFloat(getComputedStyle(card).fontSize))"))
        >= 11
    )


def test_after_a_seat_is_chosen_the_arrow_keys_still_change_the_move(arena, page):
    open_first_game(arena, page, "classic")
    seats = page.get_by_label("Whose cards")
    seats.select_option("1")
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        seats.press(key)
    assert (page.locator(".counter").inner_text().split()[0], seats.input_value()) == ("1", "1")
    seats.press("ArrowDown")
    assert (page.locator(".counter").inner_text().split()[0], seats.input_value()) == ("1", "2")


def test_a_tie_on_points_says_that_the_smaller_hand_won(arena, page):
    open_first_game(arena, page, "duel")
    result = """async ([places, held]) => (await import("/static/table.js"))
      .result(["a", "b"], { scores: [7, 7], places }, { seats: held.map((held) => ({ held })) })"""
    assert page.evaluate(result, [[2, 1], [3, 0]]).endswith(
        "a, 7 points · On equal points, the smaller hand wins: 0 to 3."
    )
    assert "smaller hand" not in page.evaluate(result, [[1, 1], [2, 2]])


@pytest.mark.parametrize(("rules", "seats", "opponent"), [("duel", 2, "champion"), ("classic", 3, "greedy")])
def test_a_visitor_plays_a_whole_game_that_survives_a_reload(arena, page, rules, seats, opponent):
    def act(control):
        control.click() if rules == "duel" else control.press("Enter")

    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{arena.address}/play")
    page.get_by_label("Seats").fill(str(seats))
    expect(page.get_by_label("Rules")).to_have_value(rules)
    page.get_by_label("Against").select_option(opponent)
    page.get_by_role("button", name="Deal").click()
    choices, over = (
        page.locator(".viewer button:enabled:not(:text-is('Hint'), :text-is('Play again'))"),
        page.get_by_role("button", name="Play again"),
    )
    for turn in range(1000):
        expect(choices.first.or_(over)).to_be_visible()
        if over.count():
            break
        if turn == 2:
            before = page.locator(".viewer").inner_text()
            page.reload()
            expect(page.locator(".viewer")).to_have_text(before, use_inner_text=True)
        if page.locator(".hand button").count():
            expect(page.get_by_role("button", name="Lay")).to_be_disabled()
            act(choices.first)
        with page.expect_response("**/play/moves") as answer:
            act(choices.last)
        assert answer.value.ok
    assert all(
        f"{score} point" in page.get_by_role("status").inner_text()
        for score in answer.value.json()["outcome"]["scores"]
    )
    page.get_by_role("link", name="Review the game").click()
    # The deal is random, and some games are lost without one clear mistake.
    mistakes = page.locator("section li a")
    expect(mistakes.first.or_(page.get_by_text("You made no clear mistake."))).to_be_visible()
    if mistakes.count():
        mistakes.first.click()
        expect(page.locator(".verdict")).to_contain_text(re.compile("You: .* a (mistake|blunder)"))
    assert_accessible(page)
    page.goto(f"{arena.address}/play")
    over.click()
    expect(choices.first).to_be_visible()
    assert (page.locator(".seat").count(), opponent in page.locator(".felt").inner_text()) == (seats, True)


def deal(arena, page):
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{arena.address}/play")
    page.get_by_role("button", name="Deal").click()
    expect(page.locator(".hand button").first).to_be_visible()


def test_a_hint_chooses_the_cards_and_leaves_the_move_to_the_visitor(arena, page):
    deal(arena, page)
    with page.expect_response("**/play/hint?*") as answer:
        page.get_by_role("button", name="Hint").click()
    best = answer.value.json()["best"]
    expect(page.locator(".to-move .advice")).to_have_text(f"hint: {best}")
    assert page.locator("[aria-pressed=true] .advised").all_inner_texts() == best.split()[1:]
    with page.expect_request("**/play/moves") as sent:
        page.keyboard.press("Enter")
    assert sent.value.post_data_json["move"] == best
    expect(page.locator(".advice")).to_have_count(0)


def lay_a_set(page):
    page.locator(".hand button").first.click()
    page.get_by_role("button", name="Lay").click()


def test_a_move_whose_answer_is_lost_is_sent_again_and_the_game_goes_on(arena, page):
    lost = []

    def lose_the_answer(route):
        lost.append(route.fetch().json())
        route.fulfill(body="")

    deal(arena, page)
    page.route("**/play/moves", lose_the_answer, times=1)
    with page.expect_response(lambda response: response.url.endswith("/moves") and response.text()) as answer:
        lay_a_set(page)
    assert [answer.value.json()] == lost
    expect(page.locator(".viewer button:enabled").first).to_be_visible()


def test_an_old_tab_offers_the_present_game_in_place_of_moving_in_it(arena, page):
    deal(arena, page)
    deal(arena, newer := page.context.new_page())
    with page.expect_response("**/play/moves") as answer:
        lay_a_set(page)
    assert answer.value.json()["stale"]
    page.get_by_role("button", name="Show the present game").click()
    expect(page.locator(".felt")).to_have_text(newer.locator(".felt").inner_text(), use_inner_text=True)


def test_markup_in_names_notes_and_faults_stays_text(arena, page):
    as_organiser(arena, page)
    bot = f"/bots/{quote(MARKUP)}"
    page.goto(f"{arena.address}{bot}?result=forfeited")
    page.get_by_role("link", name="Replay").first.click()
    expect(page.locator(".log")).to_contain_text("forfeits")
    page.locator(".log li", has_text="forfeits").click()
    expect(page.locator(".own-words")).to_contain_text([f"KeyError: '{MARKUP}'"])
    assert MARKUP in page.evaluate("Object.values(Chart.instances)[0].legend.legendItems.map(item => item.text)")
    for path in (page.url.removeprefix(arena.address), "/", "/rankings", "/tournaments/5", bot, "/bots/greedy"):
        page.goto(arena.address + path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img").count() == 0


def test_times_are_in_the_readers_zone(arena, page):
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Kolkata"})
    page.goto(f"{arena.address}/tournaments")
    expect(page.locator("time").first).to_contain_text("5:30")


def test_the_second_click_of_a_double_click_makes_no_move(arena, page):
    deal(arena, page)
    sent = []
    page.on("request", lambda request: request.url.endswith("/moves") and sent.append(request))
    page.locator(".hand button").first.click()
    page.get_by_role("button", name="Lay").dispatch_event("click", {"detail": 2})
    expect(page.get_by_role("button", name="Lay")).to_be_enabled()
    assert sent == []
    with page.expect_request("**/play/moves"):
        page.get_by_role("button", name="Lay").click()


def test_at_four_seats_the_review_does_not_call_its_figure_a_chance_of_winning(arena, page):
    open_first_game(arena, page, "classic")
    expect(page.locator(".verdict")).to_contain_text("chance of finishing above a given rival")


def test_another_language_keeps_the_replays_move_and_names_moves_in_that_language(arena, page):
    open_first_game(arena, page, "duel")
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".counter")).to_contain_text("2 of")
    page.get_by_role("link", name="日本語").click()
    expect(page.locator(".counter")).to_contain_text("2")
    assert "move=2" in page.url
    page.keyboard.press("Home")
    expect(page.locator(".verdict")).to_contain_text("を出す」")
