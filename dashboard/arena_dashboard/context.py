"""What a request is about: the arena, and the contest, pool or page that its address names."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, TypeVar
from urllib.parse import urlsplit

from flask import Flask, current_app, g, request
from werkzeug.datastructures import MultiDict

from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.errors import InputError
from arena.remote.endpoint import Endpoint, is_loopback
from arena.service.admin.status import ArenaStatus, arena_status
from arena.service.contests.reports import in_its_game
from arena.service.paging import Page
from arena.service.permissions import Actor, Visitor
from arena.service.requests import LARGEST_ID, PoolChoice, RequestModel, half_width, whole_number
from arena.settings import Settings
from arena.store.database import Store
from arena.text import quote
from arena_dashboard.rate_limits import RateLimits

PAGE_SIZE = 20
STANDINGS_A_PAGE = 30
HISTORY_A_PAGE = 500
RECENT = Page(1, 5)
LAST_PAGE = 999_999
POOL_KEYS = ("rules", "players", "option", "clock")
_Model = TypeVar("_Model", bound=RequestModel)


@dataclass(frozen=True)
class _Arena:
    settings: Settings
    store: Store
    rate_limits: RateLimits
    visitor: Visitor


def attach(app: Flask, settings: Settings, store: Store, visitor: Visitor) -> None:
    app.extensions["arena"] = _Arena(settings, store, RateLimits(settings.redis_url), visitor)


def _arena() -> _Arena:
    attached: _Arena = current_app.extensions["arena"]
    return attached


def settings() -> Settings:
    return _arena().settings


def store() -> Store:
    return _arena().store


def rate_limits() -> RateLimits:
    return _arena().rate_limits


def visitor() -> Visitor:
    return _arena().visitor


def contest() -> str:
    """Return the slug of the contest that the request is about: by its path, by what it has found, or by its query."""
    slug: str = g.get("contest") or request.args.get("contest") or DEFAULT_CONTEST
    return slug


def is_from_a_script() -> bool:
    """Say whether a page's script is asking. It wants JSON, and its route makes a repeated request harmless."""
    return request.blueprint == "workshop_scripts" or request.endpoint in ("play.move", "play.hint", "games.frames")


def address() -> str:
    """Return the arena's own address, without a final slash."""
    return settings().public_url or request.host_url.rstrip("/")


def client_address() -> str:
    return request.remote_addr or ""


def status(actor: Actor) -> ArenaStatus:
    return arena_status(store(), actor, re.sub(":[0-9]+$", "", urlsplit(address()).netloc))


def requested_pool() -> Pool:
    return in_its_game(store(), contest(), with_the_pool(PoolChoice, request.values)).chosen_pool()


def with_the_pool(model: type[_Model], sent: MultiDict[str, str], /, **given: object) -> _Model:
    """Do as `from_fields` for a request that has a game or a pool, each of whose options is sent as `option`."""
    for key in request.args.keys() - POOL_KEYS:
        for meant in get_close_matches(key, POOL_KEYS, n=1, cutoff=0.8):
            raise InputError("unknown parameter {key}: did you mean {meant}?", key=quote(key), meant=meant)
    fields = MultiDict(sent.items(multi=True))
    # A plus that was typed into an address arrives as a space.
    fields["clock"] = re.sub(r"(?<=\d) (?=[\d.])", "+", half_width(fields.get("clock", "")))
    return from_fields(model, fields, options=fields.getlist("option"), **given)


def from_fields(model: type[_Model], fields: MultiDict[str, Any], /, **given: object) -> _Model:
    """Read a request from the fields of a form or a query, but for the values that are `given`.

    A field that is empty has its default, and one that the model does not know is ignored.
    """
    values = {}
    for key, schema in model.field_schemas().items():
        if value := fields.getlist(key) if schema["type"] == "array" else fields.get(key):
            values[key] = value
    return model.read(values | given)


def names_a_pool() -> bool:
    return not request.args.keys().isdisjoint(POOL_KEYS)


def insecure_flag(gateway: Endpoint | None = None) -> str:
    """Return the flag that commands need in order to send secrets to this arena and `gateway`, or "" if none."""
    url = urlsplit(address())
    gateway_is_safe = gateway is None or gateway.tls or is_loopback(gateway.host)
    return "" if gateway_is_safe and (url.scheme == "https" or is_loopback(url.hostname or "")) else " --insecure"


def typed() -> MultiDict[str, str]:
    """Return what a page's form is to show: what was sent, or else what the view has put into `g.filled_in`."""
    return request.form or g.get("filled_in") or MultiDict()


def requested_page(size: int = PAGE_SIZE, key: str = "page") -> Page:
    return Page(number(key, 1, most=LAST_PAGE), size)


def number(name: str, default: int, least: int = 1, most: int = LARGEST_ID) -> int:
    typed = request.values.get(name)
    return whole_number(name, typed, least, most) if typed else default
