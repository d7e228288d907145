"""The workshop in a real browser, on a whole arena."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from arena.service.workshop.lessons import LESSONS, after_lessons
from arena_dashboard.translations.catalogues import translations
from benchmarks.support.servers import free_port
from benchmarks.support.waiting import wait_for
from tests.dashboard.test_every_page import english_in
from tests.support import web
from tests.support.bots import bot_text
from tests.support.browser import assert_accessible
from tests.support.site import PASSWORD
from tests.support.user import User
from tests.support.workshop import STARTER

pytestmark = pytest.mark.slow


class Arena(User):
    """It keeps its address when it is started again."""

    def up(self):
        self.port = getattr(self, "port", None) or free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        assert "http://" in self.start("up", "--port", self.port, "--grpc-port", 0).stdout.readline()
        wait_for(lambda: self.query("SELECT 1 FROM heartbeats WHERE role = 'worker'"), "a worker")

    def drafts_of(self, name):
        own = f"SELECT source FROM drafts JOIN accounts ON accounts.id = account_id WHERE name = '{name}'"
        return [source.decode() for (source,) in self.query(f"{own} ORDER BY drafts.id")]


@pytest.fixture(scope="module")
def arena(tmp_path_factory, sandbox):
    arena = Arena(tmp_path_factory.mktemp("workshop"))
    arena.skip_first_tournaments()
    assert arena.run("organise", "ladder", "on", "--rules", "duel").returncode == 0
    arena.up()
    yield arena
    arena.leave()


class Mouse:
    def __init__(self, page, language="en"):
        self.page, self._words = page, translations(language)

    def say(self, english):
        return self._words.gettext(english)

    def control(self, role, english, within="body"):
        return self.page.locator(within).get_by_role(role, name=self.say(english), exact=True).filter(visible=True)

    def use(self, control):
        control.click()

    def press(self, english, within="body"):
        self.use(self.control("button", english, within))

    def fill(self, field, text):
        field.fill(text)

    def type_at_the_end(self, text):
        self.page.locator("#editor .ace_scroller").click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.type(text)

    def register(self, name):
        self.fill(self.page.locator("[name=name]"), name)
        self.fill(self.page.locator("[name=password]"), PASSWORD)
        self.press("Register")
        expect(self.page.locator(".ace_line").first).to_be_visible()


class Keyboard(Mouse):
    def _reach(self, control):
        expect(control).to_be_visible()
        for _ in range(150):
            if control.evaluate("element => element === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {control}")

    def use(self, control):
        self._reach(control)
        self.page.keyboard.press("Enter")

    def fill(self, field, text):
        self._reach(field)
        self.page.keyboard.type(text)

    def type_at_the_end(self, text):
        self.use(self.page.locator("#editor .ace_scroller"))
        self.page.keyboard.press("Control+End")
        self.page.keyboard.type(text)
        self.page.keyboard.press("Escape")


def text_of(page):
    return page.evaluate("ace.edit('editor').getValue()")


def paste(page, text):
    page.evaluate("text => ace.edit('editor').setValue(text)", text)


def newcomer(arena, page, name):
    page.goto(f"{arena.address}/register")
    (student := Mouse(page)).register(name)
    return student


def wait_until_saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


@pytest.mark.parametrize(
    ("page", "language", "hands", "name"),
    [("en-GB", "en", Mouse, "ada"), ("ja-JP", "ja", Mouse, "bob"), ("en-GB", "en", Keyboard, "cy")],
    indirect=["page"],
    ids=["English", "Japanese", "keyboard"],
)
def test_a_stranger_gets_from_the_front_page_to_a_rated_bot_that_has_won_two_steps(arena, page, language, hands, name):
    student, outcome = hands(page, language), page.locator("#outcome")

    def check_the_page():
        assert_accessible(page)
        assert language == "en" or english_in(page.content()) <= {name, "mybot", "one", "of", "moves"}

    page.goto(arena.address)
    student.use(page.locator(".ways a").last)
    student.type_at_the_end("# mine")
    student.press("Run")
    assert arena.query(f"SELECT 1 FROM accounts WHERE name = '{name}'") == []
    student.use(page.locator("#needs-account a").first)
    student.register(name)
    assert text_of(page) == f"{STARTER}# mine"

    student.press("Run")
    expect(outcome.locator(".played button")).to_have_count(20)
    expect(page.locator("#replay .commentary")).to_contain_text("one of")
    student.press("Ask my bot")
    expect(page.locator("#reply code")).to_be_visible()
    expect(page.locator("#replay .to-move .name")).to_have_text(student.say("your bot"))
    expect(page.locator("#habits tbody tr")).to_have_count(3)
    check_the_page()

    student.use(page.locator("#tab-steps") if hands is Mouse else page.locator("#tab-result"))
    if hands is Keyboard:
        page.keyboard.press("ArrowLeft")
    for step in ("random", "greedy"):
        lesson = f".lesson[data-step={step}]"
        expect(page.locator(f"{lesson} pre")).to_have_text(LESSONS[step].code)
        for _ in range(2 if hands is Mouse else 1):
            student.press("Add the lines", lesson)
        student.press("Win this step", lesson)
        expect(student.control("button", "Next step")).to_be_visible()
        check_the_page()
        student.press("Next step")
    assert text_of(page) == f"{after_lessons('random', 'greedy')}# mine"

    student.press("Submit")
    expect(outcome).to_contain_text(re.compile("[0-9]{4} ±[0-9]+"))
    check_the_page()
    student.use(outcome.locator("a[href^='/rankings']"))
    expect(page.locator(".standings")).to_contain_text(f"{name}/mybot")
    page.goto(f"{arena.address}/contests/default/team")
    expect(page.locator(".steps .tag")).to_have_count(2)


def test_the_editor_indents_completes_and_marks_an_error_beside_its_position(arena, page):
    student = newcomer(arena, page, "dee")
    paste(page, "")
    student.type_at_the_end(
        "from arena import Bot\nclass Mine(Bot):\ndef choose(self, view):\nprint('<b>' + 'bold')\nreturn view.leg"
    )
    expect(page.locator(".ace_autocomplete")).to_contain_text("legal")
    page.keyboard.press("Enter")
    page.keyboard.type("[99]")
    assert text_of(page).endswith(
        "\n    def choose(self, view):\n        print('<b>' + 'bold')\n        return view.legal[99]"
    )
    assert page.locator("#editor .ace_keyword").count() > 3
    page.keyboard.press("Control+Enter")
    expect(page.locator("#outcome")).to_contain_text("Line 5 IndexError")
    expect(page.locator("#editor .ace_gutter-cell:has(.ace_error), #editor .ace_gutter-cell.ace_error")).to_have_text(
        "5"
    )
    expect(page.locator("#replay .to-move")).to_contain_text("your bot")
    expect(page.locator("#replay .own-words")).to_have_text("Printed before the error: <b>bold")
    assert_accessible(page)

    paste(page, text_of(page).replace("99", "-1"))
    expect(page.locator("#editor .ace_error")).to_have_count(0)
    student.press("Ask my bot")
    expect(page.locator("#reply .own-words")).to_have_text("<b>bold")
    expect(page.locator("#replay .tag.advice")).to_contain_text("your text")


def test_versions_open_are_compared_and_are_played_against(arena, page):
    student, outcome = newcomer(arena, page, "eve"), page.locator("#outcome")
    for number, text in enumerate([STARTER, after_lessons("random")], 1):
        paste(page, text)
        student.press("Submit")
        expect(outcome).to_contain_text(f"version {number} passed")
    student.use(page.locator("#tab-texts"))
    for number in (1, 2):
        page.get_by_role("checkbox", name=f"mybot@{number}").check()
    student.press("Compare")
    expect(page.locator("dialog .heading b")).to_have_text(["mybot@1", "mybot@2"])
    expect(page.locator("dialog .ace_diff.insert").first).to_be_visible()
    assert_accessible(page)
    student.press("Close")
    student.press("Open mybot@1")
    wait_for(lambda: text_of(page) == STARTER, "the version")
    student.press("Is it better?")
    expect(outcome).to_contain_text("Your text is not better than eve/mybot@2")

    page.locator("#language").select_option("javascript")
    wait_for(lambda: "function choose" in text_of(page), "the starter")
    student.press("Run")
    expect(outcome.locator(".played button")).to_have_count(20)
    page.locator("#language").select_option("python")
    wait_for(lambda: text_of(page) == after_lessons("random"), "the latest draft")


def test_any_replay_leads_to_asking_ones_bot(arena, page):
    student = newcomer(arena, page, "fay")
    table, deal, rotation = wait_for(lambda: arena.query("SELECT table_id, deal, rotation FROM games"), "a game")[0]
    page.goto(f"{arena.address}/games/{table}/{deal}/{rotation}?move=2")
    student.press("Next")
    student.use(student.control("link", "Ask my bot"))
    expect(page.locator(".counter")).to_contain_text("3 of")
    student.press("Ask my bot")
    expect(page.locator("#reply")).to_contain_text("It chooses")


def test_two_tabs_keep_both_texts_and_say_so(arena, page):
    left = newcomer(arena, page, "gus")
    left.type_at_the_end("# both")
    wait_until_saved(page)
    (other := page.context.new_page()).goto(page.url)
    Mouse(other).type_at_the_end(" right")
    wait_until_saved(other)
    left.type_at_the_end(" left")
    left.press("Compare them")
    expect(page.locator("dialog .heading b")).to_have_text(["The other window", "The editor"])
    assert arena.drafts_of("gus") == [f"{STARTER}# both right", f"{STARTER}# both left"]


def test_a_tab_that_is_only_opened_is_no_conflict(arena, page):
    student = newcomer(arena, page, "max")
    page.route("**/workshop/drafts?*", lambda route: route.abort())
    student.type_at_the_end("# 1")
    (other := page.context.new_page()).goto(page.url)
    wait_until_saved(other)
    student.type_at_the_end(" 2")
    page.unroute_all()
    wait_until_saved(page)
    assert arena.drafts_of("max") == [f"{STARTER}# 1 2"]


def test_text_outlasts_a_reload_a_cut_network_a_lost_answer_and_a_login_and_reaches_another_device(
    arena, page, browser
):
    student, saving = newcomer(arena, page, "hal"), page.locator("#saving")
    student.type_at_the_end("# 1")
    page.reload()
    assert text_of(page) == f"{STARTER}# 1"
    wait_for(lambda: arena.drafts_of("hal") == [f"{STARTER}# 1"], "the draft")

    page.context.set_offline(True)
    student.type_at_the_end(" 2")
    student.press("Run")
    expect(page.locator("#outcome")).to_contain_text("cannot be reached")
    expect(saving).to_contain_text("until the arena can be reached")
    page.context.set_offline(False)
    wait_until_saved(page)

    page.route("**/workshop/drafts?*", lambda route: (route.fetch(), route.abort()), times=1)
    student.type_at_the_end(" 3")
    expect(saving).to_contain_text("until the arena can be reached")
    student.type_at_the_end(" 4")
    wait_until_saved(page)

    arena.query("DELETE FROM tokens WHERE kind = 'login'")
    student.type_at_the_end(" 5")
    student.use(student.control("link", "log in again"))
    page.locator("[name=name]").fill("hal")
    page.locator("[name=password]").fill(PASSWORD)
    student.press("Log in")
    wait_until_saved(page)
    assert arena.drafts_of("hal") == [f"{STARTER}# 1 2 3 4 5"]
    assert page.evaluate("localStorage.length") == 0

    with closing(browser.new_context()) as device:
        (other := device.new_page()).goto(f"{arena.address}/login?next=/workshop")
        other.locator("[name=name]").fill("hal")
        other.locator("[name=password]").fill(PASSWORD)
        Mouse(other).press("Log in")
        expect(other.locator("#editor")).to_contain_text("# 1 2 3 4 5")


def test_text_is_not_saved_for_the_next_person_at_the_same_computer(arena, page):
    student = newcomer(arena, page, "ida")
    (other := page.context.new_page()).goto(f"{arena.address}/account")
    Mouse(other).press("Log out")
    newcomer(arena, other, "jo")
    student.type_at_the_end("# ida's")
    expect(page.locator("#logged-out")).to_be_visible()
    other.reload()
    assert (text_of(other), arena.drafts_of("jo")) == (STARTER, [])


def test_ten_megabytes_are_refused_in_words_and_stay_in_the_editor(arena, page):
    student = newcomer(arena, page, "kim")
    paste(page, ("#" * 99 + "\n") * 100_000)
    student.press("Run")
    expect(page.locator("#outcome")).to_contain_text("over the limit")
    expect(page.locator("#saving")).to_contain_text("Not saved")
    paste(page, STARTER)
    wait_until_saved(page)


def test_a_run_does_not_wait_for_somebody_elses_that_hangs(arena):
    def start(name, source):
        client.post("/accounts", json=(login := {"name": name, "password": PASSWORD}))
        token = client.post("/login", json=login).json()["token"]
        headers = {"Authorization": f"Bearer {token}"}
        number = client.post("/trials", json={"source": source, "deals": 1}, headers=headers).json()["id"]
        return lambda: client.get(f"/trials/{number}", headers=headers).json()

    with web.Client(base_url=f"{arena.address}/api/v1") as client:
        hanging = start("sleeper", bot_text(on_import="import time; time.sleep(999)"))
        wait_for(lambda: hanging()["state"] == "playing", "the first run")
        quick = start("waker", STARTER)
        wait_for(lambda: quick()["finished"], "the second run")
        assert (quick()["games"], hanging()["state"]) == (2, "playing")
        assert "did not connect within 10 seconds" in wait_for(lambda: hanging()["fault"], "the fault")["message"]


def test_a_run_and_all_text_outlast_an_arena_that_is_killed(arena, page):
    student = newcomer(arena, page, "lee")
    paste(page, source := bot_text("import time; time.sleep(0.004)"))
    student.press("Run")
    wait_for(lambda: arena.query("SELECT 1 FROM jobs WHERE kind = 'trial' AND state = 'running'"), "the run")
    arena.kill_everything()
    arena.query("DELETE FROM heartbeats")
    student.type_at_the_end("# meanwhile")
    expect(page.locator("#outcome")).to_contain_text("cannot be reached")
    arena.up()
    expect(page.locator("#outcome .played button")).to_have_count(20)
    wait_until_saved(page)
    assert arena.drafts_of("lee") == [f"{source}# meanwhile"]
