"""A small arena with some of everything. `python -m tests.support.sample_arena` stores one under tests/data."""

import gzip
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from arena import Rules
from arena.competition.timetable import Timetable
from arena.hosting.sandbox.setup import sandboxes_for
from arena.referee.time_limit import TimeLimit
from arena.service.admin.backup import back_up
from arena.service.job_handlers import run_job
from arena.service.permissions import OPERATOR
from arena.service.tournaments.control import control
from arena.settings import Settings
from arena.store.database import Store
from arena.store.schema import revisions
from tests.support.archives import zipped
from tests.support.bots import BIGGEST, bot_text
from tests.support.course import CLASS_LIST, SMALLEST, STRONG, Course, ok
from tests.support.site import PASSWORD, Person, Site
from tests.support.stores import dispatch, new_tournament, play_everything, worker_of
from tests.support.workshop import Author

SAMPLES = Path(__file__).parents[1] / "data" / "stored"
FILES = {
    "bot.toml": b'run = "bot.py"\nbuild = "echo built > made.txt"',
    "bot.py": bot_text(
        "self.first and self.note('née'); assert view.time_left <= 5 or self.rng.random() < 0.97",
        "from arena import Param",
    )
    .replace("moves = 0", "moves, size = 0, Param(1.0)")
    .encode(),
    "arena-params.json": b'{"size": 0.5}',
    "weights.bin": bytes(range(256)),
}
DRAFT = "# née\n"
PLACES = {"rank", "above_next", "chance_best", "best_place", "worst_place"}
REVIEW_PATH = "/bots/boss/zoë/review?clock=9%2B1"
PATHS = [
    "/account",
    REVIEW_PATH,
    "/bots/boss/zoë",
    "/bots/boss/zoë/versions/1",
    "/bots/boss/zoë/records?limit=4",
    "/bots/ada/far",
    "/rankings?rules=duel&players=2&clock=9%2B1",
    "/rankings?rules=classic&players=3",
    "/rankings/history?rules=classic&players=3&bot=greedy",
    "/rankings/profile?rules=classic&players=3&bot=greedy",
    "/tournaments/1",
    "/tournaments/2",
    "/games/2/0/1",
]
COURSE_PATHS = [
    *(f"/contests/course{end}" for end in ("", "/members", "/notices", "/marks", "/log")),
    *(f"/tournaments/{number}" for number in (5, 6, 7)),
    *(f"/{end}?contest=course" for end in ("rankings", "bots", "bots/blue/bot")),
]


def populate(site, sandbox=None):
    """Returns the organiser's API token."""
    boss, ada = site.member("boss", organiser=True), site.member("ada")
    boss.upload(zipped(FILES), "zoë.zip", rules="duel", message="Née")
    ok(ada.api("POST", "/login", json={"name": "ada", "password": PASSWORD, "upload_only": True}))
    ada.api("POST", "/remote-bots", json={"name": "far"})
    play_everything(site.store, sandbox)
    boss.api("POST", "/tournaments", json={"bots": ["boss/zoë", "greedy"], "deals": 6, "clock": "9+1"})
    new_tournament(site.store, ["greedy", "random", "rusher"], deals=2, rules=Rules("classic", 3))
    play_everything(site.store, sandbox)
    ok(boss.api("POST", REVIEW_PATH))
    play_everything(site.store, sandbox)
    new_tournament(site.store, timetable=Timetable(cron="0 3 1 1 *"))
    return boss.token


def use_the_workshop(site, sandbox):
    (person := site.visitor()).post("/login", name="ada", password=PASSWORD)
    ada = Author(site, sandbox, person)
    ok(ada.send("drafts", DRAFT))
    assert ada.outcome("steps", opponent="random")["step_won"]


def park_a_tournament(store):
    """Leave it paused, with its only match stopped after the first move."""
    number = new_tournament(store, deals=2, seed="parked", rules=Rules("classic", 2))
    with patch.object(TimeLimit, "is_up", True):
        run_job(worker_of(store), *dispatch(store))
    control(store, OPERATOR, number, "pause")


def run_a_course(site, token, sandbox):
    """Add a members-only contest with a milestone, an extension, a half-released knockout and an erased account."""
    course = Course(site, sandbox, Person(site.app, token), class_list=CLASS_LIST.replace("ada", "amy"), team_size=3)
    boss, secret = course.boss, course.upload("tutor", "model")
    for name, code in ("amy", BIGGEST), ("cy", SMALLEST), ("dee", STRONG):
        course.upload(name, code=code)
    course["bob"].api("PATCH", f"/bots/red/bot{course.query}", json={"entry": True})
    boss.api("POST", f"{course.path}/notices", json={"text": "*Welcome*"})
    milestone = course.announce(name="M1", bots=[secret], pass_mark=0.5, deadline=course.time())
    qualifier = course.announce(bots=[], open=True, audience="members")
    final = course.announce(final_of=qualifier, finalists=3, format="knockout", audience="staff")
    course.play()
    boss.api("POST", f"/tournaments/{milestone}/extensions", json={"team": "blue", "until": course.time()})
    ok(course.import_list("account,Kennung,email\nbob,007,bob@example.edu", columns="Kennung=external_id"))
    ok(boss.api("PUT", f"/tournaments/{milestone}/overrides/bob", json={"points": 0.5, "reason": "Née"}))
    ok(boss.api("PUT", f"/tournaments/{milestone}/showings/red"))
    ok(course.release(final, rounds=1))
    ok(boss.api("GET", f"/tournaments/{milestone}/findings"))
    course.play()
    ok(boss.api("POST", f"{course.path}/teams/blue/rename", json={"name": "navy", "lead_on": True}))
    ok(boss.api("POST", "/accounts/dee/erase"))
    ok(boss.api("POST", "/accounts/cy/suspend", json={"reason": "rude"}))
    course.play()


def answers(site, token, paths=PATHS):
    """Return what the API says at these paths."""
    reader = Person(site.app, token)
    found = {path: reader.api("GET", path) for path in paths}
    assert {answer.status_code for answer in found.values()} == {200}
    return {path: answer.json for path, answer in found.items()}


def as_far_as(old, new):
    """Return `new` without the keys that were added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def records(site, tournament):
    return site.visitor().api("GET", f"/tournaments/{tournament}/records").text


def store_sample():
    with tempfile.TemporaryDirectory() as data:
        settings, folder = Settings(data=Path(data)), SAMPLES / revisions()[-1]
        folder.mkdir(parents=True)  # Fails if it exists: a sample is never made again.
        site = Site(settings, Store.open(settings))
        token = populate(site, sandboxes_for(settings)[0])
        use_the_workshop(site, sandboxes_for(settings)[0])
        park_a_tournament(site.store)
        run_a_course(site, token, sandboxes_for(settings)[0])
        (folder / "answers.json").write_text(
            json.dumps({"token": token, "answers": answers(site, token, PATHS + COURSE_PATHS)}) + "\n"
        )
        (folder / "games.jsonl").write_text(records(site, 1))
        back_up(site.store, OPERATOR, folder / "backup.gz")
        with closing(sqlite3.connect(str(site.store))) as database:
            (folder / "sqlite.sql.gz").write_bytes(gzip.compress("\n".join(database.iterdump()).encode()))


if __name__ == "__main__":
    store_sample()
