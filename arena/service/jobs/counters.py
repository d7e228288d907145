"""Totals for the metrics. They are kept in the database, and not in the services, so they survive restarts."""

from collections.abc import Mapping
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.store.database import Locked
from arena.store.models import CounterRow

Name = Literal["games", "faults", "hidden_games", "hidden_faults", "failures"]
"""Games and faults that visitors could not see when they were stored are counted apart."""


def add(session: Locked, name: Name, by_label: Mapping[str, int]) -> None:
    """Raise the totals of these labels."""
    for label, amount in by_label.items():
        row = session.get(CounterRow, (name, label)) or CounterRow(name=name, label=label, value=0)
        row.value += amount
        session.add(row)


def totals(session: Session, name: Name) -> dict[str, int]:
    return dict(session.execute(select(CounterRow.label, CounterRow.value).where(CounterRow.name == name)).all())
