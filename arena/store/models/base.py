"""What all models share: the base class, and the types of their columns."""

from typing import Any, ClassVar, Literal

from sqlalchemy import JSON, Double, LargeBinary, MetaData, String, TypeDecorator
from sqlalchemy.orm import DeclarativeBase

from arena.competition.audience import Audience
from arena.competition.bot_kind import BotKind
from arena.reasons import Reason

LARGEST_ID = 2**31 - 1

JobKind = Literal["validation", "challenge", "tournament", "ladder", "review", "trial", "comparison", "copies"]
JobState = Literal["planned", "queued", "running", "done", "failed", "cancelled"]
TournamentState = Literal["scheduled", "running", "paused", "stalled", "finished", "cancelled"]
TokenKind = Literal["api", "bot", "invite", "login", "reset", "setup", "team", "upload"]
TrialPurpose = Literal["run", "question", "comparison", "step"]
MailKind = Literal["invitation", "welcome", "reset", "reminder", "results"]
MemberRole = Literal["owner", "assistant", "contestant"]


class ReasonColumn(TypeDecorator[Reason]):
    """A reason, stored as the JSON of its code and parameters."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def process_bind_param(self, value: Reason | None, dialect: object) -> Any:
        return None if value is None else value.as_json()

    def process_result_value(self, value: Any, dialect: object) -> Reason | None:
        return None if value is None else Reason.from_json(value)


class ReasonListColumn(TypeDecorator[list[Reason]]):
    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: list[Reason] | None, dialect: object) -> Any:
        return [reason.as_json() for reason in value or ()]

    def process_result_value(self, value: Any, dialect: object) -> list[Reason]:
        return [Reason.from_json(stored) for stored in value or ()]


class Base(DeclarativeBase):
    # SQLite can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        float: Double,
        bytes: LargeBinary,
        Reason: ReasonColumn,
        list[Reason]: ReasonListColumn,
        **dict.fromkeys([JobKind, JobState, TournamentState, TokenKind, MemberRole, BotKind, Audience], String),
    }
