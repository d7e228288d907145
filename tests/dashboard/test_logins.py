"""What ends a login or a token, and where a login leads."""

import re

import pytest

from arena.service.accounts import logins
from arena_dashboard.repeated_forms import new_form_key
from tests.support.site import PASSWORD


def copy_of_the_cookie(site, person):
    thief = site.visitor()
    thief.client.set_cookie("arena_session", person.client.get_cookie("arena_session").value)
    assert is_logged_in(thief)
    return thief


def is_logged_in(person):
    return person.get("/account").status_code == 200


def test_logging_out_ends_every_copy_of_that_cookie_and_no_other_login(site):
    ada, laptop = site.member("ada"), site.visitor()
    laptop.post("/login", name="ada", password=PASSWORD)
    thief = copy_of_the_cookie(site, ada)
    ada.post("/logout")
    assert thief.post("/account/tokens").location.startswith("/login")
    assert (is_logged_in(thief), is_logged_in(laptop)) == (False, True)


def test_logging_in_as_someone_else_ends_the_browsers_earlier_login(site):
    ada, _ = site.member("ada"), site.member("bob")
    thief = copy_of_the_cookie(site, ada)
    ada.post("/login", name="bob", password=PASSWORD)
    assert not is_logged_in(thief)


def test_a_password_change_revokes_api_tokens_keeps_bot_tokens_and_says_so(site):
    ada = site.member("ada")
    ada.api("POST", "/remote-bots", json={"name": "far"})
    thief = copy_of_the_cookie(site, ada)
    page = ada.get(ada.post("/account/password", old=PASSWORD, password="another one").location).text
    assert ("your API tokens are revoked" in page, "ada/far" in page) == (True, True)
    assert (ada.api("GET", "/account").status_code, is_logged_in(thief)) == (401, False)


def test_making_a_reset_link_revokes_logins_and_tokens_at_once(site):
    ada, boss = site.member("ada"), site.member("boss", organiser=True)
    assert "/reset/reset_" in boss.post("/organiser/accounts/ada/reset").text
    assert (ada.api("GET", "/account").status_code, is_logged_in(ada)) == (401, False)
    assert "/reset/reset_" in boss.post("/organiser/accounts/boss/reset").text


def test_an_account_has_a_limited_number_of_logins(site, monkeypatch):
    monkeypatch.setattr(logins, "MAX_LOGINS", 2)
    browsers = [site.member("ada"), site.visitor(), site.visitor()]
    for browser in browsers[1:]:
        browser.post("/login", name="ada", password=PASSWORD)
    assert list(map(is_logged_in, browsers)) == [False, True, True]


@pytest.mark.parametrize(("referrer", "lands_on"), [("http://localhost/account", "/account"), (None, "/submit")])
def test_logging_in_after_a_refused_form_leads_to_a_page(site, referrer, lands_on):
    site.member("ada")
    visitor = site.visitor()
    fields = {"csrf_token": visitor.csrf_token(), "form_key": new_form_key()}
    login = visitor.client.post(
        "/account/tokens", data=fields, headers={"Referer": referrer} if referrer else {}
    ).location
    assert "Nothing was done" in visitor.get(login).text
    assert visitor.post(login, name="ada", password=PASSWORD).location == lands_on


@pytest.mark.parametrize(
    ("mode", "warning"), [("open", "anyone can register"), ("closed", "admits nobody"), ("invite", "")]
)
def test_an_invite_that_would_have_no_effect_comes_with_a_warning(site, mode, warning):
    boss = site.member("boss", organiser=True)
    boss.post("/organiser/registration", mode=mode)
    warnings = re.findall('class="notice bad" role="status">(.*?)</p>', boss.post("/organiser/invites").text)
    assert [warning in text for text in warnings] == ([True] if warning else [])
