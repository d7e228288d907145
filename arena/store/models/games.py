"""The games of matches, and visitors' games."""

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from arena.store.models.base import Base
from arena.store.now import Now


class ChunkRow(Base):
    """The records of consecutive deals, compressed. They have keys in place of the bots' names."""

    __tablename__ = "chunks"

    id: Mapped[int] = mapped_column(primary_key=True)
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), index=True)
    codec: Mapped[str]
    data: Mapped[bytes]
    writers: Mapped[int] = mapped_column(default=0, server_default="0")
    """Whether it may hold anything that each of the table's participants wrote, as one bit, by position."""


class GameRow(Base):
    """Where a game's record is. Its key makes it impossible to store a game twice."""

    __tablename__ = "games"
    __table_args__ = ({"sqlite_with_rowid": False},)

    table_id: Mapped[int] = mapped_column(ForeignKey("tables.id"), primary_key=True)
    deal: Mapped[int] = mapped_column(primary_key=True)
    rotation: Mapped[int] = mapped_column(primary_key=True)
    chunk_id: Mapped[int] = mapped_column(ForeignKey("chunks.id"))
    places: Mapped[str]
    """The place of each of the table's participants, as one digit, by position."""
    forfeited: Mapped[int]
    """Whether each of the table's participants forfeited, as one bit, by position."""


class HumanGameRow(Base):
    """A visitor's game against copies of a house bot."""

    __tablename__ = "plays"

    key: Mapped[str] = mapped_column(primary_key=True)
    """What the visitor's cookie holds."""
    secret: Mapped[str]
    rules: Mapped[str]
    players: Mapped[int]
    options: Mapped[list[str]] = mapped_column(JSON)
    opponent: Mapped[str]
    seat: Mapped[int]
    moves: Mapped[str]
    moved_at: Mapped[float] = mapped_column(default=Now(), index=True)
