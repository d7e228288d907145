"""The schema. A change here needs a migration, and a test compares the two.

Times are seconds since the epoch on the database's clock, so machines need not agree on the time.
"""

from arena.store.models.accounts import AccountRow, FormReceiptRow, TokenRow
from arena.store.models.base import LARGEST_ID, Base, JobKind, JobState, TokenKind, TournamentState
from arena.store.models.bots import ActivationRow, BotRow, FileRow, PaceRow, QuarantineRow, ValidationRow, VersionRow
from arena.store.models.games import ChunkRow, GameRow, HumanGameRow
from arena.store.models.jobs import JobRow
from arena.store.models.matches import MatchRow, TableParticipantRow, TableRow
from arena.store.models.pools import HistoryRow, LadderTimeRow, PoolRow, RatingRow, StrikeRow, StyleRow
from arena.store.models.services import ConfigRow, CounterRow, HeartbeatRow
from arena.store.models.standings import TotalsRow
from arena.store.models.tournaments import ParticipantRow, TournamentRow

__all__ = [
    "LARGEST_ID",
    "AccountRow",
    "ActivationRow",
    "Base",
    "BotRow",
    "ChunkRow",
    "ConfigRow",
    "CounterRow",
    "FileRow",
    "FormReceiptRow",
    "GameRow",
    "HeartbeatRow",
    "HistoryRow",
    "HumanGameRow",
    "JobKind",
    "JobRow",
    "JobState",
    "LadderTimeRow",
    "MatchRow",
    "PaceRow",
    "ParticipantRow",
    "PoolRow",
    "QuarantineRow",
    "RatingRow",
    "StrikeRow",
    "StyleRow",
    "TableParticipantRow",
    "TableRow",
    "TokenKind",
    "TokenRow",
    "TotalsRow",
    "TournamentRow",
    "TournamentState",
    "ValidationRow",
    "VersionRow",
]
