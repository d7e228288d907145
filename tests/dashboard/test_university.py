"""A term in a browser, from Moodle's export to a file for Moodle, with no password or link handed out."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from benchmarks.support.servers import free_port
from benchmarks.support.waiting import wait_for
from tests.support.at_the_pages import Browser
from tests.support.class_lists import MOODLE
from tests.support.course import copy_of
from tests.support.gradebooks import as_moodle_reads
from tests.support.site import PASSWORD
from tests.support.university import link_in

pytestmark = pytest.mark.slow

ONE, TWO, THREE = "one@example.edu", "Two@example.edu", "three@example.edu"


def test_a_term_goes_from_moodle_and_back_by_the_institutions_login_and_mail(user, page, sandbox, provider, mailbox):
    address = f"http://127.0.0.1:{(port := free_port())}"
    user.env |= {f"ARENA_{key.upper()}": value for key, value in (provider.settings | mailbox.settings).items()}
    user.env["ARENA_PUBLIC_URL"] = address
    # The provider's page would fetch its style sheet from another site.
    page.route(re.compile("^https:"), lambda route: route.fulfill(body="", content_type="text/css"))
    at = Browser(page, address, user.folder)

    def start():
        assert address in user.start("up", "--port", port, "--grpc-port", 0).stdout.readline()

    def mail(count):
        wait_for(lambda: len(mailbox.received) >= count, "the mail")
        return mailbox.take()

    def follow_the_mail(message, email):
        page.context.clear_cookies()
        provider.knows(subject := f"subject-{email}", email=email.lower(), email_verified=True)
        at.go(link_in(message))
        if "/login" not in page.url:
            at.go(f"/login?next={link_in(message).removeprefix(address)}")
        at.follow("Log in with your institution")
        at.send("Authorize", sub=subject)

    user.skip_first_tournaments()
    start()
    at.go(user.run("setup").stdout.strip())
    at.send("Make the account", name="lecturer", password=PASSWORD)
    at.follow("a contest")
    at.send("Make the contest", title="Game AI", slug="ai")

    # The mail server is down, and the arena is killed before it is back.
    mailbox.stop()
    at.follow("Members")
    at.send("Show what it will do", class_list=user.write("participants.csv", MOODLE))
    at.sees("0012345 (One Student): new account, contestant, in the team Group 1 (Mon), ID 0012345")
    at.look("import-preview")
    at.send("Import it")
    assert "/reset/" not in page.content()
    wait_for(lambda: at.go("/contests/ai/members") or "Connection refused" in page.content(), "the failure to show")
    at.look("members")
    at.go("/rules")
    user.kill_everything()
    mailbox.start()
    start()
    invitations = mail(3)
    assert [message for message in invitations.values() if "/reset/" in message.get_content()] == []

    follow_the_mail(invitations[ONE], ONE)
    assert page.url == f"{address}/contests/ai"
    at.upload(user.write("main.py", copy_of("counter")))
    at.follow("0012345")
    at.send("Make an API token")
    at.look("account")
    logged_in = user.run("login", address, input=page.locator(".secret").inner_text() + "\n")
    assert ("as 0012345" in logged_in.stdout, "group-1-mon/main" in user.run("status").stdout) == (True, True)

    at.log_in("lecturer")
    at.follow("Run it")
    at.follow("New milestone")
    due = f"{datetime.now(UTC) + timedelta(hours=2):%Y-%m-%dT%H:%M}"
    at.send("Preview", name="M1", bots="random", points="10", deals="20", practice=True, at=due, timezone="UTC")
    at.send("Create it")
    milestone = page.url
    at.follow("See who is ready")
    at.send("Try all new entries")
    expect(page.locator("tr", has_text="Group 1 (Mon)")).to_contain_text("likely to pass")
    expect(page.locator("tr", has_text="21e101")).to_contain_text("nothing uploaded")
    at.look("practice")
    assert {email: message["Subject"] for email, message in mail(1).items()} == {THREE: "Game AI: M1 is due soon"}

    at.go(f"{milestone}/edit")
    at.send("Preview", at="")
    at.send("Save it")
    at.sees("Finished, 40 games")
    at.send("Override the mark", who="21e101", points="2.5", reason="Handed in by mail")
    at.send("Yes, do it")
    at.send("Show the team its games", team="Group 1 (Mon)")
    at.send("Yes, do it")
    at.look("milestone")

    follow_the_mail(mail(3)[TWO], TWO)
    at.follow("What to improve")
    at.sees("Costliest habits")
    at.look("feedback")
    page.get_by_role("link", name="Replay").first.click()
    at.sees("group-1-mon/main")

    at.log_in("lecturer")
    at.follow("Marks")
    at.look("marks")
    file = at.download("For Moodle").read_bytes()
    grades = {"0012345": {"M1": 10}, "B21T3001A": {"M1": 10}, "21e101": {"M1": 2.5}}
    assert as_moodle_reads(file, "ID number", grades) == grades
    assert user.run("contest", "marks", "ai", "--for", "moodle").stdout.splitlines() == file.decode().splitlines()
    members = user.json("contest", "members", "ai")["members"]
    assert [(each["external_id"], each["email"]) for each in members if each["email"]] == [
        ("0012345", ONE),
        ("21e101", THREE),
        ("B21T3001A", TWO),
    ]
