"""When a tournament starts: at a set time, or by a cron line, in a named time zone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from arena.errors import InputError
from arena.messages import Message
from arena.reasons import Moment
from arena.text import quote

MAX_DAYS_AHEAD = 731
REPEATS = ("daily", "weekly")
_MAX_CRON_LENGTH = 200
_REST_OF_A_MINUTE = 59.999
# What CronSim says, so that pages can translate it.
_CRON_COMPLAINTS = (
    Message("bad minute"),
    Message("bad hour"),
    Message("bad day-of-month"),
    Message("bad month"),
    Message("bad day-of-week"),
)
_CRON_HELP = Message('write minute, hour, day, month and weekday, such as "0 18 * * fri"')
_RANGE_HELP = Message(
    "{advice}. A range must rise, and the week begins on Sunday, so write sat-sun as sat,sun", advice=_CRON_HELP
)


@dataclass(frozen=True)
class Timetable:
    """When a tournament starts: once `at` a time, repeatedly by a `cron` line, or with neither, at once."""

    at: str | None = None
    cron: str | None = None
    timezone: str = "UTC"
    repeat: str | None = None
    """One of REPEATS. The cron line then follows from `at`, which is the first start."""

    def __post_init__(self) -> None:
        if self.repeat is None:
            return
        if self.repeat not in REPEATS:
            raise InputError("a tournament repeats daily or weekly, not {typed}", typed=quote(self.repeat))
        if self.at is None:
            raise InputError("a {repeat} tournament needs the time of its first start", repeat=self.repeat)
        zone = time_zone(self.timezone)
        first = datetime.fromtimestamp(parse_time(self.at, zone.key), zone)
        line = f"{first.minute} {first.hour} * * {'*' if self.repeat == 'daily' else first.isoweekday()}"
        if self.cron not in (None, line):
            raise InputError("let it repeat {repeat} or give a cron line, not both", repeat=self.repeat)
        object.__setattr__(self, "cron", line)

    def first_start(self, now: float) -> float | None:
        """Return the first start as a Unix time, or None for at once. Raises InputError if the timetable is invalid."""
        zone = time_zone(self.timezone)
        if self.at is not None and self.cron is not None and not self.repeat:
            raise InputError("give a start time or a cron line, not both")
        if self.cron is not None:
            not_before = parse_time(self.at, zone.key) - 60 if self.at else now
            start = next(self.slots(max(now, not_before)), None)
            if start is None:
                raise InputError("bad cron line {cron}: that time never comes", cron=quote(self.cron))
        elif self.at is not None:
            start = parse_time(self.at, zone.key)
            _require_a_time_of_day(self.at, Message("start time"))
        else:
            return None
        if start <= now:
            raise InputError(
                "the start {at} is in the past: it is now {time}",
                at=quote(self.at or ""),
                time=Moment(now, zone.key),
            )
        if start > now + MAX_DAYS_AHEAD * 86400:
            raise InputError("the start is more than two years away")
        return start

    def slots(self, after: float) -> Iterator[float]:
        """Yield the cron line's times that are later than `after`, in seconds since the epoch.

        When the clocks change, a time that they skip comes just after the jump, and a time that they repeat comes once.
        """
        line = self.cron or ""
        try:
            if len(line.split()) != 5 or len(line) > _MAX_CRON_LENGTH:
                raise CronSimError(Message("it needs five fields"))
            if not line.isascii():
                raise CronSimError(Message("it takes only digits, signs and English names"))
            for slot in CronSim(line, datetime.fromtimestamp(after, time_zone(self.timezone))):
                # During the second pass of a repeated hour, CronSim can name a time in the first pass, which is over.
                if slot.timestamp() > after:
                    after = slot.timestamp()
                    yield after
        except (CronSimError, ValueError) as error:
            why = next((known for known in _CRON_COMPLAINTS if known == str(error).lower()), str(error))
            advice = _RANGE_HELP if "-" in line else _CRON_HELP
            raise InputError(
                "bad cron line {line} ({why}): {advice}", line=quote(line), why=why, advice=advice
            ) from None

    def in_words(self) -> str:
        """Describe the cron line in English, with its time zone."""
        return f"{CronSim(self.cron or '', datetime(2000, 1, 1)).explain()}, {time_zone(self.timezone).key}"


def time_zone(name: str) -> ZoneInfo:
    """Return the time zone with this name, in any letter case. Raises InputError, with a guess, if there is none."""
    typed = name.strip().lower().replace(" ", "_")
    if typed in zone_names():
        return ZoneInfo(zone_names()[typed])
    if offset := re.fullmatch(r"(?:gmt|utc)?_?([+-])_?0?([0-9]{1,2})(?::?00)?", typed):
        # The names of fixed offsets have the opposite sign.
        fixed = zone_names().get(
            f"etc/gmt{'-' if offset[1] == '+' else '+'}{offset[2]}", "UTC" if offset[2] == "0" else ""
        )
        if fixed:
            raise InputError(
                "unknown time zone {name}: name a city, as in Europe/Berlin, so that summer time is followed. "
                "That fixed offset is called {zone}, with the opposite sign",
                name=quote(name),
                zone=fixed,
            )
    cities = {known.rpartition("/")[2]: zone for known, zone in zone_names().items() if not re.search("[0-9]", known)}
    guesses = [cities[city] for city in get_close_matches(typed[-60:].rpartition("/")[2], cities, n=1, cutoff=0.8)]
    hint = (
        Message("did you mean {zone}?", zone=guesses[0])
        if guesses
        else Message("name one such as Europe/Berlin or UTC")
    )
    raise InputError("unknown time zone {name}: {hint}", name=quote(name), hint=hint)


@cache
def zone_names() -> dict[str, str]:
    """Map each zone's name in lower case to its real name. "localtime" is left out, as it differs between machines."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime"})}


def moment_in(seconds: float, timezone: str) -> Moment:
    """Return the time as a value for a reason or a message. The zone's name may be as it was typed."""
    return Moment(seconds, time_zone(timezone).key)


def format_time(seconds: float, timezone: str = "UTC") -> str:
    return str(moment_in(seconds, timezone))


def parse_time(text: str, timezone: str, what: str = Message("start time")) -> float:
    """Read an ISO date and time as seconds since the epoch. Without an offset, it is a time in that zone."""
    zone = time_zone(timezone)
    try:
        moment = datetime.fromisoformat(text.strip())
        if not 1970 < moment.year < 9999:  # In another zone, such a date may not exist.
            raise ValueError(moment.year)
        if moment.tzinfo:
            return moment.timestamp()
        early, late = (moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    except (ValueError, OverflowError):
        if text.strip().startswith("9999-"):
            raise InputError("the {what} is more than two years away", what=what) from None
        raise InputError("bad {what} {text}: write it as YYYY-MM-DD HH:MM", what=what, text=quote(text)) from None
    if early != late:
        template = (
            Message("{text} comes twice in {zone}, as the clocks change: choose another time")
            if early < late
            else Message("{text} does not exist in {zone}, as the clocks change: choose another time")
        )
        raise InputError(template, text=quote(text), zone=zone.key)
    return early.timestamp()


def parse_deadline(text: str, timezone: str) -> float:
    """Read a deadline. One without seconds includes its whole minute, since that is how uploads' times are shown."""
    moment = parse_time(text, timezone, Message("deadline"))
    _require_a_time_of_day(text, Message("deadline"))
    has_seconds = re.search(r"[0-9]{2}:[0-9]{2}:[0-9]{2}|[T ][0-9]{6}", text)
    return moment if has_seconds else moment + _REST_OF_A_MINUTE


def as_typed(seconds: float, timezone: str) -> str:
    """Return the text that gives this start or deadline again."""
    text = f"{datetime.fromtimestamp(seconds, time_zone(timezone)):%Y-%m-%d %H:%M:%S}"
    return text.rpartition(":")[0] if round(seconds % 60, 3) in (0, _REST_OF_A_MINUTE) else text


def _require_a_time_of_day(text: str, what: str) -> None:
    """People differ on whether a date alone is the start or the end of that day."""
    if len(text.strip()) <= len("YYYY-MM-DD"):
        raise InputError(
            "the {what} {text} has no time of day: write it as YYYY-MM-DD HH:MM", what=what, text=quote(text)
        )
