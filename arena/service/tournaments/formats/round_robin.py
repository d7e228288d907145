"""The round-robin, which can play on to settle its podium, and the challenge, which is a round-robin of one table."""

from arena.competition.round_robin import round_robin, round_robin_size
from arena.competition.settling import USUAL_BUDGET_IN_WORDS, next_round, usual_budget
from arena.competition.shared_authors import without_shared_authors
from arena.messages import Message, counted, sentences
from arena.rating.standing import MAX_SETTLING_ROUNDS, SETTLED
from arena.reasons import Code
from arena.service.tournaments.formats.base import ELO_TIE_RULE, TournamentFormat
from arena.service.tournaments.lineup import Lineup
from arena.service.tournaments.participants import best_first
from arena.service.tournaments.schedule import add_tables
from arena.store.database import Locked


class RoundRobin(TournamentFormat):
    own_terms = ("settle", "final_of")
    title_with_bots = Code.TITLE_ROUND_ROBIN_OF

    @property
    def win_rule(self) -> str:
        parts: list[str] = [Message("The bot with the highest Elo from these games wins."), ELO_TIE_RULE]
        return sentences([*parts, self._settling_rule()] if self.terms.settle else parts)

    def table_count(self, bots: int, challengers: int) -> int:
        return round_robin_size(bots, self.seats, self.terms.deals)

    def most_games(self, bots: int) -> int | None:
        if not self.terms.settle:
            return None
        return self.terms.max_games or usual_budget(self.table_count(bots, 0) * self.terms.deals * self.seats)

    def first_tables(self, lineup: Lineup) -> list[tuple[int, ...]]:
        authors = [version.bot.competing_team_id for _, version in lineup.players]
        return without_shared_authors(round_robin(len(authors), self.seats, self.terms.deals), authors)

    def add_next_round(self, session: Locked) -> bool:
        """The bots whose places are in doubt play on. arena/competition/settling.py has the rule."""
        row = self.row
        if not row.in_doubt:
            return False
        everyone = session.scalars(best_first(row.id)).all()
        ranked = [participant for participant in everyone if participant.rank]
        numbers = {participant.key: number for number, participant in enumerate(ranked)}
        planned = next_round(
            [[numbers[key] for key in group] for group in row.in_doubt],
            [participant.version.bot.competing_team_id for participant in ranked],
            self.seats,
            row.settling_rounds,
            games_left=(self.most_games(len(everyone)) or 0) - row.games,
        )
        if planned is None:
            return False
        add_tables(session, row, ranked, planned.tables, planned.deals)
        row.settling_rounds += 1
        return True

    def _settling_rule(self) -> str:
        most_games = self.terms.max_games
        return Message(
            "After the round-robin, the bots that leave {places} in doubt play on among themselves until that is "
            "{sure:.1%} sure, or the tournament has {budget}, in at most {rounds} rounds. The bar is that high "
            "because the places are looked at after every round.",
            places=counted("first place", "the first {count} places", self.terms.settle),
            sure=SETTLED,
            budget=Message("{games:,} games", games=most_games) if most_games else USUAL_BUDGET_IN_WORDS,
            rounds=MAX_SETTLING_ROUNDS,
        )


class Challenge(RoundRobin):
    own_terms = ()  # type: ignore[assignment]
    rated = False
    verdict_wait_seconds = 0

    def first_tables(self, lineup: Lineup) -> list[tuple[int, ...]]:
        """An author may challenge their own bots."""
        return round_robin(len(lineup.players), self.seats, self.terms.deals)
