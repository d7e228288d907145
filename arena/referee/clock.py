"""The bots' clocks. Each is a Fischer clock: a bank of seconds, to which every answer adds an increment."""

import re
from dataclasses import dataclass

from arena.errors import InputError
from arena.text import quote

DEFAULT_CLOCK = "5+0.1"
MAX_SECONDS = 3600

# Answers may be in transit when a clock is read, so one reading below zero proves nothing.
_READINGS_TO_RUN_OUT = 3
_SECONDS_PATTERN = r"\s*([0-9]{1,9}(?:\.[0-9]{0,6})?|\.[0-9]{1,6})\s*"


@dataclass(frozen=True, slots=True)
class TimeControl:
    """A clock's settings, in seconds. The bank is both the time at the start and the most that a bot can save up."""

    bank: float
    increment: float

    def __str__(self) -> str:
        return "+".join(f"{seconds:f}".rstrip("0").rstrip(".") for seconds in (self.bank, self.increment))


def parse_clock(text: str) -> TimeControl | None:
    """Read `BANK+INCREMENT` in seconds, or `none`."""
    if text.strip().lower() == "none":
        return None
    match = re.fullmatch(rf"{_SECONDS_PATTERN}\+{_SECONDS_PATTERN}", text)
    if not match:
        raise InputError(
            "bad clock {text}: write BANK+INCREMENT in seconds, such as {default_clock}, or none",
            text=quote(text),
            default_clock=DEFAULT_CLOCK,
        )
    control = TimeControl(float(match[1]), float(match[2]))
    if not 0 < control.bank <= MAX_SECONDS or control.increment > MAX_SECONDS:
        raise InputError(
            "bad clock {text}: the bank must be above 0, and neither part over {limit}",
            text=quote(text),
            limit=MAX_SECONDS,
        )
    return control


def format_clock(control: TimeControl | None) -> str:
    return str(control or "none")


class Clock:
    """The time that one bot process has left."""

    def __init__(self, control: TimeControl, left: float | None = None) -> None:
        self.control = control
        self.left = control.bank if left is None else left
        self._readings_overdrawn = 0

    def settle(self, used: float, answers: int) -> None:
        """Charge the seconds used since the last reading, and credit an increment for each answer given since then."""
        self.left = min(self.control.bank, self.left - used + answers * self.control.increment)
        self._readings_overdrawn = self._readings_overdrawn + 1 if self.left < 0 else 0

    @property
    def flagged(self) -> bool:
        """Whether the time has run out, as when the flag of a chess clock falls."""
        return self._readings_overdrawn >= _READINGS_TO_RUN_OUT
