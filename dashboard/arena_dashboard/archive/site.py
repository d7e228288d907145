"""Copying pages into files. They are read as a visitor would read them, so nothing hidden can get in."""

import base64
import html
import re
from collections import deque
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from flask import Flask, render_template
from werkzeug.exceptions import HTTPException
from werkzeug.utils import secure_filename

from arena.errors import ArenaError
from arena.service.rankings.reports import all_rankings
from arena_dashboard.archive.contents import Contents
from arena_dashboard.context import POOL_KEYS, store, visitor
from arena_dashboard.links import LANGUAGE_PARAMETER

_INDEX = "/index"
_BEST = 10
# The routes that are copied, with the ending of their files and the parameters that their addresses may have.
_COPIED = {
    "archive_index": (".html", ()),
    "guides.rules": (".html", ()),
    "rankings.ranking": (".html", (*POOL_KEYS, "page")),
    "tournaments.tournament": (".html", ("page",)),
    "games.replay": (".html", ()),
    "rankings_api.ranking_csv": (".csv", POOL_KEYS),
    "rankings_api.ranking": (".json", POOL_KEYS),
    "tournaments_api.standings": (".csv", ("unplaced",)),
    "tournaments_api.tournament": (".json", ()),
    "tournaments_api.games": (".jsonl", ()),
    "games_api.replay": (".json", ()),
    "guides.chart_library": (".js", ()),
    "static": ("", ()),
}
_LINK = re.compile(r'<a\b(?P<before>[^>]*?)href="(?P<address>[^"]*)"(?P<after>[^>]*)>(?P<text>.*?)</a>', re.DOTALL)


class _Copy(NamedTuple):
    address: str
    file: str


class SiteWriter:
    def __init__(self, app: Flask, contents: Contents, folder: Path, main_language: str) -> None:
        self._app, self._contents, self._folder, self._main_language = app, contents, folder, main_language
        self._tournaments, self._replays = {summary.id for summary in contents.tournaments}, contents.replays
        self._client, self._waiting, self._files = app.test_client(use_cookies=False), deque[_Copy](), set[str]()
        app.jinja_env.globals["archive"] = contents
        app.add_url_rule(_INDEX, "archive_index", self._index)

    def write(self) -> None:
        """Write the index and all that it leads to."""
        self._file_for(_INDEX, self._main_language)
        while self._waiting:
            address, file = self._waiting.popleft()
            with self._client.get(address) as answer, (self._folder / file).open("wb") as written:
                if answer.status_code != 200:
                    raise ArenaError(f"the arena answered {address} with the status {answer.status_code}")
                if file.endswith(".html"):
                    written.write(self._standing_alone(answer.get_data(as_text=True), address).encode())
                else:
                    written.writelines(answer.iter_encoded())

    def _index(self) -> str:
        return render_template("archive.html", rankings=all_rankings(store(), visitor(), _BEST, self._contents.contest))

    def _file_for(self, address: str, page_language: str) -> str | None:
        """Return the name of the file that stands for an address, or None if the archive leaves that out."""
        url = urlsplit(address)
        try:
            endpoint, values = self._app.url_map.bind("").match(url.path)
        except HTTPException:
            return None
        query = parse_qsl(url.query)
        page_language = dict(query).get(LANGUAGE_PARAMETER, page_language)
        if dict(query).get("contest", self._contents.contest) != self._contents.contest:
            return None
        query = [pair for pair in query if pair[0] not in ("contest", LANGUAGE_PARAMETER) and pair != ("page", "1")]
        ending, allowed = _COPIED.get(endpoint, (None, ()))
        if ending is None or any(key not in allowed for key, _ in query):
            return None
        if "number" in values and values["number"] not in self._tournaments:
            return None
        if "table" in values and (values["table"], values["deal"], values["rotation"]) not in self._replays:
            return None
        words = [*url.path.removeprefix("/api/v1").removesuffix(ending).strip("/").split("/"), *(v for _, v in query)]
        in_language = f".{page_language}" if ending == ".html" and page_language != self._main_language else ""
        file = secure_filename(f"{'-'.join(words).replace('+', '_')}{in_language}{ending}")
        if file not in self._files:
            whole = [*query, ("contest", self._contents.contest), (LANGUAGE_PARAMETER, page_language)]
            copy = _Copy(f"{url.path}?{urlencode(whole)}", file)
            with self._client.head(copy.address) as answer:
                if 400 <= answer.status_code < 500:  # Staff may have written a link that leads nowhere.
                    return None
            self._files.add(file)
            self._waiting.append(copy)
        return file

    def _standing_alone(self, page: str, own_address: str) -> str:
        """Return the page with links to files in place of addresses, and without all that needs a server."""
        page_language = dict(parse_qsl(urlsplit(own_address).query))[LANGUAGE_PARAMETER]

        def file_for(written: str) -> str | None:
            return self._file_for(urljoin(own_address, html.unescape(written)), page_language)

        def relink(link: re.Match[str], in_a_menu: bool = False) -> str:
            if not link["address"].startswith("/") or link["address"].startswith("//"):
                return link[0]
            if file := file_for(link["address"]):
                return f'<a{link["before"]}href="{file}"{link["after"]}>{link["text"]}</a>'
            is_a_control = in_a_menu or 'class="button"' in link["before"]
            return "" if is_a_control else f"<span{link['before']}>{link['text']}</span>"

        page = re.sub(r"<form\b.*?</form>", "", page, flags=re.DOTALL)
        page = re.sub(r'data-refresh-seconds="\d+"', "", page)
        page = re.sub(
            r"<nav\b.*?</nav>", lambda nav: _LINK.sub(lambda a: relink(a, True), nav[0]), page, flags=re.DOTALL
        )
        page = _LINK.sub(relink, page)
        page = re.sub(r'<script type="module" src="/static/([\w.]+)">', lambda tag: self._script_tag(tag[1]), page)
        page = re.sub(
            r'(<(?:link|img|script)\b[^>]*?(?:href|src)=")(/[^"]*)', lambda tag: f"{tag[1]}{file_for(tag[2])}", page
        )
        return re.sub(r'(<div [^>]*data-review-url=")([^"]*)', lambda tag: tag[1] + self._inlined(tag[2]), page)

    def _script_tag(self, name: str) -> str:
        """A browser loads no module from a file on disk. So a plain script imports it, and its imports, as data."""
        file = f"static-{name}"
        if file not in self._files:
            self._files.add(file)
            (self._folder / file).write_text(f'import("{self._module_as_data(name)}");\n', encoding="utf-8")
        return f'<script defer src="{file}">'

    def _module_as_data(self, name: str) -> str:
        source = Path(self._app.static_folder or "", name).read_text(encoding="utf-8")
        whole = re.sub(r'from "\./([\w.]+)"', lambda found: f'from "{self._module_as_data(found[1])}"', source)
        return _data_address("text/javascript", whole.encode())

    def _inlined(self, address: str) -> str:
        """Nor can a script fetch a file on disk, so a review goes into its replay's page."""
        return _data_address("application/json", self._client.get(html.unescape(address)).data)


def _data_address(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
