"""A whole term and a public contest in a browser, on a running arena, with results that can be worked out by hand."""

import csv
import re
from datetime import UTC, datetime, timedelta

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.support.at_the_pages import Browser
from tests.support.bots import BIGGEST, bot_text
from tests.support.course import SMALLEST
from tests.support.site import PASSWORD

pytestmark = pytest.mark.slow

TEAMS = ("amber", "birch", "cedar", "dune")
CLASS_LIST = "\ufeffGame AI, winter term;;\r\nAccount;Name;Team\r\n" + "".join(
    f"{1001 + number};Student {number + 1};{TEAMS[number // 3].title()}\r\n" for number in range(12)
)

# These pass validation, which has the default clock, and forfeit every game under a longer one. A forfeit loses to any
# finished game, and two forfeits share first place.
FORFEITER = bot_text("assert view.time_left < 20")
CLOCK, GAMES = "30+0.1", 6
EXPECTED = {
    "amber": ("passed", "1.0"),  # Its entry never forfeits, and the secret bot always does.
    "birch": ("passed", "1.0"),  # The same, but only by its extension.
    "cedar": ("failed", "0.5"),  # Both forfeit every game.
    "dune": ("nothing handed in", ""),
}


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture
def at(user, page, sandbox):
    """The browser of the organiser `lecturer`, on a new arena's page of contests."""
    user.skip_first_tournaments()
    arena = user.serve()
    browser = Browser(page, arena.address, user.folder)
    browser.go(user.run("setup", ARENA_PUBLIC_URL=arena.address).stdout.strip())
    browser.send("Make the account", name="lecturer", password=PASSWORD)
    browser.follow("a contest")
    return browser


def test_a_lecturer_runs_a_term(user, page, at):
    at.look("contests")
    at.send("Make the contest", title="Game AI", slug="ai")
    at.send("Save", text="# Welcome\n\nWrite a bot that beats **ours**.\n\n- One milestone\n- One final")
    at.look("desk")

    at.follow("Members")
    at.send("Show what it will do", class_list=user.write("class.csv", CLASS_LIST))
    at.sees("1012 (Student 12): new account, contestant, in the team Dune.")
    at.look("import-preview")
    at.send("Import it")
    at.look("import-links")
    links = {row["account"]: row["link"] for row in rows_of(at.download("Download them as CSV"))}
    at.follow("Members")
    at.send("Save the member", account="tutor", name="The Tutor", role="assistant")
    links["tutor"] = page.locator("td code").inner_text()
    at.follow("Members")
    at.sees("13 members, and 4 teams")
    at.look("members")
    at.follow("1001")
    at.look("account")

    at.become(links["tutor"])
    at.send("Post it", notice="The milestone is against a bot that *you will not see*.")
    at.upload(user.write("reference.py", FORFEITER))
    at.follow("tutor/reference")
    at.look("secret-bot")

    at.become(links["1001"])
    at.look("front")
    at.upload(user.write("main.py", FORFEITER))
    at.become(links["1002"])
    at.upload(user.write("main.py", BIGGEST))
    at.follow("amber/main")
    at.sees(re.compile("Version 2.*by 1002.*Version 1.*by 1001", re.DOTALL))
    at.send("Make it our entry")
    at.upload(user.write("experiment.py", FORFEITER))
    at.become(links["1007"])
    at.upload(user.write("mybot.py", FORFEITER))

    at.log_in("tutor")
    at.follow("Run it")
    at.follow("New milestone")
    at.send(
        "Preview",
        name="Milestone 1",
        bots="tutor/reference",
        pass_percent="60",
        deals=str(GAMES // 2),
        clock=CLOCK,
        timezone="UTC",
    )
    at.look("new-milestone")
    at.send("Create it")
    at.sees(f"Finished, {2 * GAMES} games")
    milestone = page.url

    at.become(links["1004"])
    at.upload(user.write("late.py", SMALLEST))
    until = f"{datetime.now(UTC) + timedelta(seconds=1):%Y-%m-%dT%H:%M:%S}"
    at.follow("Your team")
    at.sees("after the deadline")
    at.log_in("tutor")
    at.go(milestone)
    page.locator("[name=until]").evaluate("field => field.step = 1")  # The form takes whole minutes.
    at.send("Give the extension", team="birch", until=until.removesuffix(":00"))
    at.send("Yes, do it")
    expect(page.locator("#teams tr", has_text="birch/late")).to_contain_text("passed", timeout=90_000)
    at.sees(f"Finished, {3 * GAMES} games")
    at.look("milestone")
    at.follow("Sources")
    at.look("sources")

    at.become(links["1005"])
    at.follow("Your team")
    at.sees("100.0% (61% to 100%)")
    at.look("team")
    at.follow("Milestone 1")
    assert [name for name in ("amber", "cedar", "reference") if name in page.content().lower()] == []
    at.look("own-result")

    at.log_in("lecturer")
    at.go(milestone)
    at.follow("Make a final")
    at.send("Preview", name="The final", finalists="3", deals="5")
    at.look("new-final")
    at.send("Create it")
    at.sees("Finished, 20 games")
    page.get_by_text("Show the results, which are not released").click()
    final, winner = page.url, page.locator(".notice strong").inner_text()
    assert winner in ("amber/main", "birch/late")  # Under this clock, cedar forfeits every game.
    at.look("knockout")

    at.become(links["1010"])
    at.go(final)
    at.sees("Its results are not released")
    assert "amber" not in page.content()
    at.log_in("lecturer")
    at.go(final)
    at.follow("Present it round by round")
    at.look("present-pairings")
    for shown in ("cedar/mybot", "goes on"):
        with page.expect_navigation():
            page.keyboard.press("PageDown")
        expect(page.locator(".headline")).to_contain_text(shown)
        if shown == "cedar/mybot":
            expect(page.locator(".counter")).to_contain_text(re.compile("^[1-9]"))
            expect(page.get_by_label("Scores and moves")).to_be_hidden()
        at.look(f"present-{shown[:4]}")
    expect(page.locator(".pairing.current .wins")).to_have_text(["10", "0"])
    at.send("Release the rounds so far to everyone")
    presenting = page.url

    at.log_in("1010")
    at.go(final)
    expect(page.locator(".round h3").first).to_have_text("Semi-finals")
    expect(page.locator(".side")).to_have_count(3)
    at.log_in("lecturer")
    at.go(presenting)
    for _ in range(4):
        at.follow("Go on")
    expect(page.locator(".headline")).to_have_text(f"{winner} wins")
    at.look("present-winner")
    at.send("Release it all to everyone")
    at.log_in("1010")
    at.go(final)
    at.sees(f"{winner} wins.")

    at.log_in("tutor")
    at.follow("Marks")
    at.look("marks")
    wanted = [(str(1001 + n), f"Student {n + 1}", TEAMS[n // 3].title(), *EXPECTED[TEAMS[n // 3]]) for n in range(12)]
    assert [tuple(row.values())[:5] for row in rows_of(at.download("CSV"))] == wanted
    sheet = load_workbook(at.download(".xlsx")).active
    assert [row[:5] for row in sheet.iter_rows(min_row=2, values_only=True)] == [
        (*row[:4], float(row[4]) if row[4] else None) for row in wanted
    ]
    at.follow("Log")
    at.sees("tutor gave birch until")
    at.look("log")


def test_strangers_form_a_team_in_a_public_contest_and_one_of_them_is_erased(user, page, at):
    at.send("Make the contest", title="Open cup", slug="ai", seen_by="everyone")
    at.send("Save", team_size="2", self_enrol=True)
    at.register("さくら")
    at.follow("Your team")
    at.look("no-team")
    at.send("Form it", team_name="花見")
    code = page.locator(".secret").inner_text()
    at.look("join-code")
    at.upload(user.write("petal.py", BIGGEST))
    at.register("friend")
    at.follow("Your team")
    at.send("Join it", code=code)
    at.sees("Its members are friend, さくら.")
    for name in ("solo", "single"):
        at.register(name)
        at.upload(user.write("mybot.py", SMALLEST))

    at.log_in("lecturer")
    at.follow("Run it")
    at.follow("New tournament")
    at.look("new-tournament")
    at.send(
        "Preview",
        name="Heat",
        bots="",
        deals="2",
        at=f"{datetime.now(UTC) + timedelta(days=7):%Y-%m-%dT%H:%M}",
    )
    at.send("Create it")
    address = page.url
    at.follow("Edit")
    at.send("Preview", name="Qualifier", at="")
    at.look("edit")
    at.send("Save it")
    assert page.url == address
    at.sees("Finished, 12 games")
    at.follow("Make a final")
    at.send("Preview", finalists="3", deals="2", format="round-robin")
    at.send("Create it")
    at.sees("Finished, 12 games")
    at.follow("Present it round by round")
    at.look("present-round")
    while (go_on := page.get_by_role("link", name="Go on")).count():
        at.go(go_on.get_attribute("href"))
    expect(page.locator(".standings tbody tr")).to_have_count(3)
    at.look("present-podium")

    at.go("/bots/secret?contest=ai")
    at.look("secret")
    at.go("/organiser")
    at.look("organiser")
    at.go("/accounts/さくら")
    at.send("Erase it", sure=True)
    at.sees("It has shared a team with others: 花見.")
    at.look("erased")
