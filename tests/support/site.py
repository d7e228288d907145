"""The dashboard through Flask's test client, with people who are logged in to both the pages and the API."""

import io
import json
import re
import tempfile
from functools import cache

import pytest
from jinja2 import FileSystemBytecodeCache

from arena.lab.validate import Verdict
from arena.reasons import Code, Reason
from arena.service.accounts import api_tokens, registration
from arena.service.bots import versions
from arena.service.bots.lookup import bot_named
from arena.service.permissions import OPERATOR, access_to
from arena.service.submissions.validation import store_verdict
from arena.store.models import ValidationRow
from arena_dashboard.app import create_app
from arena_dashboard.repeated_forms import new_form_key
from tests.support.bots import BIGGEST

PASSWORD = "correct horse"


@cache
def _compiled_templates():
    """Each test has an app of its own, and compiling the templates again would take longer than most tests do."""
    return FileSystemBytecodeCache(tempfile.mkdtemp(prefix="templates-"))


class Person:
    def __init__(self, app, token=None):
        self.client, self.token = app.test_client(), token

    def api(self, method, path, **body):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.client.open(f"/api/v1{path}", method=method, headers=headers, **body)

    def get(self, path):
        return self.client.get(path)

    def csrf_token(self):
        return re.search('name="csrf_token" value="([^"]+)"', self.get("/login").text)[1]

    def post(self, path, **fields):
        return self.client.post(path, data={"csrf_token": self.csrf_token(), "form_key": new_form_key(), **fields})

    def post_previewed(self, path, **fields):
        """Preview a tournament's form, and send it again to be carried out. A refused preview is returned as it is."""
        page = self.post(path, **fields)
        previewed = re.search('name="previewed" value="([^"]+)"', page.text)
        return self.post(path, **fields, create="", previewed=previewed[1]) if previewed else page

    def upload(self, content=BIGGEST, filename="mybot.py", **fields):
        data = content if isinstance(content, bytes) else content.encode()
        return self.api("POST", "/bots", data={"file": (io.BytesIO(data), filename), **fields})


def embedded_game(response):
    return json.loads(re.search('id="game">(.*?)</script>', response.text)[1])


class Site:
    def __init__(self, settings, store):
        self.settings, self.store = settings, store
        self.app = create_app(settings, store)
        self.app.jinja_env.bytecode_cache = _compiled_templates()

    def visitor(self):
        return Person(self.app)

    def member(self, name, organiser=False):
        if organiser:
            account = registration.become_organiser(
                self.store, registration.new_setup_token(self.store, OPERATOR), name, PASSWORD
            )
        else:
            account = registration.register(self.store, name, PASSWORD)
        person = Person(self.app, api_tokens.new_api_token(self.store, account, "test"))
        person.account = account
        assert person.post("/login", name=name, password=PASSWORD).status_code == 302
        return person

    def give_verdict(self, name, number, passed=True, contest="default", **more):
        """Give a verdict without playing, for tests that are about what follows from it."""
        with self.store.write() as session:
            bot = bot_named(session, name, access_to(session, OPERATOR, contest).contest.id)
            row = session.get_one(ValidationRow, versions.find(session, bot.id, number).id)
            row.job.state = "done"
            store_verdict(session, row, Verdict(passed, Reason(Code.TEXT, text=""), **more))


@pytest.fixture
def site(settings, store):
    return Site(settings, store)
