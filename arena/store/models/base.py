"""What all models share."""

from typing import Any, ClassVar, Literal

from sqlalchemy import Double, LargeBinary, MetaData, String
from sqlalchemy.orm import DeclarativeBase

LARGEST_ID = 2**31 - 1

MatchState = Literal["planned", "queued", "running", "done", "failed", "cancelled"]
MatchKind = Literal["validation", "challenge", "tournament", "ladder"]
TournamentState = Literal["scheduled", "running", "paused", "stalled", "finished", "cancelled"]
TokenKind = Literal["api", "bot", "invite", "reset", "setup"]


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
        **dict.fromkeys([MatchState, MatchKind, TournamentState, TokenKind], String),
    }
