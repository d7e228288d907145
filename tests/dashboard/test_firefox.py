"""The pages with scripts in Firefox. Playwright cannot drive Debian's build, so these use Selenium."""

import re
import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.support.bots import bot_text
from tests.support.site import PASSWORD
from tests.support.user import User

pytestmark = pytest.mark.slow

TABLES = {"duel": 2, "classic": 4}


class Firefox(webdriver.Firefox):
    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def until(self, condition):
        return WebDriverWait(self, 90, 0.05, [StaleElementReferenceException]).until(lambda _: condition())

    def one(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def sees(self, selector, pattern):
        self.until(lambda: any(re.search(pattern, found.text) for found in self.all(selector)))

    def press(self, text):
        self.until(
            lambda: self.find_element(By.XPATH, f"//*[self::a or self::button][normalize-space()='{text}']")
        ).click()


@pytest.fixture(scope="module")
def firefox():
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("Firefox or geckodriver is not installed")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "localhost,127.0.0.1")
        with Firefox(options, webdriver.FirefoxService(driver)) as browser:
            browser.set_window_size(1280, 1000)
            yield browser


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("firefox"))
    user.skip_first_tournaments()
    arena = user.serve()
    arena.user, arena.games = user, {}
    for rules, seats in TABLES.items():
        user.json(
            "tournament",
            *["counter", "greedy", "baiter", "rusher"][:seats],
            "--players",
            seats,
            "--deals",
            1,
            "--seed",
            1,
        )
        arena.games[rules] = "/games/{table}/0/0".format(**arena.get("/api/v1/games/recent")["games"][0])
    yield arena
    user.leave()


@pytest.mark.parametrize("rules", TABLES)
def test_a_replay_steps_by_keyboard_to_the_recorded_score_and_shows_its_review(arena, firefox, rules):
    record = arena.get(f"/api/v1{arena.games[rules]}")["record"]
    firefox.get(arena.address + arena.games[rules])
    firefox.sees(".verdict", "chance of winning" if rules == "duel" else "chance of finishing above")
    assert len(firefox.all(".npc .card")) == (13 if rules == "duel" else 0)
    Select(seats := firefox.one(".steering select")).select_by_value("1")
    assert len(firefox.all(".hand .back")) == (11 if rules == "duel" else 39)
    seats.send_keys(Keys.ARROW_RIGHT * len(record["moves"]))
    firefox.sees(".counter", f"^{len(record['moves'])} of")
    shown = {
        name.text: score.text for name, score in zip(firefox.all(".who .name"), firefox.all(".who .score"), strict=True)
    }
    assert shown == {bot: f"score {score}" for bot, score in zip(record["bots"], record["scores"], strict=True)}
    assert seats.get_attribute("value") == "1"
    firefox.until(lambda: firefox.current_url.endswith(f"?move={len(record['moves'])}&seat=1"))
    firefox.refresh()
    firefox.sees(".verdict", "own moves .* luck")


@pytest.mark.parametrize(("seats", "rules"), [(2, "duel"), (3, "classic")])
def test_a_visitor_plays_a_whole_game_that_survives_a_reload(arena, firefox, seats, rules):
    def choices():
        return firefox.until(lambda: firefox.all(".viewer button:enabled:not(.second), .prompt a"))

    firefox.delete_all_cookies()
    firefox.get(f"{arena.address}/play")
    firefox.one("[name=players]").clear()
    firefox.one("[name=players]").send_keys(str(seats))
    assert firefox.one("[name=rules]").get_attribute("value") == rules
    firefox.press("Deal")
    for turn in range(1000):
        if choices()[0].text == "Review the game":
            break
        if turn == 2:
            before = firefox.one(".felt").text
            firefox.refresh()
            firefox.until(lambda: firefox.one(".felt").text == before)  # noqa: B023
        if firefox.all(".hand button"):
            choices()[0].click()
        choices()[-1].click()
    firefox.sees(".prompt", "points")
    firefox.press("Review the game")
    firefox.sees(".verdict", "You: |Another seat")


def test_an_author_sees_a_failed_and_then_a_passed_validation(arena, firefox, sandbox):
    firefox.get(f"{arena.address}/register")
    firefox.one("[name=name]").send_keys("ada")
    firefox.one("[name=password]").send_keys(PASSWORD, Keys.ENTER)
    firefox.one(".ace_line")
    firefox.press("Submit")
    firefox.one("[type=file]").send_keys(str(arena.user.write("old/mybot.py", bot_text("1 / 0"))))
    firefox.press("Upload")
    firefox.sees("main", "(?s)version 1 failed.*ZeroDivisionError")
    firefox.press("ada/mybot")
    firefox.one("[type=file]").send_keys(str(arena.user.folder / "mybot.py"))
    firefox.press("Upload a new version")
    firefox.sees("h1", "version 2 passed")


def test_a_visitors_text_outlasts_registering_and_is_run_in_the_workshop(arena, firefox, sandbox):
    firefox.delete_all_cookies()
    firefox.get(f"{arena.address}/workshop")
    firefox.one("#editor .ace_scroller").click()
    ActionChains(firefox).key_down(Keys.CONTROL).send_keys(Keys.END).key_up(Keys.CONTROL).send_keys("# mine").perform()
    firefox.press("Run")
    firefox.press("register")
    firefox.one("[name=name]").send_keys("bob")
    firefox.one("[name=password]").send_keys(PASSWORD, Keys.ENTER)
    firefox.sees("#editor", "# mine")
    firefox.sees("#saving", "Saved")
    firefox.press("Run")
    firefox.sees("#outcome", "of 20 games")
    firefox.sees("#replay .commentary", "Note: one of")
    firefox.press("Ask my bot")
    firefox.sees("#reply", "It chooses")


def test_an_archives_replay_plays_from_the_disk(arena, firefox):
    assert arena.user.run("archive", "site", "--game", arena.games["duel"]).returncode == 0
    firefox.get((arena.user.folder / f"site/{arena.games['duel'][1:].replace('/', '-')}.html").as_uri())
    firefox.sees(".verdict", "chance of winning")
    ActionChains(firefox).send_keys(Keys.END).perform()
    firefox.sees(".result", "points")
