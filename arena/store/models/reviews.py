"""Reviews of bots' latest games."""

from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from arena.store.models.base import Base
from arena.store.models.bots import VersionRow
from arena.store.models.jobs import JobRow


class ReviewRow(Base):
    """The latest review of a version in a pool. It holds no names, so renaming and erasing need not touch it."""

    __tablename__ = "reviews"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"), primary_key=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), unique=True)
    """The job that was asked for last. Until it is done, the other columns are an earlier one's."""
    report: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    basis: Mapped[str | None]
    """A hash of which games the report is about, and of the champion's revision."""
    reviewed_at: Mapped[float | None]

    version: Mapped[VersionRow] = relationship()
    job: Mapped[JobRow] = relationship(lazy="joined", innerjoin=True)
