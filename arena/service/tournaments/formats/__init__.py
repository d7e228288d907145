"""The formats of tournaments. Each is one class, and no other module of the service asks which format it has."""

from arena.competition.terms import Format
from arena.service.tournaments.formats.base import TournamentFormat
from arena.service.tournaments.formats.gauntlet import Gauntlet
from arena.service.tournaments.formats.knockout import Knockout
from arena.service.tournaments.formats.milestone import Milestone
from arena.service.tournaments.formats.round_robin import Challenge, RoundRobin
from arena.store.models import TournamentRow

FORMATS: dict[Format, type[TournamentFormat]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "challenge": Challenge,
    "milestone": Milestone,
    "knockout": Knockout,
}


def format_of(row: TournamentRow) -> TournamentFormat:
    return FORMATS[row.stored_terms["format"]](row)
