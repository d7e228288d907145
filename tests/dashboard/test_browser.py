from playwright.sync_api import expect

from tests.support.bots import bot_text


def test_the_rankings_fill_in_without_a_reload_and_lead_to_a_cross_table(user, page):
    page.goto(user.serve().address)
    page.evaluate("window.neverReloaded = true")
    expect(page.locator(".standings tbody tr")).to_have_count(10)
    assert page.evaluate("window.neverReloaded")
    expect(page.get_by_role("row").filter(has_text="greedy").first).to_contain_text("1500")
    page.get_by_role("link", name="House duel").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator(".cross td", has_text="%")).to_have_count(20)


def test_an_author_registers_and_sees_a_failed_and_then_a_passed_validation(user, page, sandbox):
    user.skip_openers()
    page.goto(user.serve().address)
    page.get_by_role("link", name="Submit").click()
    page.get_by_role("link", name="Register").click()
    page.get_by_label("Name").fill("Ada")
    page.get_by_label("Password").fill("correct horse")
    page.get_by_role("button", name="Register").click()
    page.get_by_label("classic").uncheck()
    page.locator("[type=file]").set_input_files(user.write("old/mybot.py", bot_text("1 / 0")))
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("version 1 failed")
    expect(page.locator("main")).to_contain_text("ZeroDivisionError")
    page.get_by_role("link", name="ada/mybot").click()
    page.locator("[type=file]").set_input_files(user.folder / "mybot.py")
    page.get_by_role("button", name="Upload a new version").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("version 2 passed")
    expect(page.get_by_role("status")).to_contain_text("enters duel.")
