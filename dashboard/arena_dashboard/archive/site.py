"""Copying pages into files. They are read as a visitor would read them, so nothing hidden can get in.

The templates know from the variable `archive` that they must leave out all that needs a server. Their functions that
make addresses then return the names of files, or None for what the archive does not hold.
"""

import base64
import re
from collections.abc import Callable
from contextvars import Context
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import Flask, render_template
from werkzeug.exceptions import HTTPException
from werkzeug.utils import secure_filename

from arena.errors import ArenaError
from arena.service.markdown import as_html
from arena.service.rankings.reports import all_rankings
from arena_dashboard.archive.contents import Contents
from arena_dashboard.context import POOL_KEYS, store, visitor
from arena_dashboard.links import LANGUAGE_PARAMETER
from arena_dashboard.translations.catalogues import language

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
_MAKERS_OF_ADDRESSES = ("url_for", "pool_url", "bot_url", "here")


class _Copy(NamedTuple):
    address: str
    file: str


class SiteWriter:
    def __init__(self, app: Flask, contents: Contents, folder: Path, main_language: str) -> None:
        self._app, self._contents, self._folder, self._main_language = app, contents, folder, main_language
        self._tournaments, self._replays = {summary.id for summary in contents.tournaments}, contents.replays
        self._client = app.test_client(use_cookies=False)
        self._written: set[str] = set()
        self._linked_pages: list[_Copy] = []
        app.add_url_rule(_INDEX, "archive_index", self._index)
        names: dict[str, Any] = app.jinja_env.globals
        for name in _MAKERS_OF_ADDRESSES:
            names[name] = partial(self._make_link, names[name])
        names.update(archive=contents, archive_link=self._link, archive_script=self._script, archive_data=self._data)
        app.jinja_env.filters["markdown"] = partial(as_html, relink=self._typed_link)

    def write(self) -> None:
        """Write the index and all that it leads to."""
        self._linked_pages.append(_Copy(self._address(_INDEX, [], self._main_language), "index.html"))
        while self._linked_pages:
            page = self._linked_pages.pop()
            if not self._save(page):
                raise ArenaError(f"the arena refused to show {page.address}")

    def _index(self) -> str:
        return render_template("archive.html", rankings=all_rankings(store(), visitor(), _BEST, self._contents.contest))

    def _make_link(self, make_address: Callable[..., str], /, *arguments: Any, **values: Any) -> str | None:
        return self._link(make_address(*arguments, **values))

    def _link(self, address: str) -> str | None:
        """Return the file for one of a template's addresses. A page is written later, since it has links of its own."""
        copy = self._copy_of(address)
        if copy and copy.file.endswith(".html"):
            self._linked_pages.append(copy)
            return copy.file
        return copy.file if copy and self._save(copy) else None

    def _typed_link(self, address: str) -> str | None:
        """Return where a link that staff wrote should lead. It may lead nowhere, so its page is written at once."""
        if not address.startswith("/") or address.startswith("//"):
            return address
        copy = self._copy_of(address)
        return copy.file if copy and self._save(copy) else None

    def _copy_of(self, address: str) -> _Copy | None:
        """Return the file that stands for an address, or None if the archive leaves that out."""
        url = urlsplit(address)
        try:
            endpoint, values = self._app.url_map.bind("").match(url.path)
        except HTTPException:
            return None
        query = parse_qsl(url.query)
        page_language = dict(query).get(LANGUAGE_PARAMETER, language())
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
        return _Copy(self._address(url.path, query, page_language), file)

    def _address(self, path: str, query: list[tuple[str, str]], page_language: str) -> str:
        whole_query = [*query, ("contest", self._contents.contest), (LANGUAGE_PARAMETER, page_language)]
        return f"{path}?{urlencode(whole_query)}"

    def _save(self, copy: _Copy) -> bool:
        """Write the file unless that has been done. Return False if the arena refuses its address."""
        if copy.file in self._written:
            return True
        self._written.add(copy.file)  # This comes first, since a page may link to itself.
        links_before = len(self._linked_pages)
        # In the context of the page that is being rendered, the two requests would share Flask's `g`.
        if not Context().run(self._download, copy):
            self._written.remove(copy.file)
            del self._linked_pages[links_before:]  # These are the links of the page with the refusal.
        return copy.file in self._written

    def _download(self, copy: _Copy) -> bool:
        with self._client.get(copy.address) as answer:
            if 400 <= answer.status_code < 500:
                return False
            if answer.status_code != 200:
                raise ArenaError(f"the arena answered {copy.address} with the status {answer.status_code}")
            with (self._folder / copy.file).open("wb") as file:
                file.writelines(answer.iter_encoded())
        return True

    def _script(self, name: str) -> str:
        """A browser loads no module from a file on disk. So a plain script imports it, and its imports, as data."""
        file = f"static-{name}"
        if file not in self._written:
            self._written.add(file)
            (self._folder / file).write_text(f'import("{self._module_as_data(name)}");\n', encoding="utf-8")
        return file

    def _module_as_data(self, name: str) -> str:
        source = Path(self._app.static_folder or "", name).read_text(encoding="utf-8")
        whole = re.sub(r'from "\./([\w.]+)"', lambda found: f'from "{self._module_as_data(found[1])}"', source)
        return _data_address("text/javascript", whole.encode())

    def _data(self, endpoint: str, **values: Any) -> str:
        """Nor can a script fetch a file on disk, so the JSON that it would ask for goes into its page."""
        answer = Context().run(self._client.get, self._app.url_for(endpoint, **values))
        return _data_address("application/json", answer.data)


def _data_address(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
