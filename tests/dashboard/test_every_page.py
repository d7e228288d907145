"""Every page, in both languages."""

import html
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from flask import template_rendered

import arena_dashboard
from arena.lab.trials.steps import BUILT_IN
from tests.support.browser import assert_accessible
from tests.support.pages import latin_words_in
from tests.support.showcase import NAMES

pytestmark = pytest.mark.slow

# What Japanese text has in Latin letters too: names, formats, keys, the columns of a class list, and the notation.
LATIN_IN_JAPANESE = """Elo NPC API CSV JSON xlsx zip py toml tmp Python JavaScript gRPC pip Markdown HTML HTTPS TLS UTF
    MiB ms cron fri Dolos MOSS Linko Home End Page Up Down shift jis cp ai UTC JST GMT Asia Tokyo import account name
    team role erased free draw jokers play grab deck take leave reclaim discard pass numpy arena python
    KiB Ctrl Enter Esc Java Rust View Move Bot ID Moodle Canvas Excel"""
NOT_ENGLISH = {*NAMES.split(), *BUILT_IN, *LATIN_IN_JAPANESE.split()}


def english_in(page):
    return {word for word in latin_words_in(page) - NOT_ENGLISH if not re.fullmatch("[a-f]+", word)}


def test_a_crawl_of_all_pages_in_japanese_finds_no_english(showcase):
    app, rendered, english = showcase.site.app, set(), {}
    waiting, seen = showcase.visits(), set()
    with template_rendered.connected_to(lambda _, template, **more: rendered.add(template.name), app):
        for person in showcase.people.values():
            person.get("/?lang=ja")
        while waiting:
            who, path, form = waiting.pop(0)
            person = showcase.people[who]
            answer = person.get(path) if form is None else person.post(path, **form)
            assert answer.status_code < 500 or path.startswith("/institution/login"), path  # No provider runs.
            if answer.mimetype != "text/html" or answer.location:
                continue
            assert '<html lang="ja">' in answer.text, path
            if not path.startswith("/manual/tutorial"):  # It names the English pages by their titles.
                english |= dict.fromkeys(english_in(answer.text), path)
            for link in map(html.unescape, re.findall('<a [^>]*href="(/(?!api/)[^"#]*)', answer.text)):
                url = urlsplit(link)
                # One game, one match and one order of a table stand for all the others.
                kind = who, re.sub("(games|matches)/.*", "", url.path), re.sub("(?<!contest)=[^&]*", "", url.query)
                if kind not in seen and "lang=" not in link:
                    seen.add(kind)
                    waiting.append((who, link, None))
    assert english == {}
    templates = Path(arena_dashboard.__file__).with_name("templates").iterdir()
    pages = {path.name for path in templates if path.read_text().startswith("{% extends")}
    assert pages - rendered == {"archive.html"}  # test_archive.py reads that one.


@pytest.mark.parametrize(
    ("page", "scheme", "width"), [("en-GB", "light", 1280), ("ja-JP", "dark", 390)], indirect=["page"]
)
def test_in_a_browser_axe_finds_nothing_serious_no_page_is_too_wide_and_scripts_translate(
    showcase, page, scheme, width
):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    with showcase.served() as address:
        for visit in showcase.visits():
            showcase.open(page, address, visit)
            assert_accessible(page)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, visit
            if width == 390:
                assert english_in(page.content() + page.evaluate(TEXT_OF_CHARTS)) == set(), visit


TEXT_OF_CHARTS = """Object.values(window.Chart?.instances ?? {}).flatMap((chart) => [
  ...chart.data.datasets.map((line) => line.label),
  ...Object.values(chart.scales).flatMap((axis) => [axis.options.title.text, ...axis.ticks.map((tick) => tick.label)]),
]).join(" ")"""
