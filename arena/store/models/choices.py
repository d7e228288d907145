"""What bots have chosen in the secret positions by which copies are found."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.models.base import Base
from arena.store.models.bots import VersionRow
from arena.store.models.jobs import JobRow
from arena.store.models.pools import PoolRow


class ChoicesRow(Base):
    """One bot's moves in one set of positions. It holds no names, so renaming and erasing need not touch it."""

    __tablename__ = "choices"

    positions: Mapped[str] = mapped_column(primary_key=True)
    """Their checksum."""
    subject: Mapped[str] = mapped_column(primary_key=True)
    """Which bot it is: see arena/service/copies/subjects.py."""
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    """House bots and starters have none."""
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"))
    """A pool with the positions' rules."""
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), unique=True)
    actions: Mapped[bytes | None]
    """A little-endian 16-bit number for each position, once the job is done."""

    version: Mapped[VersionRow | None] = relationship()
    pool: Mapped[PoolRow] = relationship()
    job: Mapped[JobRow] = relationship()
