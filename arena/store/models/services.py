"""What the arena keeps about itself: secrets and switches, heartbeats and totals."""

from typing import Any

from sqlalchemy import JSON, BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from arena.store.models.base import Base


class ConfigRow(Base):
    """The arena's own secrets, and what the organiser sets on the dashboard."""

    __tablename__ = "config"

    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class HeartbeatRow(Base):
    """A worker, scheduler or gateway that was alive lately."""

    __tablename__ = "heartbeats"

    name: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[str] = mapped_column(primary_key=True)
    slots: Mapped[int]
    sandboxed: Mapped[bool]
    details: Mapped[dict[str, Any]] = mapped_column(JSON)
    """What a worker offers to bots, or where a gateway listens."""
    seen_at: Mapped[float]


class CounterRow(Base):
    """A total for the metrics."""

    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[int] = mapped_column(BigInteger)
