"""What a request is about: the arena, and the pool, bot or page that its address names."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any
from urllib.parse import quote as url_quote
from urllib.parse import urlencode, urlsplit

from flask import Flask, current_app, g, request, url_for

from arena.competition.pool import Pool
from arena.errors import InputError
from arena.game.cards import quote
from arena.game.rules import Rules
from arena.operations.arena_status import ArenaStatus, arena_status
from arena.operations.paging import Page
from arena.referee.clock import DEFAULT_CLOCK, parse_clock
from arena.remote.endpoint import is_loopback
from arena.settings import Settings
from arena.store.database import Store
from arena_dashboard.rate_limits import RateLimits

PAGE_SIZE = 20
STANDINGS_A_PAGE = 30
HISTORY_A_PAGE = 500
RECENT = Page(1, 5)
_POOL_KEYS = ("rules", "players", "option", "clock")


@dataclass(frozen=True)
class _Arena:
    settings: Settings
    store: Store
    rate_limits: RateLimits


def attach(app: Flask, settings: Settings, store: Store) -> None:
    app.extensions["arena"] = _Arena(settings, store, RateLimits(settings.redis_url))


def _arena() -> _Arena:
    attached: _Arena = current_app.extensions["arena"]
    return attached


def settings() -> Settings:
    return _arena().settings


def store() -> Store:
    return _arena().store


def rate_limits() -> RateLimits:
    return _arena().rate_limits


def address() -> str:
    """The arena's own, without a final slash."""
    return (settings().public_url or request.host_url).rstrip("/")


def client_address() -> str:
    return request.remote_addr or ""


def status() -> ArenaStatus:
    return arena_status(store(), re.sub(":[0-9]+$", "", urlsplit(address()).netloc))


def requested_pool() -> Pool:
    values = request.values
    for key in request.args.keys() - _POOL_KEYS:
        for meant in get_close_matches(key, _POOL_KEYS, n=1, cutoff=0.8):
            raise InputError(f"unknown parameter {quote(key)}: did you mean {meant}?")
    rules = Rules.of(values.get("rules") or None, number("players", 2), values.getlist("option"))
    # A plus that was typed into an address arrives as a space.
    return Pool(rules, parse_clock(re.sub(r"(?<=\d) (?=[\d.])", "+", values.get("clock") or DEFAULT_CLOCK)))


def pool_query(pool: Pool) -> dict[str, Any]:
    clock, rules = None if pool.clock == DEFAULT_CLOCK else pool.clock, pool.rules
    return {"rules": rules.name, "players": rules.players, "option": list(rules.options), "clock": clock}


def pool_url(endpoint: str, pool: Pool) -> str:
    return url_for(endpoint, **pool_query(pool))


def bot_url(full_name: str, endpoint: str = "profiles.bot", **more: Any) -> str:
    owner, slash, name = full_name.partition("/")
    return (
        url_for(endpoint, owner=owner, name=name, **more)
        if slash
        else url_for("profiles.ownerless", name=owner, **more)
    )


def here(**changes: object) -> str:
    """This page with other parameters. None takes one away."""
    kept = [(key, value) for key, value in request.args.items(multi=True) if key not in changes]
    query = urlencode([*kept, *((key, value) for key, value in changes.items() if value is not None)])
    # A form that was refused shows its page under the form's own address.
    return f"{g.get('page_path') or url_quote(request.path)}?{query}".rstrip("?")


def insecure_flag() -> str:
    """What commands need in order to send secrets to this address."""
    url = urlsplit(address())
    return "" if url.scheme == "https" or is_loopback(url.hostname or "") else " --insecure"


def requested_page(size: int = PAGE_SIZE, key: str = "page") -> Page:
    return Page(number(key, 1), size)


def number(name: str, default: int, least: int = 1) -> int:
    return whole_number(name, request.values.get(name) or str(default), least)


def whole_number(name: str, text: str, least: int = 1) -> int:
    if not re.fullmatch("[0-9]{1,7}", text.strip()) or int(text) < least:
        raise InputError(f"{name} must be a whole number from {least} to 9999999, not {quote(text)}")
    return int(text)
