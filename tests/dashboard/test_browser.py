import re
import shlex
from contextlib import closing

import pytest
from playwright.sync_api import expect

from arena.settings import Settings
from arena.store.database import Store
from tests.support.bots import bot_text
from tests.support.stores import new_tournament, play_everything

pytestmark = pytest.mark.slow


def test_the_front_page_fills_in_without_a_reload_and_leads_to_a_cross_table(user, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(user.serve().address)
    page.evaluate("window.neverReloaded = true")
    expect(page.get_by_role("rowheader", name="rusher")).to_have_count(2)
    expect(page.locator(".commentary")).to_contain_text("lays")
    assert page.evaluate("window.neverReloaded && document.documentElement.scrollHeight <= innerHeight")
    expect(page.get_by_role("row").filter(has_text="greedy").first).to_contain_text("1500")
    page.get_by_role("link", name="All tournaments").click()
    page.get_by_role("link", name="House duel", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator(".cross td", has_text="%")).to_have_count(20)


def test_the_watch_page_starts_by_itself_with_the_first_game(user, page):
    user.skip_first_tournaments()
    page.goto(f"{user.serve('dashboard').address}/watch")
    expect(page.locator(".felt")).to_contain_text("as soon as one has finished")
    with closing(Store.open(Settings(data=user.folder / "arena-data"))) as store:
        new_tournament(store, deals=1)
        play_everything(store)
    expect(page.locator("h1")).to_have_text("greedy v random")


def test_a_remote_bots_page_notices_its_connection_and_can_end_it(user, page):
    user.skip_first_tournaments()
    page.goto(f"{user.serve().address}/register")
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").fill("correct horse")
    page.get_by_label("Password").press("Enter")
    page.get_by_role("link", name="Submit").click()
    page.get_by_text("Play from your own machine").click()
    page.get_by_label("Remote bot").fill("far")
    page.get_by_role("button", name="Get a bot token").click()
    command = shlex.split(page.locator("pre.wrapped").inner_text())
    page.get_by_role("link", name="Its page").click()
    expect(page.locator("#connection")).to_contain_text(
        re.compile("It is offline.*arena connect.*which ada made", re.DOTALL)
    )
    user.start(*command[1:])
    expect(page.locator("h1")).to_contain_text("remote, online")
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator("#connection")).to_contain_text(re.compile("It is offline.*It has no token", re.DOTALL))


def test_an_author_registers_and_sees_a_failed_and_then_a_passed_validation(user, page, sandbox):
    user.skip_first_tournaments()
    page.goto(user.serve().address)
    page.get_by_role("link", name="Submit", exact=True).click()
    page.get_by_role("link", name="Register").click()
    page.get_by_label("Name").fill("Ada")
    page.get_by_label("Password").fill("correct horse")
    page.get_by_role("button", name="Register").click()
    page.get_by_label("duel").check()
    page.locator("[type=file]").set_input_files(user.write("old/mybot.py", bot_text("1 / 0")))
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("version 1 failed")
    expect(page.locator("main")).to_contain_text("ZeroDivisionError")
    page.get_by_role("link", name="ada/mybot").click()
    page.locator("[type=file]").set_input_files(user.folder / "mybot.py")
    page.get_by_role("button", name="Upload a new version").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("version 2 passed")
    expect(page.get_by_role("status")).to_contain_text("enters duel.")


def test_an_organiser_previews_starts_pauses_and_cancels_a_tournament(user, page):
    user.skip_first_tournaments()
    page.goto(user.serve().stdout.readline().split()[-1])
    page.get_by_label("Name").fill("boss")
    page.get_by_label("Password").fill("correct horse")
    page.get_by_label("Password").press("Enter")
    page.get_by_role("link", name="New tournament").click()
    page.get_by_label("Listed bots").fill(" greedy\n\nrandom\nrusher\n")
    page.get_by_label("Deals a table").fill("50000")
    page.get_by_label("cron line").fill("every day")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("bad cron line")
    page.get_by_label("cron line").fill("")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("main")).to_contain_text("3 bots, 3 tables, 300,000 games, about")
    page.get_by_role("button", name="Create it").click()
    expect(page.locator(".standings tbody tr")).to_have_count(3)
    expect(page.locator(".progress")).to_contain_text("left")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator(".progress")).to_contain_text("Paused at")
    page.get_by_label("end it for good").check()
    page.get_by_role("button", name="Cancel it").click()
    expect(page.locator("pre")).to_contain_text("arena verify tournament-5.jsonl --seed=")
