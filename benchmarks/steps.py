"""How far apart the workshop's steps are."""

from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from statistics import fmean

from arena.game.outcome import reward_of
from arena.game.rules import Rules
from arena.lab.trials.steps import STEPS, NativeOpponent
from arena.native.game import NativeGame
from arena.rating.sequential import Hypotheses, SequentialTest
from arena.referee.deals import Dealer

GAMES = 2000
TABLES = Rules("duel", 2), Rules("classic", 2), Rules("classic", 4)


def lead(rules: Rules, lower: str, higher: str) -> str:
    test, dealer = SequentialTest(Hypotheses(), may_stop=False), Dealer(rules, "steps", 0)
    for deal in range(GAMES // rules.players):
        rewards, seeds = [], dealer.seeds(deal)
        for seat in range(rules.players):
            game = NativeGame(rules, dealer.deck(deal))
            own, others = (NativeOpponent(name, name).moves_in_one_game(seeds) for name in (higher, lower))
            while not game.over:
                game.apply(own(game) if game.to_move == seat else others(game))
            places = game.outcome().places
            rewards.append(reward_of(places[seat], places))
        test.add((fmean(rewards) + 1) / 2)
    elo, low, high = test.difference
    return f"{elo:.0f} ±{(high - low) / 2:.0f}"


if __name__ == "__main__":
    print("| Step |", " | ".join(map(str, TABLES)), "|")
    with ProcessPoolExecutor() as pool:
        rows = {
            higher: [pool.submit(lead, rules, lower, higher) for rules in TABLES] for lower, higher in pairwise(STEPS)
        }
        for step, leads in rows.items():
            print(f"| `{step}` |", " | ".join(each.result() for each in leads), "|", flush=True)
