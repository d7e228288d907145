import http.client
import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from urllib.parse import quote, urlencode, urlsplit

import pytest
import schemathesis
from argon2 import PasswordHasher
from hypothesis import given
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from arena.hosting.bundle import MAX_PACKED_BYTES
from arena.service.accounts import passwords
from arena_dashboard.repeated_forms import new_form_key
from tests.malformed.inputs import FACTOR, NASTY_NUMBERS, NASTY_TEXTS, examples
from tests.support.site import PASSWORD
from tests.support.stores import new_tournament, play_everything
from tests.support.university import NOWHERE_TO_MAIL

pytestmark = pytest.mark.slow

POOL = {"rules": "duel", "players": 2, "clock": "5+0.1"}
TERMS = {"name": "Cup", "deals": 2, "bots_per_account": 1, "wait_minutes": 1, "timezone": "UTC"}
TOURNAMENT = POOL | TERMS | {"options": [], "bots": ["greedy", "random"], "challengers": [], "forfeit_limit": 0.1}
ENTRY = {"rules": ["duel"], "players": [2]}
LOGIN = {"name": "bob", "password": PASSWORD}
BOT, CONTEST = "/bots/ada/mybot", "/contests/cup"
NEXT_MONTH = f"{datetime.now(UTC) + timedelta(days=30):%Y-%m-%d %H:%M}"
# Requests that succeed as they are, so that one wrong value gets past the checks on all the others.
BODIES = {
    "POST /accounts": LOGIN | {"name": "new", "invite": ""},
    "POST /login": LOGIN | {"label": "x"},
    "POST /remote-bots": ENTRY | {"name": "far"},
    f"PATCH {BOT}": ENTRY | {"active_version": 1, "retired": False, "unbench": True},
    "PUT /ladders": POOL | {"options": [], "target": 30},
    "POST /tournaments": TOURNAMENT | {"at": None, "cron": None},
    "POST /challenges": {"bot": "ada/mybot", "opponent": "greedy", "deals": 2, "rules": "duel", "players": 2},
    "POST /tournaments/2/disqualify": {"bot": "random", "reason": "x"},
    "POST /contests": {"slug": "new"},
    f"PATCH {CONTEST}": {"title": "x", "text": "x", "team_size": 2, "self_enrol": True, "review": True},
    f"POST {CONTEST}/notices": {"text": "x"},
    f"PUT {CONTEST}/members/cy": {
        "name": "x",
        "team": "red",
        "role": "contestant",
        "email": "c@example.edu",
        "external_id": "1",
    },
    "POST /password-resets": {"name": "bob"},
    "PUT /tournaments/3/overrides/bob": {"points": 1, "reason": "x"},
    "PATCH /tournaments/3": {"points": 2, "practice": True},
    f"POST {CONTEST}/teams/red/rename": {"name": "red", "lead_on": True},
    f"POST {CONTEST}/team": {"name": "blue"},
    f"PATCH {CONTEST}/team": {"name": "blue"},
    "POST /tournaments/preview": {
        "bots": ["greedy"],
        "excluded": [],
        "deadline": None,
        "audience": "own",
        "pass_mark": 0.5,
    },
    "POST /tournaments/1/copy": {
        "format": "knockout",
        "final_of": 1,
        "finalists": 2,
        "bots": [],
        "open": False,
        "repeat": None,
    },
    "POST /tournaments/3/extensions": {"team": "bob", "until": NEXT_MONTH},
    "PUT /tournaments/3/deadline": {"deadline": "2020-01-01 00:00"},
    "POST /tournaments/3/release": {"audience": "own", "rounds": None},
    "POST /trials": {
        "source": "x",
        "language": "python",
        "opponent": "greedy",
        "deals": 1,
        "rules": "duel",
        "players": 2,
    },
    "POST /accounts/cy/suspend": {"reason": "x"},
    "POST /accounts/cy/rename": {"name": "cy"},
}
FORMS = {
    "/register": LOGIN | {"name": "new", "invite": ""},
    "/login": {"name": "ada", "password": PASSWORD},
    "/account/tokens": {"label": "x"},
    "/remote-bots": {"remote_name": "far"},
    BOT: {"entry": "", "rules": "duel", "players": 2, "activate": 1, "retired": "no"},
    f"{BOT}/challenges": POOL | {"opponent": "greedy", "deals": 2},
    "/tournaments/new": POOL
    | TERMS
    | dict.fromkeys(["challengers", "at", "cron", "create"], "")
    | {"bots": "greedy\nrandom", "forfeit_percent": 10},
    "/tournaments/2": {"bot": "random", "reason": "x", "action": ""},
    "/organiser/registration": {"mode": "open"},
    "/organiser/invites": {"label": "x"},
    "/organiser/ladders": POOL | {"target": 30},
    "/play": {"rules": "duel", "players": 2, "opponent": "greedy"},
    "/contests": {"slug": "newer", "title": "x", "seen_by": "members"},
    f"{CONTEST}/staff": {"title": "x", "text": "x", "team_size": 2, "seen_by": "members"},
    f"{CONTEST}/notices": {"notice": "x"},
    f"{CONTEST}/members": {"account": "dee", "name": "x", "team": "green", "role": "contestant"},
    f"{CONTEST}/teams": {"old_name": "green", "new_name": "green"},
    "/accounts/dee": {"action": "rename", "new_name": "dee"},
    "/tournaments/3/extensions": {"team": "bob", "until": NEXT_MONTH, "sure": ""},
    "/tournaments/3/deadline": {"deadline": "2020-01-01 00:00", "sure": ""},
    "/workshop/drafts": {"source": "x", "language": "python", "draft": 1, "revision": 1, "window": "a", "edits": 1},
    "/workshop/submissions": {"source": "x", "name": "typed"},
    "/workshop/runs": {"source": "x", "opponent": "greedy", "rules": "duel", "players": 2},
    "/workshop/steps": {"source": "x", "opponent": "greedy"},
    "/workshop/comparisons": {"source": "x", "name": "mybot"},
    "/workshop/questions": {"source": "x", "table": 1, "deal": 0, "rotation": 0, "move": 0, "trial": 1, "game": 0},
    "/tournaments/3/terms": {"name": "x", "points": 2},
    "/tournaments/3/override": {"who": "bob", "points": 1, "reason": "x", "sure": ""},
    "/forgot": {"name": "bob"},
    "/tournaments/3/release": {"audience": "own", "sure": "", "step": 1},
}
QUERIES = {
    "/rankings": ["rules", "players", "option", "clock", "page", "sort", "q", "contest"],
    "/tournaments/new": ["final_of", "format", "players"],
    f"{CONTEST}/members": ["page"],
    f"{CONTEST}/marks": ["page"],
    f"{CONTEST}/log": ["page"],
    "/bots": ["owner", "page"],
    "/bots/greedy": ["version", "opponents", "result", "opponent", "page"],
    BOT: ["versions", "challenges"],
    "/tournaments/1": ["page", "matches"],
    "/tournaments/3/feedback": ["team", "page"],
    f"{CONTEST}/marks.csv": ["gradebook"],
    "/organiser": ["invites", "accounts", "failed", "mail"],
    "/register": ["invite", "next"],
    "/workshop": ["table", "move", "contest"],
    "/api/v1/bots": ["owner", "page"],
    "/api/v1/games": ["bot", "version", "opponent", "result", "page"],
    "/api/v1/rankings/history": ["bot", "page"],
    "/api/v1/rankings/head-to-head": ["bot"],
    f"/api/v1{BOT}/records": ["result", "limit"],
    f"/api/v1{BOT}/review": ["version", "players"],
    f"{BOT}/review": ["version"],
    "/play/hint": ["game", "number"],
    "/play": ["rules", "players", "option", "opponent", "lang"],
    f"{BOT}/games.jsonl": ["opponent", "result"],
}
REAL = {"owner": "ada", "name": "mybot", "number": 1, "table": 1, "deal": 0, "rotation": 0, "action": "pause"}
REAL |= {"contest": "cup", "kind": "csv", "team": "bob", "act": "extensions"}
REAL |= {"draft": 1, "index": 0, "language": "python", "page": "bots", "file": "ace.js"}
# Unless exploring, only what a database is likeliest to choke on.
TEXTS = NASTY_TEXTS if FACTOR > 1 else ["a\0b", "\ud800", str(2**63)]
NUMBERS = NASTY_NUMBERS if FACTOR > 1 else [2**31, 10**400, float("nan")]


@pytest.fixture
def ada(site, monkeypatch):
    """An organiser with a bot, in an arena with a finished tournament, one under way, a milestone and a contest."""
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))
    site.store.settings = site.settings.model_copy(update=NOWHERE_TO_MAIL)
    ada = site.member("ada", organiser=True)
    site.member("bob")
    new_tournament(site.store, deals=1)
    play_everything(site.store)
    new_tournament(site.store, ["greedy", "random", "rusher", "baiter"])
    ada.upload()
    site.give_verdict("ada/mybot", 1)
    ada.api("POST", "/tournaments", json={"bots": ["greedy"], "pass_mark": 0.5, "deals": 1})
    ada.api("POST", "/contests", json={"slug": "cup", "team_size": 2})
    ada.api("PUT", f"{CONTEST}/members/cy", json={"team": "red"})
    return ada


def problem_with(response):
    with response:
        response.get_data()
    if response.status_code >= 500:
        return response.status
    if response.status_code >= 400 and response.request.path.startswith("/api/"):
        error = response.json.get("error") if response.is_json else None
        if not (isinstance(error, str) and error and error.isprintable()):
            return f"unclear: {response.text[:100]}"
    return None


def assert_all_answered(responses):
    problems = [f"{asked!a:.90} {problem}" for asked, response in responses if (problem := problem_with(response))]
    assert not problems, "\n".join(problems)


def pages(ada):
    """What was accepted must also be fit to show."""
    for path in (
        *QUERIES,
        "/",
        "/account",
        "/play",
        "/tournaments",
        CONTEST,
        "/contests",
        *(f"/tournaments/{n}" for n in (2, 3, 4)),
    ):
        yield path, ada.get(path)


def encoded(text):
    return quote(str(text), safe="", errors="surrogatepass")


def test_the_api_refuses_what_schemathesis_sends_or_answers_as_its_schema_says(site, ada):
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", site.app)
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 30
    for operation in operations:
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

        @examples(3)
        @given(cases, st.booleans())
        def check(case, real):
            if real:  # Made-up names would hardly ever get past the 404.
                case.path_parameters = {key: REAL[key] for key in case.path_parameters or ()}
                if isinstance(case.query, dict) and "bot" in case.query:
                    case.query["bot"] = "greedy"
            if case.method == "DELETE" and str(case.path_parameters.get("number")) == "2":
                return  # That is the token in use.
            response = case.call(headers={"Authorization": f"Bearer {ada.token}"})
            assert response.status_code < 500
            if response.status_code >= 400:
                assert list(response.json()) == ["error"]
                assert response.json()["error"].strip()
            elif response.status_code < 300:
                case.validate_response(response, checks=[response_schema_conformance, content_type_conformance])

        check()
    assert ada.api("GET", "/account").status_code == 200


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_the_requests_that_are_spoiled_below_succeed_as_they_are(ada):
    for route, body in BODIES.items():
        answer = ada.api(*route.split(), json=body)
        assert answer.status_code < 300 or "only staff can rename" in answer.text, answer.text
    for path, form in FORMS.items():
        unused = {"/register": {"name": "newer"}, "/tournaments/2": {"bot": "rusher"}}.get(path, {})
        assert ada.post(path, **form | unused).status_code < 400, path


def test_one_wrong_value_in_a_body_is_no_crash(site, ada):
    def responses():
        for route, body in BODIES.items():
            for key, right in body.items():
                wrong = [*TEXTS, None] if isinstance(right, str | None) else [*NUMBERS, "\ud800", None]
                if isinstance(right, list):
                    wrong = [[], *([*right, value] for value in (*TEXTS, *NUMBERS))]
                for value in wrong:
                    yield (route, key, value), ada.api(*route.split(), json=body | {key: value})
            for key in TEXTS:
                yield (route, key), ada.api(*route.split(), json=body | {key: 1})
        yield from pages(ada)

    assert_all_answered(responses())


def test_one_wrong_value_in_a_form_is_no_crash(site, ada):
    def post(path, fields):
        body = urlencode(fields | {"form_key": new_form_key()}, errors="surrogatepass")
        return ada.client.post(path, data=body, content_type="application/x-www-form-urlencoded")

    def responses():
        for path, form in FORMS.items():
            for key in form:
                for value in TEXTS:
                    if path in ("/login", "/register") or value is TEXTS[0]:
                        token = ada.csrf_token()
                    fields = form | {key: value, "csrf_token": token}
                    response = post(path, fields)
                    if previewed := re.search('name="previewed" value="([^"]+)"', response.text):
                        response = post(path, fields | {"previewed": previewed[1]})
                    assert "form has expired" not in response.text
                    yield (path, key, value), response
            ada.post("/login", name="ada", password=PASSWORD)
        yield from pages(ada)

    assert_all_answered(responses())


def test_one_wrong_value_in_an_address_is_no_crash(site, ada):
    def responses():
        headers, token = {"Authorization": f"Bearer {ada.token}"}, ada.csrf_token()
        for path, keys in QUERIES.items():
            for key in keys:
                for value in TEXTS:
                    query = f"{key}={encoded(value)}" + "&bot=greedy" * ("bot" in keys)
                    yield (path, query), ada.client.get(f"{path}?{query}", headers=headers)
        for rule in site.app.url_map.iter_rules():
            method = min(rule.methods - {"HEAD", "OPTIONS"})
            is_a_form = method == "POST" and "/api/" not in rule.rule
            for key in sorted(rule.arguments):
                for value in [2**31, 2**63, "9" * 5000] if f"<int:{key}>" in rule.rule else filter(None, TEXTS):
                    parts = REAL | {key: encoded(value)}
                    path = re.sub(r"<(?:[^>]*:)?(\w+)>", lambda name, parts=parts: str(parts[name[1]]), rule.rule)
                    body = {"data": {"csrf_token": token, "form_key": new_form_key()}} if is_a_form else {}
                    yield (method, path), ada.client.open(path, method=method, headers=headers, **body)

    assert_all_answered(responses())


def test_a_wrong_header_or_upload_is_no_crash(site, ada):
    def responses():
        for value in ["[", "a:b", "a:99999", "\xff", "a\0b", "-1", "9" * 5000]:
            for header, prefix in [
                ("HOST", ""),
                ("COOKIE", "arena_session="),
                ("AUTHORIZATION", "Bearer "),
                ("RANGE", "bytes="),
            ]:
                for path in ("/workshop", "/api/v1/arena", f"/api/v1{BOT}/versions/1/source"):
                    environ = {"HTTP_AUTHORIZATION": f"Bearer {ada.token}", f"HTTP_{header}": prefix + value}
                    client = site.app.test_client(use_cookies=False)
                    yield (path, header, value), client.get(path, environ_overrides=environ)
        for text in TEXTS:
            value = text.encode(errors="replace").decode()
            for key in ("name", "rules", "players"):
                yield (key, value), ada.upload(**{key: value})
            yield ("filename", value), ada.upload(filename=re.sub("[\r\n]", "", value) + ".py")
            yield ("next", value), ada.post(f"/login?next=/a{encoded(text)}", name="ada", password=PASSWORD)
        for body in (b"", b"--b", b"--b\r\n\r\n\r\n--b--", b"--b\r\nContent-Disposition: \xff\r\n\r\n"):
            yield body, ada.api("POST", "/bots", data=body, content_type="multipart/form-data; boundary=b")
        for body in (
            b"\xff",
            b"{",
            b"[" * 60_000,
            b'{"deals": %s}' % (b"9" * 5000),
            b'{"a":' * 900 + b"1" + b"}" * 900,
        ):
            yield body, ada.api("POST", "/tournaments", data=body, content_type="application/json")

    assert_all_answered(responses())


def test_a_real_dashboard_refuses_oversized_and_endless_bodies_without_holding_them(user):
    address = urlsplit(user.serve("dashboard").address)

    def post(path, body, **headers):
        connection = http.client.HTTPConnection(address.hostname, address.port, timeout=60)
        try:
            with suppress(ConnectionError):  # It may answer and hang up while we are still sending.
                connection.request("POST", path, body, {"Content-Type": "application/json", **headers})
            response = connection.getresponse()
            return response.status, response.read(500)
        finally:
            connection.close()

    def endless():
        for sent in count():
            assert sent << 16 < 4 * MAX_PACKED_BYTES, "it reads on for ever"
            yield b" " * 2**16
            if sent % 64 == 0:
                peaks.append(memory())

    def memory():
        return sum(process.memory_info().rss for process in processes)

    assert post("/api/v1/login", b"{}")[0] == 400
    processes = user.processes()
    peaks = [memory()]
    for body in (b" " * 2**20, iter([b" " * 2**16] * 16)):
        status, answer = post("/api/v1/login", body)
        assert (status, json.loads(answer)) == (413, {"error": "that request is too large"})
    assert post("/api/v1/bots", b"", **{"Content-Length": str(2**40)})[0] == 413
    assert post("/api/v1/bots", endless())[0] == 413
    assert max(*peaks, memory()) - peaks[0] < MAX_PACKED_BYTES // 2
    assert post("/api/v1/login", b"{}")[0] == 400
