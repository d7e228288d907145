"""Work that is leased to workers."""

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column

from arena.reasons import Reason
from arena.store.models.base import Base, JobKind, JobState


class JobRow(Base):
    """One piece of work for one worker. What there is to do is in the matches or the other row that names it."""

    __tablename__ = "jobs"

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[JobKind]
    priority: Mapped[int]
    """Of the jobs that wait, the one with the highest priority goes first."""
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"))
    """The team whose share of the workers it uses. A tournament's matches have none."""
    needs_sandbox: Mapped[bool]
    state: Mapped[JobState] = mapped_column(default="planned", index=True)
    quick: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether it is queued for a quick lane, or runs in one."""
    attempt: Mapped[int] = mapped_column(default=0)
    """Raised by each claim. A worker holds the lease only while this is the number that it claimed."""
    failures: Mapped[int] = mapped_column(default=0)
    error: Mapped[Reason | None]
    """Why the latest attempt failed."""
    retry_at: Mapped[float] = mapped_column(default=0)
    queued_at: Mapped[float | None]
    worker: Mapped[str | None]
    lease_until: Mapped[float | None]
    claimed_at: Mapped[float | None]
    worked_at: Mapped[float | None] = mapped_column(index=True)
    """When a worker last reported on the job. For a job that is done, this is when it ended."""
    seconds: Mapped[float | None]
    """How long the latest attempt has taken."""
    lost_at: Mapped[float | None]
    """When the job first lost its worker."""
    games_played: Mapped[int] = mapped_column(default=0)
    """How many games the latest attempt has played, or once the job is done, how many it has stored."""
    lag: Mapped[float | None]
    """The longest that bots had to wait for the job's referee, in seconds."""
