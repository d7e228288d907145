"""The institution's login, against a provider that we did not write."""

import json
import re
import time
from base64 import urlsafe_b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey

from arena_dashboard import institution
from benchmarks.support.waiting import wait_for
from tests.support import web
from tests.support.class_lists import MOODLE
from tests.support.course import Course, ok
from tests.support.site import PASSWORD
from tests.support.stores import on_sqlite_only
from tests.support.university import Provider, server_that_hangs, site_with

ONE = {"email": "ONE@example.edu", "email_verified": True}


@pytest.fixture
def listed(store, provider):
    course = Course(site_with(store, **provider.settings), class_list=None)
    assert ok(course.import_list(MOODLE))["links"] == []
    provider.knows("u1", **ONE)
    return course


def who(person):
    found = re.search('<h1 class="name">(.*?)</h1>', person.get("/account").text)
    return found and found[1]


def logs_in_as(course, provider, subject):
    provider.log_in(person := course.site.visitor(), subject)
    return who(person)


def test_someone_on_a_class_list_lands_in_their_course_and_is_then_known_by_their_subject(listed, provider):
    assert provider.log_in(person := listed.site.visitor(), "u1").location == "/contests/course"
    assert (who(person), "Current password" in person.get("/account").text) == ("0012345", False)
    provider.knows("u1", email="renamed@example.edu", email_verified=True)
    provider.knows("heir", **ONE)
    assert [logs_in_as(listed, provider, subject) for subject in ("u1", "heir")] == ["0012345", None]


@on_sqlite_only
def test_the_login_leads_on_only_to_a_page_here(listed, provider):
    for asked, reached in ("/rules", "/rules"), ("//elsewhere.example", "/contests/course"):
        assert (
            provider.log_in(listed.site.visitor(), "u1", start=f"/institution/login?next={asked}").location == reached
        )


@on_sqlite_only
@pytest.mark.parametrize("claims", [{}, {"email_verified": False}, {"email_verified": "false"}])
def test_an_address_that_is_not_verified_matches_nobody(listed, provider, claims):
    provider.knows("u2", email="two@example.edu", **claims)
    answer = provider.log_in(person := listed.site.visitor(), "u2")
    assert (who(person), "no verified <code>email</code>" in person.get(answer.location).text) == (None, True)


@on_sqlite_only
def test_the_operator_can_name_another_claim(store, provider):
    course = Course(site_with(store, **provider.settings, oidc_claim="student_number"), class_list=MOODLE)
    for subject, number in ("u1", "b21t3001a"), ("u2", "12345"), ("u3", ["0012345"]), ("u4", "a\0b"):
        provider.knows(subject, student_number=number, **ONE)
    assert [logs_in_as(course, provider, f"u{number}") for number in range(1, 5)] == ["b21t3001a", None, None, None]


@on_sqlite_only
def test_an_account_with_a_password_is_reached_only_once_its_holder_links_it(listed, provider):
    ok(listed.import_list(MOODLE, new_links=True))
    holder = listed["0012345"]
    form = provider.log_in(person := listed.site.visitor(), "u1").location
    assert (form, who(person)) == ("/institution/link", None)
    assert person.post(form, name="0012345", password="a guess!").status_code == 401
    assert listed.site.visitor().post(form, name="0012345", password=PASSWORD).location == "/login"
    assert logs_in_as(listed, provider, "u1") is None
    assert person.post(form, name="0012345", password=PASSWORD).location == "/contests/course"
    assert logs_in_as(listed, provider, "u1") == "0012345"
    holder.post("/account/password", old=PASSWORD, password="another one")
    assert logs_in_as(listed, provider, "u1") is None


@on_sqlite_only
def test_a_later_list_finds_the_account_that_someone_has_linked(listed, provider):
    provider.knows("u9", email="nine@example.edu", email_verified=True)
    person = listed.site.member("nina")
    person.post(provider.log_in(person, "u9").location, name="nina", password=PASSWORD)
    assert ok(listed.import_list("email\nnine@example.edu", dry_run=True))["unconfirmed"] == ["nina"]


@on_sqlite_only
def test_the_first_login_ends_a_link_that_was_handed_out(listed, provider):
    link = ok(listed.import_list(MOODLE, new_links=True))["links"][0]["link"]
    assert (logs_in_as(listed, provider, "u1"), listed.site.visitor().get(link).status_code) == ("0012345", 404)


@on_sqlite_only
def test_suspension_holds_before_and_after_the_first_login(listed, provider):
    for _ in range(2):
        ok(listed.boss.api("POST", "/accounts/0012345/suspend", json={"reason": "rude"}))
        answer = provider.log_in(person := listed.site.visitor(), "u1")
        assert (answer.status_code, "Their reason: rude" in answer.text, who(person)) == (403, True, None)
        ok(listed.boss.api("POST", "/accounts/0012345/reinstate"))
        assert logs_in_as(listed, provider, "u1") == "0012345"


@on_sqlite_only
def test_a_reset_link_undoes_a_login_by_the_wrong_person(listed, provider):
    provider.log_in(wrong := listed.site.visitor(), "u1")
    ok(listed.boss.api("PUT", f"{listed.path}/members/0012345", json={"email": "right@example.edu"}))
    listed.boss.post("/organiser/accounts/0012345/reset")
    provider.knows("u5", email="right@example.edu", email_verified=True)
    assert (who(wrong), logs_in_as(listed, provider, "u1"), logs_in_as(listed, provider, "u5")) == (
        None,
        None,
        "0012345",
    )


@on_sqlite_only
def test_another_contests_owner_cannot_point_an_account_at_themselves(listed, provider):
    provider.log_in(listed.site.visitor(), "u1")
    other = Course(listed.site, boss=listed.boss, slug="other", class_list="account,role\nowen,owner")
    other.boss = other["owen"]
    assert other.boss.api("PUT", f"{other.path}/members/21e101", json={"email": "owen@example.edu"}).status_code == 400
    ok(other.import_list("account,email\n21e101,three@example.edu"))
    ok(other.import_list("account,email\n21e101,owen@example.edu"))
    provider.knows("owen", email="owen@example.edu", email_verified=True)
    provider.knows("u3", email="three@example.edu", email_verified=True)
    assert [logs_in_as(listed, provider, subject) for subject in ("owen", "u3")] == [None, "21e101"]


@on_sqlite_only
def test_a_token_with_a_wrong_claim_or_signature_is_refused(listed, provider, monkeypatch):
    def outcome():
        answer = provider.log_in(person := listed.site.visitor(), "u1")
        return answer.status_code, "was not valid" in answer.text, who(person)

    def signed_by_a_stranger(token):
        header, claims, _ = token.split(".")
        return jwt.encode(
            json.loads(urlsafe_b64decode(f"{header}==")),
            json.loads(urlsafe_b64decode(f"{claims}==")),
            RSAKey.generate_key(2048),
        )

    # The provider puts a person's claims into the token in place of its own, and signs that.
    for wrong in (
        {"nonce": "another"},
        {"aud": "another"},
        {"iss": "http://localhost:1"},
        {"exp": int(time.time()) - 3600},
    ):
        provider.knows("u1", **ONE, **wrong)
        assert outcome() == (401, True, None), wrong
    provider.knows("u1", **ONE)
    client = listed.site.app.extensions["institution"]._client
    fetch = client.fetch_access_token
    for change in (
        signed_by_a_stranger,
        lambda token: f"eyJhbGciOiJub25lIn0.{token.split('.')[1]}.",
        lambda _: "x",
        lambda _: None,
    ):
        with monkeypatch.context() as patched:
            patched.setattr(
                client,
                "fetch_access_token",
                lambda change=change, **sent: (got := fetch(**sent)) | {"id_token": change(got["id_token"])},
            )
            assert outcome() == (401, True, None)
    assert outcome() == (302, False, "0012345")


@on_sqlite_only
def test_a_wrong_state_and_a_replayed_code_are_refused(listed, provider):
    person, thief = listed.site.visitor(), listed.site.visitor()
    way_back = provider.way_back(person, "u1")
    cookie = person.client.get_cookie("arena_session").value
    own_state = provider.way_back(thief, "someone").partition("state=")[2]
    assert thief.get(way_back).status_code == person.get(f"{way_back}x").status_code == 401
    assert person.get(way_back).status_code == 302
    assert thief.get(way_back.partition("state=")[0] + f"state={own_state}").status_code == 401
    thief.client.set_cookie("arena_session", cookie)
    assert (thief.get(way_back).status_code, who(thief)) == (401, None)
    assert "Call this number" not in thief.get("/institution/callback?error=Call this number").text


@on_sqlite_only
def test_a_provider_that_is_down_or_hangs_gets_a_clear_message_and_passwords_still_work(listed, monkeypatch):
    with closing(provider := Provider()):
        way_back = provider.way_back(person := site_with(listed.store, **provider.settings).visitor(), "u1")
    monkeypatch.setattr(institution, "TIMEOUT_SECONDS", 0.2)
    with server_that_hangs() as port:
        hanging = site_with(listed.store, oidc_issuer=f"http://127.0.0.1:{port}").visitor()
        for answer in person.get(way_back), hanging.get("/institution/login"):
            assert (answer.status_code, "does not answer" in answer.text, 'name="password"' in answer.text) == (
                503,
                True,
                True,
            )
        assert hanging.post("/login", name="boss", password=PASSWORD).status_code == 302


@pytest.mark.slow
def test_people_who_wait_for_a_provider_that_hangs_hold_up_nobody_else(user, provider):
    with server_that_hangs() as port, ThreadPoolExecutor(12) as pool:
        settings = provider.settings | {"oidc_issuer": f"http://127.0.0.1:{port}"}
        arena = user.serve("dashboard", **{f"ARENA_{key.upper()}": value for key, value in settings.items()})
        waiting = [pool.submit(web.get, f"{arena.address}/institution/login") for _ in range(12)]

        def all_are_waiting():
            ours = (each for process in user.processes() for each in process.net_connections())
            return sum(bool(each.raddr) and each.raddr.port == port for each in ours) == len(waiting)

        wait_for(all_are_waiting, "every request to have reached the provider at once")
        assert web.get(f"{arena.address}/login").status_code == 200
    assert {each.result().status_code for each in waiting} == {503}


def test_without_the_settings_there_is_no_such_login(site):
    assert "institution" not in site.visitor().get("/login").text
    assert site.visitor().get("/institution/login").status_code == 404
