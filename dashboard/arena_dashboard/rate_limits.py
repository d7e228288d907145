"""How often anything may be asked. `security.py` counts every request against the defaults and its route's limits."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from time import time
from typing import Literal, TypeVar

from flask import request
from limits import parse
from limits.errors import StorageError
from limits.storage import MemoryStorage, storage_from_string
from limits.strategies import FixedWindowRateLimiter

from arena.errors import ArenaError, LoginError
from arena.messages import Message
from arena.service.admin.redis_server import RedisServer
from arena.service.teams.names import normal_name

_log = logging.getLogger(__name__)
_REDIS_TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 2}
_View = TypeVar("_View", bound=Callable[..., object])


@dataclass
class Limit:
    rate: str
    by: Literal["account", "address", "game", "name"]
    """What has a count of its own."""
    complaint: Message
    general: bool = False
    """A general limit holds for organisers too. Each dashboard counts it alone, so that no page waits for Redis."""


# A whole class may share one address, so the limits by address are wide: 200 browsers may each poll twice a second.
REQUESTS_BY_ACCOUNT = Limit("6000 per minute", "account", Message("too many requests"), general=True)
REQUESTS_BY_ADDRESS = Limit("30000 per minute", "address", Message("too many requests from this address"), general=True)
CHANGES = Limit("300 per 10 minutes", "account", Message("too many changes"))
VISITORS_FORMS = Limit("3000 per 10 minutes", "address", Message("too many forms from this address"))

REGISTRATIONS = Limit("500 per hour", "address", Message("too many new accounts from this address"))
_TOO_MANY_RESETS = Message("too many requests for a new password")
RESETS_BY_ADDRESS = Limit("100 per hour", "address", _TOO_MANY_RESETS)
RESETS_BY_NAME = Limit("3 per hour", "name", _TOO_MANY_RESETS)
OWN_DATA = Limit("5 per hour", "account", Message("too many downloads of your data"))
UPLOADS = Limit("20 per 10 minutes", "account", Message("too many uploads"))
CHALLENGES = Limit("30 per hour", "account", Message("too many challenges"))
TRIALS = Limit("120 per 10 minutes", "account", Message("too many runs"))
DRAFTS = Limit("120 per minute", "account", Message("too many saves"))
BOT_REVIEWS = Limit("30 per hour", "account", Message("too many reviews"))
FEEDBACK = Limit("120 per 10 minutes", "account", Message("too many looks at feedback"))
NEW_TEAMS = Limit("10 per day", "account", Message("too many new teams"))
DOWNLOADS = Limit("60 per 10 minutes", "account", Message("too many downloads of bots' files"))
FINDINGS = Limit("120 per minute", "account", Message("too many looks at the sources"))
PLAYS = Limit("3000 per 10 minutes", "address", Message("too many new games from this address"))
MOVES_BY_GAME = Limit("240 per minute", "game", Message("there were too many moves"))
MOVES_BY_ADDRESS = Limit("15000 per minute", "address", Message("there were too many moves from this address"))
HINTS_BY_GAME = Limit("240 per minute", "game", Message("too many hints"))
ADVICE = Limit("6000 per minute", "address", Message("too many reviews and hints from this address"))

_WRONG_PASSWORDS = Message("too many wrong passwords")
FAILURES_BY_NAME_AND_ADDRESS = Limit("10 per 5 minutes", "name", _WRONG_PASSWORDS)
FAILURES_BY_NAME = Limit("100 per hour", "name", _WRONG_PASSWORDS)
FAILURES_BY_ADDRESS = Limit("1000 per 15 minutes", "address", _WRONG_PASSWORDS)


class TooOftenError(ArenaError):
    pass


def limited(*limits: Limit, when: Callable[[], bool] = lambda: True) -> Callable[[_View], _View]:
    """Declare a route's own limits. They are counted as well as the defaults, so they can only tighten those."""

    def declare(view: _View) -> _View:
        vars(view)["limits"] = [*vars(view).get("limits", ()), *((limit, when) for limit in limits)]
        return view

    return declare


def posting() -> bool:
    return request.method == "POST"


def own_limits(view: object) -> list[Limit]:
    """Return the limits that the view has declared for a request such as the present one."""
    return [limit for limit, when in getattr(view, "limits", ()) if when()]


class RateLimits:
    """Counts in Redis if there is one, so that several dashboards share the counts, and otherwise in memory."""

    def __init__(self, redis_url: str | None) -> None:
        self._local = self._shared = FixedWindowRateLimiter(MemoryStorage())
        if redis_url:
            server = RedisServer.parse(redis_url)
            storage = storage_from_string(server.url, wrap_exceptions=True, **server.client_options | _REDIS_TIMEOUTS)
            self._shared = FixedWindowRateLimiter(storage)

    @contextmanager
    def password_check(self, name: str, address: str) -> Iterator[None]:
        """Count a wrong password within the block. After too many of those, refuse even the right one."""
        name = normal_name(name)
        counts = [
            (FAILURES_BY_NAME_AND_ADDRESS, f"{address} {name}"),
            (FAILURES_BY_NAME, name),
            (FAILURES_BY_ADDRESS, address),
        ]
        for limit, whose in counts:
            self.count(limit, whose, cost=0)
        try:
            yield
        except LoginError:
            for limit, whose in counts:
                self.count(limit, whose)
            raise

    def count_a_reset(self, name: str) -> None:
        self.count(RESETS_BY_NAME, normal_name(name))

    def count(self, limit: Limit, whose: str, cost: int = 1) -> None:
        """Raise TooOftenError if this is one too many. With a `cost` of 0, nothing is added to the count."""
        try:
            wait = _seconds_to_wait(self._local if limit.general else self._shared, limit, whose, cost)
        except StorageError as error:
            _log.warning("counting in memory, as Redis cannot be reached: %s", error.storage_error)
            wait = _seconds_to_wait(self._local, limit, whose, cost)
        if wait is not None:
            minutes = max(ceil(wait / 60), 1)
            raise TooOftenError("{complaint}: try again in {minutes} min", complaint=limit.complaint, minutes=minutes)


def _seconds_to_wait(limiter: FixedWindowRateLimiter, limit: Limit, whose: str, cost: int) -> float | None:
    # Without the complaint, two limits of the same size would share their counts.
    key = hashlib.sha256(f"{limit.complaint} {whose}".encode(errors="replace")).hexdigest()
    rate = parse(limit.rate)
    allowed = limiter.hit(rate, key) if cost else limiter.test(rate, key)
    return None if allowed else limiter.get_window_stats(rate, key).reset_time - time()
