import re

import pytest
from sqlalchemy import select, update

from arena.service.accounts import passwords, registration
from arena.service.permissions import OPERATOR
from arena.settings import Settings
from arena.store.models import AccountRow, TokenRow
from arena_dashboard.app import create_app
from benchmarks.support.servers import free_port
from tests.support.site import PASSWORD, Person


def secret_on(response):
    return re.search('<pre class="secret">([^<]+)', response.text)[1]


def logged_in(person):
    return person.get("/account").status_code == 200


def register(site, name, password=PASSWORD, **more):
    return site.visitor().api("POST", "/accounts", json={"name": name, "password": password, **more})


def log_in(person, name, password=PASSWORD):
    return person.api("POST", "/login", json={"name": name, "password": password})


def test_the_setup_link_makes_one_organiser_and_registering_first_does_not(site):
    assert register(site, "early").json == {"name": "early", "organiser": False}
    first, second = (f"/setup/{registration.new_setup_token(site.store, OPERATOR)}" for _ in range(2))
    boss = site.visitor()
    assert "is taken" in boss.post(first, name="early", password=PASSWORD).text
    assert boss.post(first, name="boss", password=PASSWORD).location == "/organiser"
    assert boss.get("/organiser").status_code == 200
    assert [site.visitor().post(link, name="eve", password=PASSWORD).status_code for link in (first, second)] == [
        404,
        404,
    ]
    assert registration.new_setup_token(site.store, OPERATOR) is None


def test_a_bad_name_or_password_names_the_cause(site):
    assert register(site, " Ada ").json["name"] == "ada"
    for name, password, cause in [
        ("ADA", PASSWORD, "the name ada is taken"),
        ("a", PASSWORD, "2 to 30 characters"),
        ("\u0430da", PASSWORD, "looks like one that is taken"),
        ("a/b\0", PASSWORD, "letters or digits"),
        ("bob", "short", "8 to 256 characters"),
        ("bob", 12345678, "password must be text"),
    ]:
        response = register(site, name, password)
        assert (response.status_code, cause in response.json["error"]) == (400, True), response.json
    assert [log_in(site.visitor(), name, "\ud800").status_code for name in ("ada", "\0", "\ud800")] == [401] * 3


def test_registration_is_open_by_invite_or_closed(site):
    boss = site.member("boss", organiser=True)
    boss.post("/organiser/registration", mode="invite")
    code = secret_on(boss.post("/organiser/invites", label="class")).partition("invite=")[2]
    assert f'value="{code}"' in site.visitor().get(f"/register?invite={code}").text
    tries = [("ada", ""), ("ada", "wrong"), ("ada", code), ("bob", f" {code}\n")]
    assert [register(site, name, invite=invite).status_code for name, invite in tries] == [403, 403, 201, 201]
    boss.post("/organiser/registration", mode="closed")
    assert "closed" in register(site, "cy", invite=code).json["error"]
    boss.post("/organiser/registration", mode="invite")
    boss.post(re.search('action="(/organiser/invites/[^"]+)"', boss.get("/organiser").text)[1])
    assert register(site, "cy", invite=code).status_code == 403


def test_changing_the_password_needs_the_old_one_and_logs_other_browsers_out(site):
    ada, laptop = site.member("ada"), site.visitor()
    laptop.post("/login", name="Ada ", password=PASSWORD)
    assert "current password is wrong" in ada.post("/account/password", old="guess", password="new password").text
    assert logged_in(laptop)
    ada.post("/account/password", old=PASSWORD, password="new password")
    assert (logged_in(ada), logged_in(laptop)) == (True, False)
    assert [log_in(laptop, "ada", password).status_code for password in (PASSWORD, "new password")] == [401, 201]


def test_a_reset_link_works_once_expires_and_ends_sessions_and_tokens(site):
    boss, thief, ada = site.member("boss", organiser=True), site.member("ada"), site.visitor()
    link = secret_on(boss.post("/organiser/accounts/ada/reset"))
    assert ada.post(link, password="new password").status_code == 302
    assert (logged_in(ada), logged_in(thief), thief.api("GET", "/account").status_code) == (True, False, 401)
    assert ada.post(link, password="other password").status_code == 404
    link = secret_on(boss.post("/organiser/accounts/ada/reset"))
    with site.store.write() as session:
        session.execute(update(TokenRow).where(TokenRow.kind == "reset").values(expires_at=1))
    assert ada.get(link).status_code == 404


def test_a_locked_out_organiser_gets_a_link_from_the_command_line(user, site):
    site.member("boss", organiser=True)
    link = user.run("reset-password", "boss", ARENA_DATABASE_URL=site.settings.database_url or "").stdout.strip()
    assert "New password for boss" in site.visitor().get(link).text


def test_tokens_and_passwords_are_stored_hashed_and_a_revoked_token_stops_working(site):
    ada = site.member("ada")
    program = Person(site.app, secret_on(ada.post("/account/tokens", label="<b>script</b>")))
    assert program.api("GET", "/account").json["name"] == "ada"
    assert "&lt;b&gt;script" in ada.get("/account").text
    with site.store.read() as session:
        stored = str([*session.execute(select(TokenRow.__table__)), *session.execute(select(AccountRow.__table__))])
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in (program.token[4:], PASSWORD))
    ada.api("DELETE", f"/tokens/{ada.api('GET', '/tokens').json['tokens'][-1]['id']}")
    assert program.api("GET", "/account").status_code == 401


def test_the_cookie_is_safe_and_login_leads_only_to_this_site(site):
    site.member("ada")
    app = create_app(Settings(public_url="https://arena.example"), site.store)
    cookie = Person(app).get("/login").headers["Set-Cookie"]
    assert all(flag in cookie for flag in ("Secure", "HttpOnly", "SameSite=Lax"))
    targets = ["/account", "//arena.example", "https://arena.example", "/\\arena.example"]
    led_to = [
        site.visitor().post(f"/login?next={target}", name="ada", password=PASSWORD).location for target in targets
    ]
    assert led_to == ["/account", "/submit", "/submit", "/submit"]


def test_a_class_behind_one_address_gets_in_though_each_mistypes_and_one_guesses(site, monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", passwords.PasswordHasher(1, 8, 1))
    guesser = site.visitor()
    register(site, "teacher")
    assert [log_in(guesser, "teacher", "guess").status_code for _ in range(12)] == [401] * 10 + [429] * 2
    assert "too many wrong passwords: try again in 5 min" in log_in(guesser, "Teacher").json["error"]
    assert guesser.post("/login", name="teacher", password=PASSWORD).status_code == 429
    for pupil in (f"pupil{number}" for number in range(100)):
        statuses = [register(site, pupil), log_in(guesser, pupil, "typo"), log_in(guesser, pupil)]
        assert [response.status_code for response in statuses] == [201, 401, 201]
    guesser.client.environ_base["REMOTE_ADDR"] = "127.0.0.2"
    assert log_in(guesser, "teacher").status_code == 201


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_dashboards_share_their_counts_through_redis_and_still_count_without_it(site, redis_url):
    for url, apps in (redis_url, 2), (f"redis://127.0.0.1:{free_port()}", 1):
        guessers = [Person(create_app(Settings(redis_url=url), site.store)) for _ in range(apps)]
        assert [log_in(guessers[n % apps], "ada", "guess").status_code for n in range(11)] == [401] * 10 + [429]


def test_a_request_that_is_no_json_object_or_too_large_is_refused_clearly(site):
    for body, status in [("{", 400), ("[1]", 400), ("[" * 50_000, 400), ("0" * 100_000, 413)]:
        response = site.visitor().api("POST", "/login", data=body, content_type="application/json")
        assert (response.status_code, bool(response.json["error"])) == (status, True)


def test_a_body_that_is_not_marked_as_json_is_refused_and_not_taken_for_an_empty_one(site):
    boss = site.member("boss", organiser=True)
    response = boss.api("POST", "/tournaments", data='{"deals": 1}', content_type="application/x-www-form-urlencoded")
    assert (response.status_code, "Content-Type: application/json" in response.json["error"]) == (415, True)
    assert boss.api("GET", "/tournaments").json["tournaments"] == []
