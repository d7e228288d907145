"""How often logins may fail, accounts may be made, upload, challenge or change things, and visitors may play."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from time import time

from limits import RateLimitItem, parse
from limits.errors import StorageError
from limits.storage import MemoryStorage, storage_from_string
from limits.strategies import FixedWindowRateLimiter

from arena.errors import ArenaError, LoginError
from arena.messages import Message
from arena.service.admin.redis_server import RedisServer
from arena.service.permissions import Account, Right, may
from arena.service.teams.names import normal_name

_log = logging.getLogger(__name__)

# A whole class may share one address, so the limits by address are wide. A login that succeeds is not counted.
FAILURES_BY_NAME_AND_ADDRESS = parse("10 per 5 minutes")
FAILURES_BY_NAME = parse("100 per hour")
FAILURES_BY_ADDRESS = parse("1000 per 15 minutes")
REGISTRATIONS_BY_ADDRESS = parse("500 per hour")
UPLOADS_BY_ACCOUNT = parse("20 per 10 minutes")
CHALLENGES_BY_ACCOUNT = parse("30 per hour")
BOT_REVIEWS_BY_ACCOUNT = parse("30 per hour")
NEW_TEAMS_BY_ACCOUNT = parse("10 per day")
SOURCE_DOWNLOADS_BY_ACCOUNT = parse("60 per 10 minutes")
CHANGES_BY_ACCOUNT = parse("300 per 10 minutes")
VISITORS_FORMS_BY_ADDRESS = parse("3000 per 10 minutes")
PLAYS_BY_ADDRESS = parse("300 per 10 minutes")
MOVES_BY_PLAY = parse("240 per minute")
MOVES_BY_ADDRESS = parse("1500 per minute")
ADVICE_BY_ADDRESS = parse("600 per minute")

_REDIS_TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 2}
_Count = tuple[RateLimitItem, str]


class TooOftenError(ArenaError):
    pass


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
        name = normal_name(name)
        counts = [
            (FAILURES_BY_NAME_AND_ADDRESS, f"{address} {name}"),
            (FAILURES_BY_NAME, name),
            (FAILURES_BY_ADDRESS, address),
        ]
        for count in counts:
            self._check(count, Message("too many wrong passwords"), cost=0)
        try:
            yield
        except LoginError:
            for count in counts:
                self._check(count, Message("too many wrong passwords"))
            raise

    def registration(self, address: str) -> None:
        self._check((REGISTRATIONS_BY_ADDRESS, address), Message("too many new accounts from this address"))

    def upload(self, account: Account) -> None:
        if not may(account, Right.EXCEED_QUOTAS):
            self._check((UPLOADS_BY_ACCOUNT, account.name), Message("too many uploads"))

    def challenge(self, account: Account) -> None:
        if not may(account, Right.EXCEED_QUOTAS):
            self._check((CHALLENGES_BY_ACCOUNT, account.name), Message("too many challenges"))

    def bot_review(self, account: Account) -> None:
        if not may(account, Right.EXCEED_QUOTAS):
            self._check((BOT_REVIEWS_BY_ACCOUNT, account.name), Message("too many reviews"))

    def new_team(self, account: Account) -> None:
        if not may(account, Right.EXCEED_QUOTAS):
            self._check((NEW_TEAMS_BY_ACCOUNT, account.name), Message("too many new teams"))

    def source_download(self, account: Account) -> None:
        if not may(account, Right.EXCEED_QUOTAS):
            self._check((SOURCE_DOWNLOADS_BY_ACCOUNT, account.name), Message("too many downloads of bots' files"))

    def change(self, account: Account) -> None:
        if not may(account, Right.EXCEED_QUOTAS):
            self._check((CHANGES_BY_ACCOUNT, account.name), Message("too many changes"))

    def visitors_form(self, address: str) -> None:
        self._check((VISITORS_FORMS_BY_ADDRESS, address), Message("too many forms from this address"))

    def new_play(self, address: str) -> None:
        self._check((PLAYS_BY_ADDRESS, address), Message("too many new games from this address"))

    def play_move(self, address: str, key: str) -> None:
        self._check((MOVES_BY_PLAY, key), Message("there were too many moves"))
        self._check((MOVES_BY_ADDRESS, address), Message("there were too many moves from this address"))

    def advice(self, address: str) -> None:
        """Count a hint, or the review of one game."""
        self._check((ADVICE_BY_ADDRESS, address), Message("too many reviews and hints from this address"))

    def _check(self, count: _Count, complaint: str, cost: int = 1) -> None:
        count = count[0], f"{complaint} {count[1]}"  # Two limits of the same size would otherwise share their counts.
        try:
            wait = _seconds_to_wait(self._shared, count, cost)
        except StorageError as error:
            _log.warning("counting in memory, as Redis cannot be reached: %s", error.storage_error)
            wait = _seconds_to_wait(self._local, count, cost)
        if wait is not None:
            raise TooOftenError(
                "{complaint}: try again in {minutes} min", complaint=complaint, minutes=max(ceil(wait / 60), 1)
            )


def _seconds_to_wait(limiter: FixedWindowRateLimiter, count: _Count, cost: int) -> float | None:
    limit, key = count[0], hashlib.sha256(count[1].encode(errors="replace")).hexdigest()
    allowed = limiter.hit(limit, key) if cost else limiter.test(limit, key)
    return None if allowed else limiter.get_window_stats(limit, key).reset_time - time()
