"""A time inside a reason or a message, which a page writes in its reader's way."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Moment:
    seconds: float
    """Since the epoch."""
    zone: str = "UTC"
    """The exact name of the time zone in which it is told, such as Asia/Tokyo."""

    def __str__(self) -> str:
        # Every bot imports this module at each start, and none tells the time.
        from datetime import datetime
        from zoneinfo import ZoneInfo

        return f"{datetime.fromtimestamp(self.seconds, ZoneInfo(self.zone)):%Y-%m-%d %H:%M} {self.zone}"
