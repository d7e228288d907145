"""Every route that the app has, asked once too often."""

import re
from itertools import count

import pytest

from arena_dashboard import rate_limits
from tests.support.stores import on_sqlite_only

pytestmark = on_sqlite_only

_VALUES = {"filename": "arena.css", "kind": "csv", "action": "pause"}
_sizes = count(1)


def routes(site):
    """Return each route's endpoint with a method and a path. What the path names need not exist."""
    return [
        (rule.endpoint, method, re.sub(r"<(?:[^>]*:)?(\w+)>", lambda name: _VALUES.get(name[1], "99"), rule.rule))
        for rule in site.app.url_map.iter_rules()
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"})
    ]


def is_refused(person, method, path):
    headers = {"Authorization": f"Bearer {person.token}"} if person.token else {}
    form = {} if path.startswith("/api/") else {"data": {"action": "form"}}
    with person.client.open(path, method=method, headers=headers, **form) as response:
        return response.status_code == 429


def refused_the_second_time(asked, person, monkeypatch, *limits):
    """Return the routes at which the person is refused on asking twice, if these limits allow one request."""
    refused = set()
    for endpoint, method, path in asked:
        hours = next(_sizes)  # A rate of another length has a new count.
        for limit in limits:
            monkeypatch.setattr(limit, "rate", f"1 per {hours} hours")
        assert not is_refused(person, method, path), path
        if is_refused(person, method, path):
            refused.add((endpoint, method))
    return refused


@pytest.mark.parametrize("who", ["visitor", "author", "organiser"])
def test_every_route_has_a_limit_for_everyone(site, monkeypatch, who):
    person = site.visitor() if who == "visitor" else site.member(who, organiser=who == "organiser")
    limits = rate_limits.REQUESTS_BY_ACCOUNT, rate_limits.REQUESTS_BY_ADDRESS
    everything = {(endpoint, method) for endpoint, method, _ in routes(site)}
    assert len(everything) > 100
    assert refused_the_second_time(routes(site), person, monkeypatch, *limits) == everything


def test_every_route_that_changes_anything_has_the_limit_on_changes(site, monkeypatch):
    asked = [route for route in routes(site) if route[1] != "GET"]
    changing = {(endpoint, method) for endpoint, method, _ in asked} - {("play.move", "POST")}
    author, organiser = site.member("ada"), site.member("boss", organiser=True)
    assert refused_the_second_time(asked, site.visitor(), monkeypatch, rate_limits.VISITORS_FORMS) == changing
    changing.remove(("accounts.log_out", "POST"))
    saving = {("workshop_scripts.save_draft", "POST")}
    assert refused_the_second_time(asked, author, monkeypatch, rate_limits.CHANGES) == changing - saving
    assert refused_the_second_time(asked, organiser, monkeypatch, rate_limits.CHANGES) == set()
    saves = [route for route in asked if route[:2] in saving]
    assert refused_the_second_time(saves, author, monkeypatch, rate_limits.DRAFTS) == saving


@pytest.mark.parametrize(
    ("limit", "method", "endpoints"),
    [
        ("REGISTRATIONS", "POST", "accounts.register accounts_api.register"),
        ("UPLOADS", "POST", "bots.submit bots_api.submit"),
        ("CHALLENGES", "POST", "bots.new_challenge tournaments_api.new_challenge"),
        ("BOT_REVIEWS", "POST", "reviews.bot reviews_api.ask"),
        ("NEW_TEAMS", "POST", "teams.change members_api.form_team"),
        ("PLAYS", "POST", "play.table"),
        ("MOVES_BY_GAME", "POST", "play.move"),
        ("MOVES_BY_ADDRESS", "POST", "play.move"),
        ("ADVICE", "GET", "play.hint play.review reviews_api.game"),
        (
            "DOWNLOADS",
            "GET",
            "bots.source bots_api.source profiles.download_games tournament_staff.download_sources "
            "tournaments_api.sources",
        ),
        ("FINDINGS", "GET", "tournament_staff.sources tournaments_api.findings"),
    ],
)
def test_a_tighter_limit_holds_on_the_pages_and_in_the_api(site, monkeypatch, limit, method, endpoints):
    asked = [route for route in routes(site) if route[0] in endpoints.split()]
    refused = refused_the_second_time(asked, site.member("ada"), monkeypatch, getattr(rate_limits, limit))
    assert refused == {(endpoint, method) for endpoint in endpoints.split()}


def test_one_who_asks_too_often_does_not_stop_the_others_at_that_address(site, monkeypatch):
    ada, bob = site.member("ada"), site.member("bob")
    monkeypatch.setattr(rate_limits.REQUESTS_BY_ACCOUNT, "rate", "2 per hour")
    assert [ada.get("/").status_code, ada.api("GET", "/bots").status_code, ada.get("/").status_code] == [200, 200, 429]
    assert ada.api("GET", "/bots").json == {"error": "too many requests: try again in 60 min"}
    assert (bob.get("/").status_code, site.visitor().get("/").status_code) == (200, 200)


def test_a_page_is_counted_for_the_cookies_account_whatever_token_comes_with_it(site, monkeypatch):
    ada = site.member("ada")
    ada.token = "none"
    monkeypatch.setattr(rate_limits.CHANGES, "rate", "1 per hour")
    assert [is_refused(ada, "POST", "/account/tokens") for _ in range(2)] == [False, True]
