"""The columns that pools and tournaments both have for their standings."""

from dataclasses import replace
from typing import Any

from sqlalchemy import JSON, BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from arena.rating.standing import Standing


class HasStandings:
    """A pool or a tournament. The scheduler brings its standings up to date."""

    changes: Mapped[int] = mapped_column(default=0)
    """Raised by whatever may change them."""
    changes_fitted: Mapped[int] = mapped_column(default=0)
    games_fitted: Mapped[int] = mapped_column(BigInteger, default=0)
    refit_at: Mapped[float] = mapped_column(default=0)


class Ranked:
    """A row of the latest fit, which can always be rebuilt from the matches."""

    rank: Mapped[int | None]
    """From 1. Empty if it is not listed."""
    stored_standing: Mapped[dict[str, Any] | None] = mapped_column("standing", JSON(none_as_null=True))
    meetings: Mapped[bytes | None] = mapped_column(deferred=True)
    """For each opponent: its version id in a pool or its number in a tournament, the games and the points, as
    little-endian 32-bit integers."""

    @property
    def standing(self) -> Standing:
        assert self.stored_standing is not None
        stored = Standing(**self.stored_standing)
        return replace(stored, win_rate_by_seat=tuple(stored.win_rate_by_seat))
