"""A milestone's last minute: 60 teams upload slow bots just in time, and each must get a true mark."""

import sys
import time
from collections import Counter
from datetime import UTC, datetime, timedelta

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.competition.timetable import Timetable
from arena.game.rules import Rules
from arena.service.accounts import registration
from arena.service.contests.requests import ContestChange
from arena.service.contests.settings import new_contest
from arena.service.marks.sheet import marks
from arena.service.permissions import OPERATOR
from arena.service.submissions.submit import Upload, submit_bot
from arena.service.tournaments.announce import TournamentRequest, announce
from benchmarks.support.cluster import PASSWORD, Cluster
from benchmarks.support.waiting import wait_for

TEAMS, MOVE_SECONDS, RUSH_SECONDS, DEALS = 60, 0.03, 20, 2
SLOW_BOT = """\
import time
from arena.bots.{house} import {parent}

class Slow({parent}):
    def choose(self, view):
        time.sleep({seconds})
        return super().choose(view)
"""
PLAYS_LIKE = ("counter", "random")
"""Half of the teams play like each of these. Against `greedy`, the first should pass and the second fail."""


def rush(cluster: Cluster, teams: int, move_seconds: float) -> tuple[Counter[tuple[str, str, float | None]], float]:
    """Return how many teams of each kind got each mark and share, and the seconds from the deadline to the last."""
    store = cluster.store
    new_contest(store, OPERATOR, "course", ContestChange(public=True, self_enrol=True))
    kinds = {f"{PLAYS_LIKE[number % 2]}-{number}": PLAYS_LIKE[number % 2] for number in range(teams)}
    accounts = [registration.register(store, name, PASSWORD) for name in kinds]
    deadline = datetime.now(UTC) + timedelta(seconds=RUSH_SECONDS)
    terms = Terms(DEALS, format="milestone", pass_mark=0.5, timetable=Timetable(at=deadline.isoformat()))
    announce(store, OPERATOR, TournamentRequest(Pool(Rules("duel", 2)), terms, ["greedy"], seed="1", contest="course"))
    for account, house in zip(accounts, kinds.values(), strict=True):
        code = SLOW_BOT.format(house=house, parent=house.capitalize(), seconds=move_seconds)
        submit_bot(store, account, cluster.settings, Upload("bot.py", code.encode()), "course")
    assert datetime.now(UTC) < deadline, "the uploads were not in time"

    def results() -> Counter[tuple[str, str, float | None]]:
        members = marks(store, OPERATOR, "course").members
        return Counter((kinds[each.account], each.results[0].status, each.results[0].share) for each in members)

    def all_are_marked() -> bool:
        time.sleep(2)  # Working out the marks takes time from the workers.
        return all(status != "pending" for _, status, _ in results())

    wait_for(all_are_marked, "the marks", seconds=7200)
    return results(), time.time() - deadline.timestamp()


if __name__ == "__main__":
    move_seconds = float(sys.argv[1]) if sys.argv[1:] else MOVE_SECONDS
    with Cluster("embedded") as cluster:
        found, seconds = rush(cluster, TEAMS, move_seconds)
        ((passed,),) = cluster.rows("SELECT count(*) FROM validations WHERE passed")
    print(f"{passed} of {TEAMS} passed validation. The last mark came {seconds:.0f} s after the deadline.")
    for (house, status, share), count in found.items():
        print(f"{count} teams that play like {house}: {status}, with a share of {share}")
    sys.exit(sorted((house, status) for house, status, _ in found) != [("counter", "passed"), ("random", "failed")])
