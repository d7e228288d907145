"""Every route, tried as a visitor, another author, the owner and an organiser."""

import io
import re
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

import pytest
from sqlalchemy import delete

from arena.competition.pool import DEFAULT_CONTEST
from arena.service.accounts import api_tokens, logins, registration
from arena.service.bots import versions
from arena.service.bots.lookup import bot_named
from arena.service.contests import settings as contests
from arena.service.contests.class_list import ListedPerson
from arena.service.contests.enrolment import ImportOptions, enrol_people
from arena.service.permissions import OPERATOR
from arena.service.submissions.submit import Upload, submit_bot
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import HeartbeatRow, QuarantineRow, TableRow, TournamentRow
from arena_dashboard.repeated_forms import new_form_key
from tests.dashboard.test_play import move
from tests.support.bots import BIGGEST
from tests.support.site import PASSWORD, Site, embedded_game
from tests.support.stores import change, credit_games, new_tournament, play_everything
from tests.support.university import NOWHERE_TO_MAIL
from tests.support.workshop import stored_trial

ROLES = ("visitor", "author", "owner", "organiser")
ANYONE, MEMBERS, MANAGERS, ORGANISERS, OWNER = ROLES, ROLES[1:], ROLES[2:], ROLES[3:], ("owner",)
BOT = "/bots/<owner>/<name>"
VERSION = f"{BOT}/versions/<int:number>"
GAME = "/games/<int:table>/<int:deal>/<int:rotation>"
CONTEST, TOURNAMENT = "/contests/<contest>", "/tournaments/<int:number>"
ACTION = "<any(pause,resume,retry,finish,cancel):action>"
CORRECTION = "<any(extensions,withdrawal,deadline,strike,requalification,override,showing):act>"

numbers = count()


def newcomer(role):
    return {"name": f"new{next(numbers)}", "password": PASSWORD}


def own_login(role):
    return {"name": role if role != "visitor" else "author", "password": PASSWORD}


def upload(role):
    return {"file": (io.BytesIO(BIGGEST.encode()), "mybot.py")}


def class_list(field):
    return lambda role: {field: (io.BytesIO(b"account,name,team\nlisted,,"), "class.csv")}


def later(days):
    return f"{datetime.now() + timedelta(days=days):%Y-%m-%d %H:%M}"


def new_name(field):
    return lambda role: {field: f"new{next(numbers)}"}


def sending(**body):
    return lambda role: body


# Who may succeed, and what to send. Links are for whoever holds them, and a made-up one is for nobody.
ROUTES = {
    "GET /": (ANYONE, None),
    "GET /healthz": (ANYONE, None),
    "GET /metrics": (ANYONE, None),
    "GET /static/<path:filename>": (ANYONE, None),
    "GET /rankings": (ANYONE, None),
    "GET /tournaments": (ANYONE, None),
    "GET /tournaments/<int:number>": (ANYONE, None),
    "GET /tournaments/new": (ORGANISERS, None),
    "POST /tournaments/new": (ORGANISERS, sending(bots="greedy\nrandom")),
    "POST /tournaments/<int:number>": (ORGANISERS, lambda role: {"action": "pause"}),
    "GET /matches/<int:number>": (ANYONE, None),
    f"GET {GAME}": (ANYONE, None),
    "GET /watch": (ANYONE, None),
    f"GET {GAME}/frames": (ANYONE, None),
    "GET /play": (ANYONE, None),
    "POST /play": (ANYONE, None),
    "GET /rules": (ANYONE, None),
    "GET /write-a-bot": (ANYONE, None),
    "GET /chart.js": (ANYONE, None),
    "GET /editor/<path:file>": (ANYONE, None),
    "GET /manual": (ANYONE, None),
    "GET /manual/<page>": (ANYONE, None),
    "GET /workshop": (ANYONE, None),
    "GET /workshop/login": (ANYONE, None),
    "GET /workshop/languages/<language>": (ANYONE, None),
    "GET /workshop/starters/<name>.zip": (ANYONE, None),
    "GET /workshop/texts": (MEMBERS, None),
    "POST /workshop/drafts": (MEMBERS, None),
    "GET /workshop/drafts/<int:draft>": (OWNER, None),
    f"GET /workshop{VERSION}": (MANAGERS, None),
    "POST /workshop/submissions": (MEMBERS, sending(source=BIGGEST, name="mybot")),
    "POST /workshop/runs": (MEMBERS, None),
    "POST /workshop/steps": (MEMBERS, sending(opponent="random")),
    "POST /workshop/comparisons": (OWNER, sending(name="mybot")),
    "POST /workshop/questions": (MEMBERS, sending(table=1, move=0)),
    "GET /workshop/trials/<int:number>": (OWNER, None),
    "GET /workshop/trials/<int:number>/games/<int:index>": (OWNER, None),
    "POST /api/v1/trials": (MEMBERS, sending(source=BIGGEST)),
    "GET /api/v1/trials/<int:number>": (OWNER, None),
    "GET /bots/<name>": (ANYONE, None),
    "GET /api/v1/matches/<int:number>": (ANYONE, None),
    "GET /api/v1/tournaments/<int:number>/matches": (ANYONE, None),
    "GET /api/v1/rankings/profile": (ANYONE, None),
    "GET /api/v1/games": (ANYONE, None),
    "GET /api/v1/games/recent": (ANYONE, None),
    f"GET /api/v1{GAME}": (ANYONE, None),
    "POST /play/moves": (ANYONE, None),
    "GET /play/hint": (ANYONE, None),
    "GET /play/review": (ANYONE, None),
    f"GET /api/v1{GAME}/review": (ANYONE, None),
    f"GET {BOT}/review": (MANAGERS, None),
    f"POST {BOT}/review": (MANAGERS, None),
    f"GET /api/v1{BOT}/review": (MANAGERS, None),
    f"POST /api/v1{BOT}/review": (MANAGERS, None),
    "GET /register": (ANYONE, None),
    "POST /register": (ANYONE, newcomer),
    "GET /login": (ANYONE, None),
    "POST /login": (ANYONE, own_login),
    "GET /institution/login": ((), None),  # This arena has none.
    "GET /institution/callback": ((), None),
    "GET /institution/link": ((), None),
    "POST /institution/link": ((), own_login),
    "GET /forgot": (ANYONE, None),
    "POST /forgot": (ANYONE, new_name("name")),
    "POST /api/v1/password-resets": (ANYONE, new_name("name")),
    "POST /account/reminders": (MEMBERS, None),
    "GET /account/data.zip": (MEMBERS, None),
    "POST /logout": (ANYONE, None),
    "GET /setup/<token>": ((), None),
    "POST /setup/<token>": ((), newcomer),
    "GET /reset/<token>": ((), None),
    "POST /reset/<token>": ((), newcomer),
    "GET /account": (MEMBERS, None),
    "POST /account/password": (MEMBERS, lambda role: {"old": PASSWORD, "password": PASSWORD}),
    "POST /account/tokens": (MEMBERS, None),
    "POST /account/tokens/<int:number>/revoke": (OWNER, None),
    "GET /bots": (ANYONE, None),
    "GET /submit": (MEMBERS, None),
    "POST /submit": (MEMBERS, upload),
    "POST /remote-bots": (MEMBERS, lambda role: {"remote_name": "far"}),
    f"GET {BOT}": (ANYONE, None),
    f"POST {BOT}": (MANAGERS, lambda role: {"retired": "no"}),
    f"POST {BOT}/challenges": (MANAGERS, lambda role: {"opponent": "greedy"}),
    f"POST {BOT}/token/revoke": (MANAGERS, None),
    f"GET {BOT}/games.jsonl": (MANAGERS, None),
    f"GET {VERSION}": (MANAGERS, None),
    f"GET {VERSION}/source": (MANAGERS, None),
    f"GET {VERSION}/fault": (MANAGERS, None),
    "GET /organiser": (ORGANISERS, None),
    "POST /organiser/registration": (ORGANISERS, lambda role: {"mode": "open"}),
    "POST /organiser/invites": (ORGANISERS, None),
    "POST /organiser/invites/<int:number>/revoke": (ORGANISERS, None),
    "POST /organiser/accounts/<name>/reset": (ORGANISERS, None),
    "POST /organiser/release": (ORGANISERS, lambda role: {"bot": "owner/mybot"}),
    "POST /organiser/ladders": (ORGANISERS, None),
    "GET /api/v1/openapi.json": (ANYONE, None),
    "GET /api/v1/arena": (ANYONE, None),
    "GET /api/v1/rankings": (ANYONE, None),
    "GET /api/v1/rankings.csv": (ANYONE, None),
    "GET /api/v1/rankings/head-to-head": (ANYONE, None),
    "GET /api/v1/rankings/history": (ANYONE, None),
    "PUT /api/v1/ladders": (ORGANISERS, lambda role: {"target": 30}),
    "POST /api/v1/challenges": (MANAGERS, lambda role: {"bot": "owner/mybot", "opponent": "greedy"}),
    "POST /api/v1/tournaments/preview": (ORGANISERS, None),
    "GET /api/v1/tournaments/<int:number>/standings.csv": (ANYONE, None),
    f"POST /api/v1/tournaments/<int:number>/{ACTION}": (ORGANISERS, None),
    "POST /api/v1/tournaments/<int:number>/disqualify": (ORGANISERS, lambda role: {"bot": "random", "reason": "x"}),
    "GET /api/v1/tournaments/<int:number>/disqualify": (ORGANISERS, None),
    f"GET /api/v1{BOT}/challenges": (ANYONE, None),
    f"GET /api/v1{BOT}/records": (MANAGERS, None),
    f"GET /api/v1{BOT}/benchings": (MANAGERS, None),
    "GET /api/v1/pools": (ANYONE, None),
    "GET /api/v1/tournaments": (ANYONE, None),
    "POST /api/v1/tournaments": (ORGANISERS, None),
    "GET /api/v1/tournaments/<int:number>": (ANYONE, None),
    "GET /api/v1/tournaments/<int:number>/records": (ANYONE, None),
    "POST /api/v1/accounts": (ANYONE, newcomer),
    "POST /api/v1/login": (ANYONE, own_login),
    "GET /api/v1/account": (MEMBERS, None),
    "GET /api/v1/tokens": (MEMBERS, None),
    "DELETE /api/v1/tokens/<int:number>": (OWNER, None),
    "GET /api/v1/bots": (ANYONE, None),
    "POST /api/v1/bots": (MEMBERS, upload),
    "POST /api/v1/remote-bots": (MEMBERS, lambda role: {"name": "far"}),
    f"GET /api/v1{BOT}": (ANYONE, None),
    f"PATCH /api/v1{BOT}": (MANAGERS, lambda role: {"retired": False}),
    f"GET /api/v1{VERSION}": (MANAGERS, None),
    f"GET /api/v1{VERSION}/source": (MANAGERS, None),
    f"POST {VERSION}": (MANAGERS, sending(sure="")),
    f"DELETE /api/v1{VERSION}": (MANAGERS, None),
    f"GET {TOURNAMENT}/edit": (ORGANISERS, None),
    f"POST {TOURNAMENT}/edit": (ORGANISERS, sending(bots="greedy\nrandom")),
    f"PATCH /api/v1{TOURNAMENT}": (ORGANISERS, sending(name="Cup")),
    f"GET {TOURNAMENT}/copy": (ORGANISERS, None),
    f"POST {TOURNAMENT}/copy": (ORGANISERS, sending(bots="greedy\nrandom")),
    f"POST /api/v1{TOURNAMENT}/copy": (ORGANISERS, None),
    f"POST {TOURNAMENT}/release": (ORGANISERS, sending(audience="everyone", sure="")),
    f"POST /api/v1{TOURNAMENT}/release": (ORGANISERS, sending(audience="everyone")),
    f"POST {TOURNAMENT}/{CORRECTION}": (ORGANISERS, sending(team="all", until=later(6))),
    f"POST /api/v1{TOURNAMENT}/extensions": (ORGANISERS, sending(team="all", until=later(6))),
    f"DELETE /api/v1{TOURNAMENT}/extensions/<team>": (ORGANISERS, None),
    f"PUT /api/v1{TOURNAMENT}/overrides/<name>": (ORGANISERS, sending(points=1, reason="x")),
    f"DELETE /api/v1{TOURNAMENT}/overrides/<name>": (ORGANISERS, None),
    f"PUT /api/v1{TOURNAMENT}/showings/<team>": (ORGANISERS, None),
    f"GET {TOURNAMENT}/feedback": (MEMBERS[:2], None),  # An organiser has no mark.
    f"GET {TOURNAMENT}/practice": (ORGANISERS, None),
    f"POST {TOURNAMENT}/practice": (ORGANISERS, None),
    f"GET /api/v1{TOURNAMENT}/practice": (ORGANISERS, None),
    f"POST /api/v1{TOURNAMENT}/practice": (ORGANISERS, None),
    f"PUT /api/v1{TOURNAMENT}/deadline": (ORGANISERS, sending(deadline=later(-1))),
    f"PUT /api/v1{TOURNAMENT}/strike": (ORGANISERS, None),
    f"DELETE /api/v1{TOURNAMENT}/strike": (ORGANISERS, None),
    f"DELETE /api/v1{TOURNAMENT}/disqualify": (ORGANISERS, None),
    f"POST {TOURNAMENT}/terms": (ORGANISERS, sending(name="Cup")),
    "GET /rankings/copies": (ORGANISERS, None),
    f"GET {TOURNAMENT}/sources": (ORGANISERS, None),
    f"GET {TOURNAMENT}/sources.zip": (ORGANISERS, None),
    f"GET /api/v1{TOURNAMENT}/sources.zip": (ORGANISERS, None),
    f"GET /api/v1{TOURNAMENT}/findings": (ORGANISERS, None),
    f"GET {TOURNAMENT}/present": (ORGANISERS, None),
    "GET /contests": (ANYONE, None),
    "GET /api/v1/contests": (ANYONE, None),
    "POST /contests": (ORGANISERS, new_name("slug")),
    "POST /api/v1/contests": (ORGANISERS, new_name("slug")),
    f"GET {CONTEST}": (ANYONE, None),
    f"GET /api/v1{CONTEST}": (ANYONE, None),
    f"PATCH /api/v1{CONTEST}": (ORGANISERS, sending(title="Cup")),
    f"GET {CONTEST}/staff": (ORGANISERS, None),
    f"POST {CONTEST}/staff": (ORGANISERS, sending(self_enrol="", team_size=9)),
    f"POST {CONTEST}/ladders": (ORGANISERS, None),
    f"POST {CONTEST}/notices": (ORGANISERS, sending(notice="Hello")),
    f"GET /api/v1{CONTEST}/notices": (ANYONE, None),
    f"POST /api/v1{CONTEST}/notices": (ORGANISERS, sending(text="Hello")),
    f"DELETE /api/v1{CONTEST}/notices/<int:number>": (ORGANISERS, None),
    f"GET {CONTEST}/log": (ORGANISERS, None),
    f"GET /api/v1{CONTEST}/log": (ORGANISERS, None),
    f"POST {CONTEST}/log": (ORGANISERS, sending(line=1, sure="")),
    f"POST /api/v1{CONTEST}/log/<int:number>/strike-out": (ORGANISERS, None),
    f"GET {CONTEST}/marks": (ORGANISERS, None),
    f"GET {CONTEST}/marks.<any(csv,xlsx):kind>": (ORGANISERS, None),
    f"GET /api/v1{CONTEST}/marks": (ORGANISERS, None),
    f"GET /api/v1{CONTEST}/marks.csv": (ORGANISERS, None),
    f"GET /api/v1{CONTEST}/marks.xlsx": (ORGANISERS, None),
    f"GET {CONTEST}/members": (ORGANISERS, None),
    f"POST {CONTEST}/members": (ORGANISERS, new_name("account")),
    f"GET /api/v1{CONTEST}/members": (ORGANISERS, None),
    f"PUT /api/v1{CONTEST}/members/<name>": (ORGANISERS, sending(name="A name")),
    f"DELETE /api/v1{CONTEST}/members/<name>": (ORGANISERS, None),
    f"GET /api/v1{CONTEST}/members/<name>/removal": (ORGANISERS, None),
    f"POST {CONTEST}/import": (ORGANISERS, class_list("class_list")),
    f"POST /api/v1{CONTEST}/import": (ORGANISERS, class_list("file")),
    f"GET {CONTEST}/team": (MEMBERS, None),
    f"POST {CONTEST}/team": (MEMBERS, sending(action="enter")),
    f"POST /api/v1{CONTEST}/enter": (MEMBERS, None),
    f"GET /api/v1{CONTEST}/team": (MEMBERS, None),
    f"POST /api/v1{CONTEST}/team": (MEMBERS, new_name("name")),
    f"PATCH /api/v1{CONTEST}/team": ((), new_name("name")),  # These accounts have chosen their own names.
    f"POST {CONTEST}/mail": (ORGANISERS, None),
    f"POST {CONTEST}/erase-students": (ORGANISERS, None),
    f"POST /api/v1{CONTEST}/erase-students": (ORGANISERS, None),
    f"POST {CONTEST}/hide-accounts": (ORGANISERS, None),
    f"POST /api/v1{CONTEST}/hide-accounts": (ORGANISERS, None),
    f"POST /api/v1{CONTEST}/team/code": (MEMBERS, None),
    f"POST /api/v1{CONTEST}/team/join": ((), sending(code="guess")),
    f"POST /api/v1{CONTEST}/team/leave": (MEMBERS, None),
    f"POST {CONTEST}/teams": (ORGANISERS, sending(old_name="all", new_name="all")),
    f"POST /api/v1{CONTEST}/teams/<name>/rename": (ORGANISERS, sending(name="all")),
    "GET /api/v1/accounts": (ORGANISERS, None),
    "GET /accounts/<name>": (ORGANISERS, None),
    "POST /accounts/<name>": (ORGANISERS, sending(action="reinstate")),
    "POST /api/v1/accounts/<name>/appoint": (ORGANISERS, None),
    "POST /api/v1/accounts/<name>/dismiss": (ORGANISERS, None),
    "POST /api/v1/accounts/<name>/suspend": (ORGANISERS, sending(reason="x")),
    "POST /api/v1/accounts/<name>/reinstate": (ORGANISERS, None),
    "POST /api/v1/accounts/<name>/rename": (ORGANISERS, new_name("name")),
    "POST /api/v1/accounts/<name>/erase": (ORGANISERS, None),
    f"POST {BOT}/staff": (ORGANISERS, sending(unbar="")),
    f"POST /api/v1{BOT}/rename": (ORGANISERS, sending(name="spare")),
    f"POST /api/v1{BOT}/bar": (ORGANISERS, sending(reason="x")),
    f"POST /api/v1{BOT}/unbar": (ORGANISERS, None),
}


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    settings = Settings(data=tmp_path_factory.mktemp("permissions"), **NOWHERE_TO_MAIL)
    with closing(Store.open(settings)) as store:
        site = Site(settings, store)
        site.people = {role: site.member(role, organiser=role == "organiser") for role in MEMBERS}
        new_tournament(store)
        play_everything(store)
        site.people["organiser"].api(
            "POST", "/tournaments", json={"final_of": 1, "finalists": 2, "deals": 1, "audience": "staff"}
        )
        play_everything(store)
        with store.write() as session:  # While that worker without a sandbox counts as alive, no upload can play.
            session.execute(delete(HeartbeatRow))
        for name, passed in ("mybot", True), ("spare", False):
            site.people["owner"].upload(name=name)
            site.give_verdict(f"owner/{name}", 1, passed)
        credit_games(store, 1, "owner/mybot")
        yield site


def person(arena, role):
    if role == "visitor":
        return arena.visitor()
    someone = arena.people[role]
    # An earlier route may have logged them out, and revoked their tokens.
    if role not in re.findall(r'href="/account"[^>]*>(?:<[^>]+>)*([^<]+)', someone.get("/rules").text):
        someone.post("/login", name=role, password=PASSWORD)
    if not api_tokens.account_for_api_token(arena.store, someone.token):
        someone.token = api_tokens.new_api_token(arena.store, someone.account, "test")
    return someone


def new_contest(arena, in_a_team):
    """Each attempt gets a contest of its own, since some leave it changed."""
    slug, people = f"new{next(numbers)}", [ListedPerson(name, team="all" if in_a_team else "") for name in MEMBERS]
    contests.new_contest(arena.store, OPERATOR, slug, contests.ContestChange(public=True, team_size=9))
    enrol_people(arena.store, OPERATOR, slug, people, ImportOptions(existing=True))
    return slug


def milestone_with_an_entry(arena, played):
    slug = new_contest(arena, in_a_team=True)
    upload = Upload("mybot.py", BIGGEST.encode())
    submit_bot(arena.store, arena.people["organiser"].account, arena.settings, replace(upload, kind="contestant"), slug)
    arena.give_verdict("all/mybot", 1, contest=slug)
    terms = {"bots": ["greedy"], "pass_mark": 0, "deals": 1, "at": None if played else later(5)}
    number = person(arena, "organiser").api("POST", f"/tournaments?contest={slug}", json=terms).json["id"]
    if played:  # No worker here has a sandbox.
        change(arena.store, TableRow, TableRow.tournament_id == number, deals_unplanned=0)
        change(arena.store, TournamentRow, TournamentRow.id == number, state="finished")
    return number


def path_of(arena, route):
    (method, rule), number = route.split(), 1
    if rule.endswith(("/staff", "/rename", "/bar", "/unbar")) or (rule.endswith(VERSION) and method != "GET"):
        rule = rule.replace(BOT, "/bots/owner/spare")
    if method == "POST" and "/log" in rule:
        rule = rule.replace("<contest>", DEFAULT_CONTEST)
    elif rule.endswith("/erase-students"):
        contests.change_contest(
            arena.store, OPERATOR, slug := new_contest(arena, True), contests.ContestChange(archived=True)
        )
        rule = rule.replace("<contest>", slug)
    elif re.search("/practice|/showings", rule):
        number = milestone_with_an_entry(arena, played="showings" in rule)
        rule = rule.replace("<team>", "all")
    elif "<contest>" in rule:
        rule = rule.replace("<contest>", new_contest(arena, in_a_team=route != f"POST /api/v1{CONTEST}/team"))
        rule = rule.replace("/teams/<name>", "/teams/all").replace("<any(csv,xlsx):kind>", "csv")
    elif rule.startswith(("/accounts/<", "/api/v1/accounts/<")):
        rule = rule.replace("<name>", registration.register(arena.store, **newcomer(None)).name)
    elif rule.endswith("/present"):
        number = 2
    elif rule.endswith("/edit") or route.startswith("PATCH /api/v1/tournaments"):
        number = person(arena, "organiser").api("POST", "/tournaments", json={"at": later(5)}).json["id"]
    elif re.search("extensions|/overrides|/feedback|/deadline|/strike|^DELETE.*/disqualify", route):
        # It starts at once in a contest without uploads, as it has no verdict to wait for.
        path, terms = f"/tournaments?contest={new_contest(arena, in_a_team=True)}", {"bots": ["greedy"], "pass_mark": 0}
        number = person(arena, "organiser").api("POST", path, json=terms).json["id"]
        rule = rule.replace(CORRECTION, "extensions").replace("<team>", "all")
    elif "trials/" in rule:
        number = stored_trial(arena.store, person(arena, "owner").account)
    elif "drafts/" in rule:
        rule = rule.replace("<int:draft>", str(person(arena, "owner").post("/workshop/drafts").json["draft"]))
    elif "tokens/" in rule:
        person(arena, "owner").post("/account/tokens")
        number = arena.people["owner"].api("GET", "/tokens").json["tokens"][-1]["id"]
    elif rule == "/organiser/release":
        with arena.store.write() as session:
            version = versions.find(session, bot_named(session, "owner/mybot").id, 1)
            session.merge(QuarantineRow(version_id=version.id, matches=2))
    elif "tournaments/<" in rule:
        number = new_tournament(arena.store)
    rule = rule.replace(ACTION, "cancel").replace(GAME, "/games/1/0/0").replace("/bots/<name>", "/bots/greedy")
    rule += "?bot=greedy" * rule.endswith(("/history", "/profile", "/v1/games", "/disqualify"))
    values = {"<name>.zip": "python.zip", "<language>": "python", "<page>": "bots", "<path:file>": "ace.js"}
    values |= {
        "<int:index>": "0",
        "<owner>/<name>": "owner/mybot",
        "<name>": "author",
        "<token>": "guess",
        "<path:filename>": "arena.css",
    }
    for variable, value in (values | {"<int:number>": str(number)}).items():
        rule = rule.replace(variable, value)
    return rule


def test_the_table_has_every_route(arena):
    rules = arena.app.url_map.iter_rules()
    assert {f"{method} {rule}" for rule in rules for method in rule.methods - {"HEAD", "OPTIONS"}} == set(ROUTES)


@pytest.mark.parametrize("route", ROUTES)
def test_only_those_entitled_succeed(arena, route):
    method, (entitled, make_body) = route.split()[0], ROUTES[route]
    for role in ROLES:
        path, body, someone = path_of(arena, route), make_body(role) if make_body else {}, person(arena, role)
        if path == "/play/moves":
            someone.post("/play")
            game = embedded_game(someone.get("/play"))
            body = {"game": game["id"], "number": game["moves"], "move": game["legal"][0]["text"]}
        if path in ("/play/hint", "/play/review"):
            someone.post("/play")
            game = embedded_game(someone.get("/play"))
            while path == "/play/review" and game["legal"]:
                game = move(someone, game).json
            path += f"?game={game['id']}&number={game['moves']}"
        if path.startswith("/api/v1"):
            response = someone.api(method, path.removeprefix("/api/v1"), **{"data" if "file" in body else "json": body})
        elif method == "POST" and path.endswith(("/new", "/edit", "/copy")):
            response = someone.post_previewed(path, **body)
        else:
            response = someone.get(path) if method == "GET" else someone.post(path, **body)
        response.get_data()
        response.close()
        sent_to_login = response.status_code == 302 and response.location.startswith("/login")
        refused = sent_to_login or response.status_code in (401, 403, 404)
        assert refused or response.status_code < 400, (role, response.text)
        assert refused == (role not in entitled), role
        assert not (refused and path.startswith("/api")) or response.json["error"]


@pytest.mark.parametrize("route", [route for route in ROUTES if route.startswith("POST") and "/api/" not in route])
def test_every_form_needs_its_own_sessions_csrf_token(arena, route):
    client, path = person(arena, "organiser").client, path_of(arena, route)
    for fields in ({}, {"csrf_token": arena.visitor().csrf_token()}):
        response = client.post(path, data=fields | {"form_key": new_form_key()})
        assert (response.status_code, "this form has expired" in response.text.lower()) == (400, True)


def test_a_route_that_needs_a_token_takes_no_cookie_and_no_token_of_another_kind(arena):
    organiser = person(arena, "organiser")
    assert organiser.client.get("/api/v1/account").status_code == 401
    stranger = arena.visitor()
    bot_token = organiser.api("POST", "/remote-bots", json={"name": "far"}).json["token"]
    for stranger.token in (bot_token, logins.new_reset_token(arena.store, OPERATOR, "organiser")):
        assert stranger.api("GET", "/account").status_code == 401


def test_a_token_for_uploading_does_no_more_than_a_visitor_on_all_but_three_routes(arena):
    builder, allowed = arena.visitor(), set()
    builder.token = api_tokens.new_api_token(arena.store, arena.people["owner"].account, "ci", upload_only=True)
    for route, (entitled, make_body) in ROUTES.items():
        if "/api/" in route and "visitor" not in entitled:
            path, body = path_of(arena, route).removeprefix("/api/v1"), make_body("owner") if make_body else {}
            response = builder.api(route.split()[0], path, **{"data" if "file" in body else "json": body})
            if response.status_code not in (401, 403, 404):
                allowed.add(route)
    assert allowed == {"POST /api/v1/bots", f"GET /api/v1{VERSION}", "GET /api/v1/account"}


def test_the_openapi_document_has_every_api_route_and_marks_those_that_need_a_token(arena):
    document = arena.visitor().api("GET", "/openapi.json").json
    described = {
        f"{method.upper()} {as_rule(path)}": bool(operation.get("security"))
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    }
    expected = {route: who != ANYONE for route, (who, _) in ROUTES.items() if "/api/" in route or "healthz" in route}
    del expected["GET /api/v1/openapi.json"]
    assert described == expected


def as_rule(path):
    numbered = re.sub("{(number|table|deal|rotation)}", r"<int:\1>", path.replace("{action}", ACTION))
    return numbered.replace("{", "<").replace("}", ">")
