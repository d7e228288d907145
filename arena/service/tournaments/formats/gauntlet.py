"""The gauntlet, in which only the challengers can win."""

from arena.competition.gauntlet import gauntlet, gauntlet_size
from arena.competition.shared_authors import without_shared_authors
from arena.messages import Message, sentences
from arena.reasons import Code
from arena.service.tournaments.formats.base import ELO_TIE_RULE, TournamentFormat
from arena.service.tournaments.lineup import Lineup
from arena.store.models import ParticipantRow


class Gauntlet(TournamentFormat):
    plain_title = Code.TITLE_GAUNTLET
    title_with_bots = Code.TITLE_GAUNTLET_OF

    @property
    def win_rule(self) -> str:
        if sum(listed.challenger for listed in self.terms.listed) == 1:
            return Message("Nobody wins: the games measure the one challenger against the field.")
        return sentences([Message("The challenger with the highest Elo from these games wins."), ELO_TIE_RULE])

    def table_count(self, bots: int, challengers: int) -> int:
        return gauntlet_size(challengers, bots - challengers, self.seats, self.terms.deals)

    def first_tables(self, lineup: Lineup) -> list[tuple[int, ...]]:
        authors = [version.bot.competing_team_id for _, version in lineup.players]
        tables = gauntlet(lineup.challengers, len(authors) - lineup.challengers, self.seats, self.terms.deals)
        return without_shared_authors(tables, authors)

    def competes(self, participant: ParticipantRow) -> bool:
        return participant.challenger
