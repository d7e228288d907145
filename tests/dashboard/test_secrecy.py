"""What is hidden changes no answer of any GET route. The routes come from the app, so none can be forgotten."""

import io
import re
import zipfile
from itertools import product

import pytest
from sqlalchemy import delete

from arena.service.rankings import history
from arena.store.models import HeartbeatRow, JobRow, MailRow
from tests.support.bots import bot_text
from tests.support.course import STRONG, Course, ok
from tests.support.stores import change, dispatch, on_sqlite_only
from tests.support.university import NOWHERE_TO_MAIL

pytestmark = [pytest.mark.slow, on_sqlite_only]

TALKATIVE = bot_text("self.note('a note'); assert self.rng.random() < 0.95")
CONTESTS = ("default", "course", "private")
BOTS = ("red/bot", "tutor/mystery", "gold/bot")

# Every variable of every route needs values here. They name what is visible, what is hidden, and what is nothing.
VALUES = {
    "contest": CONTESTS,
    "number": (1, 2, 3, 4),
    "table": (1, 2, 3, 4, 5),
    "deal": (0,),
    "rotation": (0,),
    "name": ("greedy", "counter", "secret", "tutor", "zed"),
    "kind": ("csv", "xlsx"),
    "token": ("guess",),
    "filename": ("arena.css",),
    "file": ("mode-python.js",),
    "page": ("rules",),
    "language": ("python",),
    "draft": (1,),
    "index": (0,),
}
POOLS = ("", "rules=classic&players=2&clock=9%2B1")


def addresses(app):
    links = app.url_map.bind("")
    for rule in app.url_map.iter_rules():
        if "GET" not in rule.methods:
            continue
        choices = {key: VALUES[key] for key in rule.arguments - {"owner"}}
        if "owner" in rule.arguments:
            choices = dict.fromkeys(choices, (1,)) | {"name": BOTS}
        for chosen in product(*choices.values()):
            values = dict(zip(choices, chosen, strict=True))
            if "owner" in rule.arguments:
                values["owner"], values["name"] = values["name"].split("/")
            path = links.build(rule.endpoint, values, method="GET")
            yield from (f"{path}?{query}" for query in queries(rule))


def queries(rule):
    if rule.rule.endswith(("/feedback", "/marks.csv", "/marks.<any(csv,xlsx):kind>")):
        return ["", "team=red&gradebook=moodle"]
    if "owner" not in rule.arguments and rule.arguments - {"name"}:
        return ["unplaced=true&bot=red/bot"]
    extras = [""]
    if re.search("rankings|v1/games$|/bots/<name>$|/bots/<owner>/<name>$", rule.rule):
        extras = POOLS
    if re.search("(history|profile|head-to-head|v1/games)$", rule.rule):
        extras = [f"{pool}&bot={bot}" for pool in POOLS for bot in (*BOTS, "greedy", "counter")]
    if rule.rule.endswith("/bots"):
        extras = ["", "owner=tutor", "owner=gold"]
    return [f"contest={contest}&{extra}" for contest in CONTESTS for extra in extras]


def unzipped(answer):
    with zipfile.ZipFile(io.BytesIO(answer.data)) as archive:
        return str({name: archive.read(name) for name in archive.namelist()})


class World:
    """A public course with one public tournament, and another contest."""

    def __init__(self, site, sandbox):
        self.site, self.course = site, Course(site, sandbox, public=True)
        site.store.settings = site.settings.model_copy(update=NOWHERE_TO_MAIL)
        course = self.course
        other = Course(site, boss=course.boss, slug="other", class_list="account,name,team\nolga,,")
        course.upload("ada", code=TALKATIVE)
        course.upload("cy", code=STRONG)
        course.announce(bots=["red/bot", "greedy"])
        course.play()
        self.readers = {
            "visitor": site.visitor(),
            "of another contest": other["olga"],
            "rival": course["cy"],
            "teammate": course["bob"],
        }
        self.addresses = list(addresses(site.app))

    def only(self, *readers):
        """A crawl takes seconds for each reader, so a test keeps to those who are nearest to its secret."""
        self.readers = {who: self.readers[who] for who in readers}

    def read_everything(self, readers=None, addresses=None):
        # Only the passing of time changes these.
        change(self.site.store, JobRow, JobRow.id <= 3, worked_at=1)
        with self.site.store.write() as session:
            session.execute(delete(HeartbeatRow))
        answers = {}
        for (who, reader), address in product((readers or self.readers).items(), addresses or self.addresses):
            self.site.app.extensions["arena"].rate_limits._local.storage.reset()
            with reader.client.get(
                address, headers={"Authorization": f"Bearer {reader.token}"} if reader.token else {}
            ) as answer:
                body = answer.data.decode(errors="replace") if "zip" not in answer.mimetype else unzipped(answer)
            assert answer.status_code < 500
            answers[who, address] = (
                answer.status_code,
                answer.location,
                re.sub('"(csrf_token|form_key)"( value=|:)"[^"]*"', "", body),
            )
        return answers


@pytest.fixture
def world(site, sandbox, monkeypatch):
    monkeypatch.setattr(history, "time", lambda: 2e9)
    return World(site, sandbox)


def differing(before, after):
    """Return the paths whose answers differ for anyone."""
    return {address.partition("?")[0] for (who, address), answer in before.items() if after[who, address] != answer}


def without_its_state(answers):
    """Whether a tournament is running or over is part of its announcement."""
    state = r'Running|Finished|"(state|finished|provisional|finished_at)":[^,}]+|data-refresh-seconds="\d+"'
    return {key: (status, location, re.sub(state, "", body)) for key, (status, location, body) in answers.items()}


def test_apart_from_its_announcement_a_hidden_tournament_changes_nothing(world):
    course, staff = world.course, {"assistant": world.course["tutor"]}
    world.only("visitor", "teammate")
    games = [address for address in world.addresses if address.startswith(("/games/2/0/0?", "/api/v1/matches/2?"))]
    before, for_staff = world.read_everything(), world.read_everything(staff, games)
    number = course.announce(bots=["red/bot", "blue/bot", "counter"], audience="staff", deals=4)
    announced = world.read_everything()
    assert dispatch(course.store, sandboxed=True)
    change(course.store, JobRow, JobRow.state == "queued", state="planned")
    course.play()
    ok(course.boss.api("POST", f"/tournaments/{number}/disqualify", json={"bot": "counter", "reason": "x"}))
    played = world.read_everything()

    assert differing(without_its_state(announced), without_its_state(played)) == set()
    its_own = {f"/api/v1/tournaments/{number}{end}" for end in ("", "/matches", "/records", "/standings.csv")}
    lists = {"/", "/tournaments", "/api/v1/tournaments", "/contests/course"}
    refusals = {address for address in differing(before, played) if f"tournaments/{number}/" in address} - its_own
    assert differing(before, played) - refusals == {f"/tournaments/{number}"} | its_own | lists
    assert {played[key][0] for key in played if key[1].partition("?")[0] in refusals} <= {302, 401, 403}
    shown = "".join(
        body for (_, address), (status, _, body) in played.items() if f"ts/{number}" in address and status == 200
    )
    assert [name for name in ("blue/", "red/", "counter") if name in shown] == []

    # The routes that were read do show the games, to staff at once, and to all after the release.
    assert {"/games/2/0/0", "/api/v1/matches/2"} <= differing(for_staff, world.read_everything(staff, games))
    ok(course.release(number))
    visitor = {"visitor": world.readers["visitor"]}
    now_shown = differing({key: played[key] for key in played if key[0] == "visitor"}, world.read_everything(visitor))
    assert {
        "/rankings",
        "/api/v1/games",
        "/api/v1/games/recent",
        "/bots/red/bot",
        "/api/v1/rankings/history",
    } <= now_shown


def test_a_members_only_contest_changes_nothing_for_an_outsider(world):
    world.only("visitor", "of another contest")
    before = world.read_everything()
    private = Course(world.site, world.course.sandbox, world.course.boss, "private", "account,name,team\nzed,,gold")
    private.upload("zed", passed=None)
    ok(private.boss.api("POST", f"{private.path}/notices", json={"text": "For members"}))
    private.play()
    private.announce(bots=["gold/bot", "greedy", "counter"])
    private.announce(bots=["greedy"], pass_mark=0.5, rules="classic", clock="9+1")
    private.play()
    private.announce(bots=["gold/bot", "greedy"])
    private.upload("zed", passed=None)
    dispatch(private.store, sandboxed=True)
    assert differing(before, world.read_everything()) == set()
    its_own = ["/games/2/0/0?unplaced=true&bot=red/bot", "/bots/gold/bot?contest=private&"]
    assert set(its_own) <= set(world.addresses)
    assert [status for status, _, _ in world.read_everything({"member": private["zed"]}, its_own).values()] == [
        200,
        200,
    ]


def test_a_secret_bot_changes_nothing_and_is_not_named_even_in_released_games(world):
    world.only("rival")
    course, before = world.course, world.read_everything()
    secret = course.upload("tutor", "mystery", passed=None)
    course.play()
    ok(
        course["tutor"].api(
            "POST", f"/challenges{course.query}", json={"bot": secret, "opponent": "red/bot", "deals": 2}
        )
    )
    course.play()
    course.upload("tutor", "mystery", passed=None)
    assert differing(before, world.read_everything()) == set()

    number = course.announce(bots=[secret], pass_mark=0.5)
    course.play()
    ok(course.release(number))
    answers = world.read_everything()
    assert '"secret"' in answers["rival", f"/api/v1/tournaments/{number}/records?unplaced=true&bot=red/bot"][2]
    assert [
        key for key, (_, _, body) in answers.items() if re.search(r"mystery|tutor\b", body) and "tutor" not in key[1]
    ] == []


def test_what_staff_know_and_do_about_one_team_changes_nothing_for_another(world):
    """That is its address and ID, its mail, its practice, a mark that staff set, and the games that it is shown."""
    world.only("visitor", "rival")
    course = world.course
    played = course.announce(bots=["greedy"], pass_mark=0.5)
    course.play()
    ahead = course.announce(bots=["counter"], pass_mark=0.5, practice=True, at=course.time(3600))
    before = world.read_everything()
    ok(course.boss.api("PUT", f"{course.path}/members/ada", json={"email": "ada@example.edu", "external_id": "K9"}))
    change(course.store, MailRow, problem="550 ada@example.edu is unknown")
    ok(course["ada"].api("POST", f"/tournaments/{ahead}/practice"))
    course.play()
    ok(course.boss.api("PUT", f"/tournaments/{played}/overrides/red", json={"points": 0, "reason": "copied"}))
    teammate = {"teammate": course["bob"]}
    games = [address for address in world.addresses if re.match("/games/[0-9]/0/0[?]", address)]
    hidden = world.read_everything(teammate, games)
    ok(course.boss.api("PUT", f"/tournaments/{played}/showings/red"))
    assert differing(before, world.read_everything()) == set()
    assert len(differing(hidden, world.read_everything(teammate, games))) == 1
    assert [
        before["rival", f"/tournaments/{played}/feedback?"][0],
        before["rival", "/account/data.zip?contest=course&"][0],
    ] == [200, 200]
