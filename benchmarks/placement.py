"""How many games the ladder needs to place a newcomer, beside opponents drawn uniformly at random."""

from collections.abc import Sequence

import numpy as np

from arena.competition.heats import Costs
from arena.competition.ladder import DEFAULT_TARGET, Member, margin_to_mend, next_table
from arena.game.rules import Rules
from arena.rating.elo import standings_of
from arena.rating.sums import Sums
from arena.rating.tally import Tally
from benchmarks.support.simulation import simulated_match

FIELD = 30
NEWCOMERS = 100
_NEW = 999


def established_field(spread: float, seats: int, rng: np.random.Generator) -> tuple[dict[str, float], list[Tally]]:
    """Strengths evenly across `spread`, each known from about 4,000 games."""
    elos = {str(number): spread * number / (FIELD - 1) for number in range(FIELD)}
    tables = [rng.permutation(list(elos))[:seats].tolist() for _ in range(40 * FIELD // seats)]
    return elos, [simulated_match(table, elos, 100 // seats, rng) for table in tables]


def place(
    elos: dict[str, float], played: Sequence[Tally], elo: float, by_ladder: bool, rng: np.random.Generator
) -> tuple[int, bool]:
    """The newcomer's games until its margin is on target, and whether its interval then holds the truth.

    Both ways use the ladder's match sizes, so only the choice of opponents differs.
    """
    everyone, tallies, seats = elos | {str(_NEW): elo}, list(played), len(played[0].bots)
    while True:
        sums = Sums.of(tallies)
        members = {
            int(s.bot): Member(int(s.bot), s.bot, None, s.elo, margin_to_mend(s, house=False), s.games, s.comparable)
            for s in standings_of(sums, anchor=None)
        }
        new = members.pop(_NEW, Member(_NEW, str(_NEW)))
        if new.margin <= DEFAULT_TARGET:
            lead = new.elo - np.mean([member.elo for member in members.values()])
            return new.games, bool(abs(lead - (elo - np.mean(list(elos.values())))) <= new.margin)
        met = {int(other): m.games for (bot, other), m in sums.head_to_head().items() if int(bot) == _NEW}
        choice = next_table(new, list(members.values()), met, Costs(Rules.of(None, seats), {}), DEFAULT_TARGET)
        assert choice is not None
        table = [str(member.id) for member in choice[0]]
        if not by_ladder:
            table[1:] = rng.permutation(list(elos))[: seats - 1].tolist()
        tallies.append(simulated_match(table, everyone, choice[1], rng))


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    for seats in (2, 4):
        for spread in (400, 1200):
            field = established_field(spread, seats, rng)
            strengths = rng.uniform(0, spread, NEWCOMERS).tolist()
            (ladder, covered), (uniform, _) = (
                np.mean([place(*field, elo, by_ladder, rng) for elo in strengths], axis=0)
                for by_ladder in (True, False)
            )
            print(
                f"{seats} seats, field {spread} Elo wide: ladder {ladder:,.0f} games, uniform {uniform:,.0f}, "
                f"ratio {uniform / ladder:.2f}; the ladder's intervals cover {covered:.0%}",
                flush=True,
            )
