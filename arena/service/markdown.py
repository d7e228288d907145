"""Turning the Markdown that staff write into HTML. HTML in it stays text."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markupsafe import Markup

# Images would come from other sites, which the pages' policy forbids.
_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")

MAX_HTML = 150_000
"""A table's short rows are filled up, and a link can be used many times, so a short text can make a huge page."""
# CommonMark takes no asterisk between a letter and a bracket for emphasis, and Japanese puts no space there. So a
# character that is neither goes between the two, until the text is parsed.
_JOINER = "\u2060"
_WIDE_SIGN = "[\u3001-\u303f\u30fb\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65\u2025\u2026]"
_BESIDE_EMPHASIS = re.compile(rf"(?<=[*~])(?={_WIDE_SIGN})|(?<={_WIDE_SIGN})(?=[*~])")


@lru_cache(maxsize=256)
def is_too_large(text: str) -> bool:
    return len(_markdown.render(text)) > MAX_HTML


def as_html(
    text: str, top_heading: int = 2, relink: Callable[[str], str | None] = str, *, anchors: bool = False
) -> Markup:
    """Render the text, with its largest headings at the level `top_heading`.

    `relink` is given each link's address, and returns the one to use, or None to leave only the link's text. With
    `anchors`, headings get the ids that GitHub gives them. That is not for text that users have typed.
    """
    if is_too_large(text):
        return Markup('<pre class="wrapped">{}</pre>').format(text)
    tokens = _markdown.parse(_BESIDE_EMPHASIS.sub(_JOINER, text))
    headings = [token for token in tokens if token.type.startswith("heading_")]
    largest = min((int(token.tag[1]) for token in headings), default=1)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) - largest + top_heading, 6)}"
    for token, content in pairwise(tokens) if anchors else ():
        if token.type == "heading_open":
            token.attrs["id"] = re.sub(r"[^\w -]", "", content.content).lower().replace(" ", "-")
    for token in tokens:
        token.attrs.pop("style", None)  # This aligns a table's column, and the policy forbids it too.
        for part in token.children or ():
            if part.type == "link_open" and (address := relink(str(part.attrs.pop("href")))):
                part.attrs["href"] = address
    return Markup(_markdown.renderer.render(tokens, _markdown.options, {}).replace(_JOINER, ""))
