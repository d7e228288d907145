"""A contest with a class, for tests that go through the API and the pages."""

import io
import re
from contextlib import nullcontext
from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from arena.hosting.bot_source import BotSource
from arena.hosting.in_process import InProcessBot
from arena.service.accounts import api_tokens, logins
from arena.service.bots import versions
from arena.service.bots.lookup import bot_named
from arena.service.permissions import OPERATOR, access_to
from arena.store.models import AccountRow, TeamRow
from arena.store.now import now
from tests.support.bots import BIGGEST
from tests.support.site import PASSWORD, Person
from tests.support.stores import play_everything

CLASS_LIST = """\
account,name,team,role
ada,Student One,red,
bob,Student Two,red,
cy,Student Three,blue,
dee,Student Four,,
tutor,The Tutor,,assistant
"""
SMALLEST = BIGGEST.replace("Biggest", "Smallest").replace("max(", "min(")
STRONG = "from arena.bots.greedy import Greedy\n\n\nclass Strong(Greedy):\n    pass\n"


def copy_of(house_bot):
    """Return the code of a bot that plays as this house bot does."""
    parent = house_bot.capitalize()
    return f"from arena.bots.{house_bot} import {parent}\n\n\nclass Copy({parent}):\n    pass\n"


def ok(response):
    assert response.status_code < 300, response.text
    return response.json if response.data else None


def refusal(response):
    """Return the status and the message."""
    return response.status_code, response.json["error"]


class Course:
    """`boss` is an organiser. `course["ada"]` is a member, who is logged in through the link from the import.

    Unless their `neutral_names` are kept, those in the first list who are alone call their teams after their accounts.
    """

    def __init__(
        self, site, sandbox=None, boss=None, slug="course", class_list=CLASS_LIST, neutral_names=False, **settings
    ):
        self.site, self.store, self.sandbox, self.slug = site, site.store, sandbox, slug
        self.boss = boss or site.member("boss", organiser=True)
        self.path, self.query, self._people, self._links = f"/contests/{slug}", f"?contest={slug}", {}, {}
        ok(self.boss.api("POST", "/contests", json={"slug": slug, **settings}))
        if class_list:
            ok(self.import_list(class_list))
        if not neutral_names:
            with self.store.write() as session:
                contest_id = access_to(session, OPERATOR, slug).contest.id
                for team in session.scalars(select(TeamRow).join(AccountRow).where(TeamRow.contest_id == contest_id)):
                    team.name = team.account.name

    def __getitem__(self, name):
        if name not in self._people:
            account = logins.reset_password(self.store, self._links[name].rpartition("/")[2], PASSWORD)
            person = self._people[name] = Person(self.site.app, api_tokens.new_api_token(self.store, account, "test"))
            person.account = account
            assert person.post("/login", name=name, password=PASSWORD).status_code == 302
        return self._people[name]

    def import_list(self, content, **fields):
        file = io.BytesIO(content if isinstance(content, bytes) else content.encode()), "class.csv"
        response = self.boss.api("POST", f"{self.path}/import", data={"file": file, **fields})
        self._links |= {link["account"]: link["link"] for link in response.json.get("links", ())}
        return response

    def members(self):
        found = ok(self.boss.api("GET", f"{self.path}/members"))["members"]
        return [(member["account"], member["name"], member["team"], member["role"]) for member in found]

    def team_of(self, account):
        return next(team for name, _, team, _ in self.members() if name == account)

    def upload(self, person, name="bot", code=BIGGEST, passed=True, **fields):
        """Upload a version, give it a verdict without playing, and return the bot's name."""
        person = self[person] if isinstance(person, str) else person
        file = io.BytesIO(code.encode()), f"{name}.py"
        report = ok(person.api("POST", f"/bots{self.query}", data={"file": file, **fields}))
        if passed is not None:
            self.site.give_verdict(report["bot"], report["number"], passed, contest=self.slug)
        return report["bot"]

    def version_id(self, name, number=1):
        with self.store.read() as session:
            bot = bot_named(session, name, access_to(session, OPERATOR, self.slug).contest.id)
            return versions.find(session, bot.id, number).id

    def announce(self, **terms):
        return ok(self.boss.api("POST", f"/tournaments{self.query}", json={"deals": 2, **terms}))["id"]

    def tournament(self, number, person=None):
        return ok((person or self.boss).api("GET", f"/tournaments/{number}"))

    def release(self, number, audience="everyone", **more):
        return self.boss.api("POST", f"/tournaments/{number}/release", json={"audience": audience, **more})

    def play(self):
        play_everything(self.store, self.sandbox)

    def time(self, seconds_from_now=0):
        """Return a time as it is typed, which lies after all that has happened so far."""
        with self.store.read() as session:
            start = now(session)
        while True:  # SQLite's clock counts milliseconds, and what comes next must be later.
            with self.store.read() as session:
                if now(session) > start + 0.003:
                    return datetime.fromtimestamp(start + 0.002 + seconds_from_now, UTC).isoformat()


@pytest.fixture
def course(site):
    """Its students' bots cannot play, since that needs a sandbox."""
    return Course(site)


@pytest.fixture
def playing_course(site, sandbox):
    return Course(site, sandbox)


@pytest.fixture
def copies_in_process(monkeypatch):
    """Play each `copy_of` a house bot without a process, for tests that play very many matches."""

    def in_process(source, sandbox=None):
        name = source.house_name or re.search(r"arena\.bots\.(\w+)", b"".join(source.files.values()).decode())[1]
        return nullcontext(InProcessBot.house(source.name, name))

    monkeypatch.setattr(BotSource, "unpacked", in_process)


@pytest.fixture
def quick_course(site, sandbox, copies_in_process):
    return Course(site, sandbox)
