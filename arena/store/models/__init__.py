"""The schema. A change here needs a migration, and a test compares the two.

Times are seconds since the epoch on the database's clock, so machines need not agree on the time.
"""

from arena.store.models.accounts import AccountRow, FormReceiptRow, StaffActRow, TokenRow
from arena.store.models.base import (
    LARGEST_ID,
    Base,
    JobKind,
    JobState,
    MailKind,
    MemberRole,
    TokenKind,
    TournamentState,
    TrialPurpose,
)
from arena.store.models.bots import ActivationRow, BotRow, FileRow, PaceRow, QuarantineRow, ValidationRow, VersionRow
from arena.store.models.choices import ChoicesRow
from arena.store.models.contests import DEFAULT_CONTEST_ID, ContestRow, NoticeRow
from arena.store.models.games import ChunkRow, GameRow, HumanGameRow
from arena.store.models.jobs import JobRow
from arena.store.models.mail import MailRow
from arena.store.models.matches import MatchRow, TableParticipantRow, TableRow
from arena.store.models.pools import HistoryRow, LadderTimeRow, PoolRow, RatingRow, StrikeRow, StyleRow
from arena.store.models.reviews import ReviewRow
from arena.store.models.services import ConfigRow, CounterRow, HeartbeatRow
from arena.store.models.standings import TotalsRow
from arena.store.models.teams import EntryRow, FormerNameRow, MemberRow, TeamChangeRow, TeamRow, WithheldNameRow
from arena.store.models.tournaments import ExtensionRow, OverrideRow, ParticipantRow, ShowingRow, TournamentRow
from arena.store.models.workshop import DraftRow, StepRow, TrialRow

__all__ = [
    "DEFAULT_CONTEST_ID",
    "LARGEST_ID",
    "AccountRow",
    "ActivationRow",
    "Base",
    "BotRow",
    "ChoicesRow",
    "ChunkRow",
    "ConfigRow",
    "ContestRow",
    "CounterRow",
    "DraftRow",
    "EntryRow",
    "ExtensionRow",
    "FileRow",
    "FormReceiptRow",
    "FormerNameRow",
    "GameRow",
    "HeartbeatRow",
    "HistoryRow",
    "HumanGameRow",
    "JobKind",
    "JobRow",
    "JobState",
    "LadderTimeRow",
    "MailKind",
    "MailRow",
    "MatchRow",
    "MemberRole",
    "MemberRow",
    "NoticeRow",
    "OverrideRow",
    "PaceRow",
    "ParticipantRow",
    "PoolRow",
    "QuarantineRow",
    "RatingRow",
    "ReviewRow",
    "ShowingRow",
    "StaffActRow",
    "StepRow",
    "StrikeRow",
    "StyleRow",
    "TableParticipantRow",
    "TableRow",
    "TeamChangeRow",
    "TeamRow",
    "TokenKind",
    "TokenRow",
    "TotalsRow",
    "TournamentRow",
    "TournamentState",
    "TrialPurpose",
    "TrialRow",
    "ValidationRow",
    "VersionRow",
    "WithheldNameRow",
]
