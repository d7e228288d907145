"""Doing it twice does it once, and a form does what its page showed."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import arena_dashboard
from arena.competition.timetable import Timetable
from arena.reasons import Code, Reason
from arena.service.accounts import registration
from arena.service.permissions import OPERATOR
from arena.store.models import (
    AccountRow,
    ContestRow,
    FormReceiptRow,
    MailRow,
    PoolRow,
    QuarantineRow,
    StaffActRow,
    StrikeRow,
    TableRow,
    TeamRow,
    TokenRow,
    TournamentRow,
)
from tests.support.bots import BIGGEST
from tests.support.pages import form_with, press, send
from tests.support.site import PASSWORD
from tests.support.stores import (
    change,
    credit_games,
    dispatch,
    everything_stored,
    new_tournament,
    on_sqlite_only,
    play_everything,
    rows,
)
from tests.support.university import NOWHERE_TO_MAIL, site_with


def test_every_form_that_is_sent_twice_is_carried_out_once_and_answered_alike(store, provider):
    site = site_with(store, **provider.settings, **NOWHERE_TO_MAIL)
    person, endpoints = site.visitor(), set()

    def twice(page, button, **typed):
        page = person.get(page) if isinstance(page, str) else page
        form, cookie = (
            form_with(button, page.text, page.request.full_path),
            person.client.get_cookie("arena_session").value,
        )
        before = everything_stored(store)
        first = send(person, form, button, **typed)
        once = everything_stored(store)
        assert (first.status_code < 400, once != before) == (True, True), first.text
        # A reload comes with the first answer's cookie, and a double click without it.
        for sent_cookie in (None, cookie):
            if sent_cookie:
                person.client.set_cookie("arena_session", sent_cookie)
            again = send(person, form, button, **typed)
            assert (again.status_code, again.location, again.text) == (first.status_code, first.location, first.text)
            assert everything_stored(store) == once, button
        endpoints.add(site.app.url_map.bind("").match(first.request.path, "POST")[0])
        return first

    login = {"name": "boss", "password": PASSWORD}
    twice("/register", "Register", name="ada", password=PASSWORD)
    twice("/account", "Log out")
    twice(f"/setup/{registration.new_setup_token(store, OPERATOR)}", "Make the account", **login)
    link = re.search("/reset/reset_\\w+", twice("/organiser", "Reset link").text)[0]
    twice(link, "Set the password", password=PASSWORD)
    twice("/login", "Log in", **login)
    twice("/account", "Change the password", old=PASSWORD, password=PASSWORD)
    twice("/forgot", "Send me a link", name="ada")
    provider.knows("boss", email="boss@example.edu", email_verified=True)
    twice(provider.log_in(person, "boss").location, "Link it, and log in", **login)
    change(store, AccountRow, wants_reminders=False)
    twice("/account", "Save")
    twice("/account", "Make an API token")
    twice("/account", "Revoke")
    twice("/play", "Deal")
    twice("/submit", "Get a bot token", remote_name="far")
    twice("/bots/boss/far", "Revoke")
    twice("/submit", "Upload")
    twice("/bots/boss/mybot", "Upload a new version")
    for number in (1, 2):
        site.give_verdict("boss/mybot", number)
    twice("/bots/boss/mybot", "Make active")
    twice("/bots/boss/mybot", "Save")
    twice("/bots/boss/mybot", "Retire it")
    twice("/bots/boss/mybot", "Bring it back")
    twice(twice("/bots/boss/mybot", "Challenge").location, "Cancel it")
    cup = twice(press(person, "/tournaments/new", "Preview"), "Create it").location
    twice(cup, "Pause")
    twice(cup, "Resume")
    twice(cup, "Rename", name="Cup")
    twice(press(person, cup, "Disqualify…", bot="random", reason="x"), "Disqualify for good")
    with store.write() as session:
        session.add(QuarantineRow(version_id=2, matches=2))
        session.add(StrikeRow(version_id=2, pool_id=1, matches=3, reason=Reason(Code.RETIRED), output=""))
    twice("/bots/boss/mybot", "Put it back")
    for button in ("Release", "Switch on", "Switch off", "Save", "Make an invite code", "Revoke"):
        twice("/organiser", button)

    twice("/bots/boss/mybot/versions/2", "Delete its files")
    for button in ("Bar it", "Lift the bar", "Rename"):
        twice("/bots/boss/mybot", button, reason="x", new_name="polite")
    bar = next(line for line, act in rows(store, StaffActRow.id, StaffActRow.act, by=1) if act.code == Code.BARRED_BOT)
    twice("/contests/default/log", "Strike it out", line=bar)
    for button in ("Suspend it", "Lift the suspension", "Erase it"):
        twice("/accounts/ada", button, reason="x")

    desk = twice("/contests", "Make the contest", slug="cup", title="Cup").location
    twice(desk, "Save", team_size="2")
    twice(desk, "Switch on")
    twice("/contests/cup", "Post it", notice="Hello")
    twice(press(person, "/contests/cup/members", "Show what it will do"), "Import it")
    twice("/contests/cup/members", "Save the member", account="boss")
    twice("/contests/cup/members", "Save the member", account="s4100003", team="")
    change(store, TeamRow, TeamRow.name.startswith("team-"), name="s4100003")
    twice("/contests/cup/members", "Give them neutral names")
    twice("/contests/cup/members", "Rename", old_name="red", new_name="blue")
    twice(twice("/contests/cup/team", "Form it", team_name="green"), "Make a new join code")
    soon, later = (f"{datetime.now() + timedelta(days=days):%Y-%m-%d %H:%M}" for days in (5, 6))
    form = press(person, "/tournaments/new?contest=cup&format=milestone", "Preview", at=soon, audience="staff")
    milestone = twice(form, "Create it").location
    twice(press(person, f"{milestone}/edit", "Preview", name="M1"), "Save it")
    twice(press(person, f"{milestone}/copy", "Preview"), "Create it")
    twice(press(person, milestone, "Give the extension", team="blue", until=later), "Yes, do it")
    twice(press(person, milestone, "Withdraw the extension of blue"), "Yes, do it")
    twice(milestone, "Release")
    file = io.BytesIO(BIGGEST.encode()), "mybot.py"
    person.post("/submit?contest=cup", file=file, kind="contestant")
    twice("/contests/cup/members", "Save the member", account="zoe", team="green", email="zoe@example.edu")
    site.give_verdict("green/mybot", 1, contest="cup")
    twice(f"{milestone}/practice", "Try all new entries")
    change(store, MailRow, problem="refused")
    twice("/contests/cup/members", "Try again now")
    change(store, TournamentRow, state="cancelled")
    change(store, PoolRow, ladder_target=None)
    new_tournament(store, deals=1)
    play_everything(store)
    credit_games(store, max(rows(store, TableRow.id))[0], "boss/polite")
    twice("/bots/boss/polite", "Review its latest games")

    change(store, ContestRow, ContestRow.slug == "cup", archived=True)
    twice(press(person, "/contests/cup/members", "Erase all the students…"), "Yes, do it")

    rules = [rule for rule in site.app.url_map.iter_rules() if "POST" in rule.methods and "/api/" not in rule.rule]
    # Scripts send no forms. test_play.py and tests/service/workshop/ repeat their requests.
    assert endpoints == {rule.endpoint for rule in rules if not rule.rule.startswith(("/play/moves", "/workshop/"))}


def test_no_template_makes_a_form_without_its_key():
    templates = Path(arena_dashboard.__file__).with_name("templates").iterdir()
    assert [path.name for path in templates if 'method="post"' in path.read_text()] == ["forms.html"]


def test_sendings_at_the_same_moment_make_one_token_and_all_show_it(site):
    ada = site.member("ada")
    form = form_with("Make an API token", ada.get("/account").text, "/account")
    tabs = [site.visitor() for _ in range(4)]
    for tab in tabs:
        tab.client.set_cookie("arena_session", ada.client.get_cookie("arena_session").value)
    with ThreadPoolExecutor(len(tabs)) as pool:
        pages = list(pool.map(lambda tab: send(tab, form, "Make an API token").text, tabs))
    (token,) = {re.search(r"api_\w+", page)[0] for page in pages}
    assert rows(site.store, TokenRow.kind).count(("api",)) == 2
    assert not any(token.encode() in answer for (answer,) in rows(site.store, FormReceiptRow.answer))


def test_a_token_is_not_shown_again_after_a_logout(site):
    ada = site.member("ada")
    form = form_with("Make an API token", ada.get("/account").text, "/account")
    send(ada, form, "Make an API token")
    ada.post("/logout")
    again = send(ada, form, "Make an API token")
    assert (again.status_code, "api_" in again.text) == (400, False)


def test_a_refused_form_can_be_sent_again_once_its_cause_is_gone(site):
    visitor = site.visitor()
    form, typed = (
        form_with("Register", visitor.get("/register").text, "/register"),
        {"name": "ada", "password": PASSWORD},
    )
    for mode, status in ("closed", 403), ("open", 302):
        registration.set_registration_mode(site.store, OPERATOR, mode)
        assert send(visitor, form, "Register", **typed).status_code == status


def test_create_it_creates_nothing_but_what_was_previewed(site):
    boss = site.member("boss", organiser=True)
    changed = press(boss, press(boss, "/tournaments/new", "Preview", deals="2"), "Create it", deals="2000")
    assert ("Nothing was saved" in changed.text, "40,000 games" in changed.text) == (True, True)
    assert rows(site.store, TournamentRow.id) == []
    press(boss, changed, "Create it")
    assert rows(site.store, TournamentRow.games) == [(40_000,)]


def test_nothing_is_created_without_a_preview(site):
    page = site.member("boss", organiser=True).post("/tournaments/new", bots="greedy\nrandom", create="")
    assert ("Nothing was saved" in page.text, rows(site.store, TournamentRow.id)) == (True, [])


def test_a_form_without_its_key_is_not_carried_out(site):
    ada = site.member("ada")
    before = everything_stored(site.store)
    refused = ada.client.post("/account/tokens", data={"csrf_token": ada.csrf_token()})
    assert (refused.status_code, "this form has expired" in refused.text) == (400, True)
    assert everything_stored(site.store) == before


def test_stopping_a_series_stops_it_even_if_its_slot_has_fired_meanwhile(site):
    boss = site.member("boss", organiser=True)
    page = boss.get(f"/tournaments/{new_tournament(site.store, timetable=Timetable(cron='0 3 1 1 *'))}")
    change(site.store, TournamentRow, starts_at=1)
    dispatch(site.store)
    assert "had started or ended meanwhile" in boss.get(press(boss, page, "Cancel it").location).text
    assert rows(site.store, TournamentRow.id, TournamentRow.state) == [(1, "running"), (2, "cancelled")]


@on_sqlite_only
def test_a_disqualification_first_says_how_many_games_it_strikes_out(site):
    boss = site.member("boss", organiser=True)
    new_tournament(site.store, deals=3)
    play_everything(site.store)
    asked = press(boss, "/tournaments/1", "Disqualify…", bot="random", reason="cheated")
    assert "strikes out 6 of the 6 games that count." in asked.text
    assert boss.api("GET", "/tournaments/1/disqualify?bot=random").json["games_struck"] == 6
    assert boss.api("GET", "/tournaments/1").json["games"] == 6
    press(boss, asked, "Disqualify for good")
    assert boss.api("GET", "/tournaments/1").json["games"] == 0
