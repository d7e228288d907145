"""The knockout, which is played round after round. arena/competition/knockout.py has the rules."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition import knockout
from arena.competition.knockout import Pairing, Showing
from arena.competition.round_robin import check_size, round_robin_size
from arena.competition.terms import NEEDS_A_QUALIFIER, Terms
from arena.errors import InputError
from arena.messages import Message, sentences
from arena.rating.standing import Rating
from arena.rating.sums import Sums
from arena.rating.tally import FIRST_PLACE
from arena.reasons import Code
from arena.service.tournaments.formats.base import TournamentFormat
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.schedule import add_tables
from arena.store.database import Locked
from arena.store.models import MatchRow, ParticipantRow, TableRow, TournamentRow
from arena.store.packing import unpack_sums


class Knockout(TournamentFormat):
    """A participant's number is its seed."""

    own_terms = ("final_of",)
    places_by_elo = False
    plain_title = Code.TITLE_KNOCKOUT
    title_with_bots = Code.TITLE_KNOCKOUT_OF

    @classmethod
    def completed(cls, terms: Terms) -> Terms:
        if terms.final_of is None:
            raise InputError(NEEDS_A_QUALIFIER)
        return super().completed(terms)

    @property
    def win_rule(self) -> str:
        seeding = Message("The best seed meets the worst, and any byes go to the best seeds.")
        return sentences([seeding, knockout.TIE_RULE])

    def table_count(self, bots: int, challengers: int) -> int:
        if self.seats != 2:
            raise InputError("a knockout is played at two seats: at more, make the final a round-robin")
        round_robin_size(min(bots, 2), self.seats, self.terms.deals)
        return check_size(bots, self.seats, bots - 1, self.terms.deals)

    def add_next_round(self, session: Locked) -> bool:
        """Decide the round that has been played out, and pair its winners."""
        by_seed = participants_by_number(session, self.row.id)
        if not self.row.bracket:
            pairings = knockout.first_round(len(by_seed))
        else:
            pairings = knockout.next_round(self._decide_the_last_round(session, by_seed))
        if not pairings:
            ranks = self.ranks(by_seed, {})
            for bot in by_seed:
                bot.rank = ranks.get(bot.key)
            return False
        played = [pairing for pairing in pairings if sum(not by_seed[seed].disqualified for seed in pairing.seeds) == 2]
        numbers = add_tables(session, self.row, by_seed, [pairing.seeds for pairing in played], self.terms.deals)
        table_of = dict(zip(played, numbers, strict=True))
        self.row.bracket = [*self.row.bracket, [replace(pairing, table=table_of.get(pairing)) for pairing in pairings]]
        return True

    def ranks(self, participants: Collection[ParticipantRow], best_first: Mapping[str, Rating]) -> dict[str, int]:
        """Places go by how far a bot came."""
        by_seed = knockout.places(self.row.bracket, [bot.number for bot in participants if bot.disqualified])
        return {bot.key: by_seed[bot.number] for bot in participants if bot.number in by_seed}

    def winners(self, participants: Collection[ParticipantRow]) -> list[ParticipantRow]:
        ranks = self.ranks(participants, {})
        return [bot for bot in participants if ranks.get(bot.key) == 1]

    def _decide_the_last_round(self, session: Session, by_seed: Sequence[ParticipantRow]) -> list[Pairing]:
        *earlier, last = self.row.bracket
        disqualified = {bot.number for bot in by_seed if bot.disqualified}
        at_table = showings(session, self.row, [pairing.table for pairing in last if pairing.table is not None])
        decided = []
        for pairing in last:
            shown = at_table.get(pairing.table, [Showing(), Showing()])
            decided.append(knockout.decide(pairing, dict(zip(pairing.seeds, shown, strict=False)), disqualified))
        self.row.bracket = [*earlier, decided]
        return decided


def showings(session: Session, row: TournamentRow, table_numbers: Collection[int]) -> dict[int | None, list[Showing]]:
    """Return, by the numbers of those tables that have games, how the bot at each position did."""
    played = select(TableRow.number, MatchRow.sums).join(MatchRow).where(TableRow.tournament_id == row.id)
    blobs, seats = defaultdict[int, list[bytes]](list), row.pool.players
    for number, blob in session.execute(played.where(TableRow.number.in_(table_numbers))):
        if blob:
            blobs[number].append(blob)

    def by_position(matches: list[bytes]) -> list[Showing]:
        sums = Sums(range(seats), np.tile(np.arange(seats), (len(matches), 1)), unpack_sums(matches, seats).numbers)
        wins = sums["firsts"].reshape(seats, seats).sum(axis=1) / FIRST_PLACE
        return list(map(Showing, wins.tolist(), sums["forfeits"][0].tolist(), sums["scores"][0].tolist()))

    return {number: by_position(matches) for number, matches in blobs.items()}
