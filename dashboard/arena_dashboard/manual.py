"""The manual's Markdown as HTML, and the names that the editor completes, which come from the same pages."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from flask import url_for
from markupsafe import Markup

from arena.errors import NotFoundError
from arena.service import markdown
from arena_dashboard.translations.catalogues import ENGLISH, language

FOR_AUTHORS = (
    *("workshop", "reference", "rules", "tutorial", "bots", "improving", "learning", "protocol", "submitting"),
    *("fair-play", "ratings"),
)
"""The pages in the table of contents. Their links also lead to the others."""

_PACKAGE = Path(__file__).parent
# It is inside the package in a wheel, and at the top in a clone.
_FOLDER = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parents[1] / "docs"
_LINK = re.compile(r"(?P<page>[a-z-]+)(?:\.(?P<language>[a-z]{2}))?\.md(?P<anchor>#.*)?")
_MEMBER = re.compile(r"^\| `(?:Move\.)?(\w+)(?:\(.*?\))?` \| (.*) \|$", re.MULTILINE)
_MARKUP = re.compile(r"`|\[|\]\(.*?\)")
# The site has a switch of its own.
_LINK_TO_THE_OTHER_LANGUAGE = re.compile(r"^\[(?:日本語|English)\]\([\w.-]+\)。?", re.MULTILINE)


class ManualPage(NamedTuple):
    name: str
    language: str
    title: str
    text: str

    def as_html(self) -> Markup:
        return markdown.as_html(self.text, relink=_address_of, anchors=True)


def manual_page(name: str) -> ManualPage:
    """Return the page in the reader's language, or else in English."""
    pages = _pages()
    if found := pages.get(f"{name}.{language()}") or (pages.get(name) if "." not in name else None):
        return found
    raise NotFoundError("the manual has no such page")


def completions() -> dict[str, dict[str, str]]:
    """Return what each member of Bot, View and Move is, by the first column of the reference's tables."""
    sections = (section.split("\n", 1) for section in manual_page("reference").text.split("\n## ")[1:])
    return {
        owner: {name: _MARKUP.sub("", meaning) for name, meaning in _MEMBER.findall(table)} for owner, table in sections
    }


@cache
def _pages() -> dict[str, ManualPage]:
    pages = {}
    for path in _FOLDER.glob("*.md"):
        (name, _, code), (heading, _, text) = path.stem.partition("."), path.read_text("utf-8").partition("\n")
        text = _LINK_TO_THE_OTHER_LANGUAGE.sub("", text)
        pages[path.stem] = ManualPage(name, code or ENGLISH, heading.removeprefix("# "), text)
    return pages


def _address_of(link: str) -> str | None:
    """A link to another file of the source leads nowhere on the site."""
    if found := _LINK.fullmatch(link):
        return url_for("guides.manual", page=found["page"]) + (found["anchor"] or "")
    return link if link.startswith(("#", "https://")) else None
