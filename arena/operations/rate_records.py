"""Rating a file of records."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from arena.errors import InputError
from arena.game.records import Record
from arena.game.replay import Finished
from arena.game.rules import Rules
from arena.operations.read_records import check_file
from arena.rating.elo import results_of
from arena.rating.standing import Results
from arena.rating.sums import Sums
from arena.rating.tally import tally_records


def rate_file(
    path: Path, wanted: Callable[[Rules], bool], on_problem: Callable[[str], None]
) -> tuple[Rules, int, Results]:
    """The rules, the number of games and the results. Only games that replay to their end count."""
    found: Counter[Rules] = Counter()

    def true_records() -> Iterator[Record]:
        for line in check_file(path):
            if line.record and not wanted(line.record.rules):
                continue
            if line.record is None or not isinstance(line.verdict, Finished):
                on_problem(str(line))
            elif line.record.bots is None:
                on_problem(f'line {line.number}: the key "bots" is missing, so there is nobody to rate')
            else:
                found[line.record.rules] += 1
                yield replace(line.record, scores=line.verdict.scores, places=line.verdict.places)

    tallies = tally_records(true_records())
    if not found:
        raise InputError(f"{path} holds no games that can be rated")
    if len(found) > 1:
        kinds = "; ".join(f"{games} of {rules}" for rules, games in found.items())
        raise InputError(
            f"{path} mixes games that cannot be rated together ({kinds}): choose with --rules, --players and --option"
        )
    ((rules, games),) = found.items()
    return rules, games, results_of(Sums.of(tallies))
