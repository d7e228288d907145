"""A real Chromium, whose console must stay clean."""

import json
import re
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=90_000)
# Preloading fetches the style sheets again, for rules about media that no page here has.
_AXE_OPTIONS = {"resultTypes": ["violations"], "preload": False}

in_japanese = pytest.mark.parametrize("page", ["ja-JP"], indirect=True)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser


@pytest.fixture
def page(browser, request):
    """A page with cookies and storage of its own. A test can give the browser a locale, as this fixture's parameter."""
    with browser.new_context(locale=getattr(request, "param", "en-US")) as context:
        page, errors = context.new_page(), []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on(
            "response", lambda answer: answer.status == 404 and "/static/" in answer.url and errors.append(answer.url)
        )
        yield page
        # Chromium also logs a request that was rightly refused, or that a test has cut off.
        assert [
            error
            for error in errors
            if not re.search("status of 4(0[014]|13)|net::ERR_(INTERNET_DISC|CONNECTION_|FAILED|EMPTY)", error)
        ] == []


def assert_accessible(page):
    serious = [
        v
        for v in Axe().run(page, options=_AXE_OPTIONS).response["violations"]
        if v["impact"] in ("serious", "critical")
    ]
    assert not serious, (page.url, json.dumps([(v["id"], v["nodes"][0]["html"]) for v in serious]))
