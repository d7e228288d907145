"""The codes that pages show as words. In English a code is its own word.

A vocabulary's name is its context in the catalogues. A message's value of that name is translated as such a word.
"""

from typing import get_args

from arena.competition.audience import Audience
from arena.competition.bot_kind import BotKind
from arena.competition.terms import Format
from arena.competition.timetable import REPEATS
from arena.game.engine import Phase
from arena.game.records import FaultKind
from arena.game.rules import RULE_SETS
from arena.service.accounts.registration import RegistrationMode
from arena.service.moderation.mentions import Place
from arena.service.submissions.validation import ValidationState
from arena.service.tournaments.lifecycle import Action
from arena.service.tournaments.milestones.readiness import Prospect
from arena.service.tournaments.team_results import Status
from arena.store.models import JobKind, JobState, MailKind, MemberRole, TournamentState

# An error names a field as the API does. A translation gives its label.
_NUMBER_FIELDS = (
    *("bots_per_account", "deals", "final_of", "finalists", "forfeit_percent", "max_games", "pass_percent"),
    *("players", "points", "settle", "target", "team_size", "wait_minutes"),
)
VOCABULARIES: dict[str, tuple[str, ...]] = {
    "action": get_args(Action),
    "audience": get_args(Audience),
    "fault_kind": get_args(FaultKind),
    "field": _NUMBER_FIELDS,
    "format": get_args(Format),
    "job": get_args(JobKind),
    "job_state": get_args(JobState),
    "kind": get_args(BotKind),
    "mail": get_args(MailKind),
    "mark": get_args(Status),
    "mode": get_args(RegistrationMode),
    "phase": get_args(Phase),
    "place": get_args(Place),
    "prospect": get_args(Prospect),
    "repeat": REPEATS,
    "role": get_args(MemberRole),
    "rule_set": RULE_SETS,
    "state": get_args(TournamentState),
    "verdict": get_args(ValidationState),
}
