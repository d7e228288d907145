"""The real sandbox."""

import pytest

from arena.hosting.bot_source import BotSource
from arena.hosting.sandbox.setup import sandbox_from, sandbox_problem
from arena.settings import Settings
from tests.support.bots import bot_text


@pytest.fixture(scope="session")
def sandbox():
    sandbox = sandbox_from(Settings())
    if problem := sandbox_problem(sandbox):
        pytest.skip(f"there is no sandbox: {problem}")
    return sandbox


def python_source(on_choose="", on_import="", name="tester"):
    return BotSource(name, files={"bot.py": bot_text(on_choose, on_import).encode()})
