"""Showing the Markdown that staff write. HTML in it stays text."""

from collections.abc import Callable

from markdown_it import MarkdownIt
from markupsafe import Markup

# Images would come from other sites, which the pages' policy forbids.
_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def as_html(text: str, top_heading: int = 2, relink: Callable[[str], str | None] = str) -> Markup:
    """Render the text, with its largest headings at the level `top_heading`.

    `relink` is given each link's address, and returns the one to use, or None to leave only the link's text.
    """
    tokens = _markdown.parse(text)
    headings = [token for token in tokens if token.type.startswith("heading_")]
    largest = min((int(token.tag[1]) for token in headings), default=1)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) - largest + top_heading, 6)}"
    for token in tokens:
        token.attrs.pop("style", None)  # This aligns a table's column, and the policy forbids it too.
        for part in token.children or ():
            if part.type == "link_open" and (address := relink(str(part.attrs.pop("href")))):
                part.attrs["href"] = address
    return Markup(_markdown.renderer.render(tokens, _markdown.options, {}))
