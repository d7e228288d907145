"""Upload the field and the planted copies to a real arena, and see what a tournament's findings point out."""

import sys
import time
from random import Random

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.game.rules import Rules
from arena.hosting.archive import pack
from arena.service.accounts import registration
from arena.service.marks.sources import check_sources
from arena.service.permissions import OPERATOR
from arena.service.submissions.submit import Upload, submit_bot
from arena.service.tournaments.announce import TournamentRequest, announce
from benchmarks.copies.bots import honest_bots, planted_copies
from benchmarks.support.cluster import PASSWORD, Cluster
from benchmarks.support.waiting import wait_for

if __name__ == "__main__":
    rng = Random(int(sys.argv[1]) if sys.argv[1:] else 1)
    honest = honest_bots(rng)
    planted = planted_copies(honest, rng)
    with Cluster("embedded") as cluster:
        store, bots = cluster.store, []
        for name, files in (honest | {copy: files for (copy, _), files in planted.items()}).items():
            upload = Upload("bot.zip", pack(files), rules=["duel"], players=[2])
            bots.append(submit_bot(store, registration.register(store, name, PASSWORD), cluster.settings, upload)[0])
        wait_for(lambda: not cluster.rows("SELECT 1 FROM validations WHERE passed IS NULL"), "the verdicts", 900)
        assert not cluster.rows("SELECT summary FROM validations WHERE NOT passed")
        request = TournamentRequest(Pool(Rules("duel", 2)), Terms(1, format="gauntlet"), bots, challengers=["greedy"])
        number = announce(store, OPERATOR, request)
        wait_for(lambda: cluster.rows("SELECT 1 FROM tournaments WHERE state = 'finished'"), "the tournament", 900)
        began = time.monotonic()
        check_sources(store, OPERATOR, number)
        wait_for(lambda: not cluster.rows("SELECT 1 FROM jobs WHERE state != 'done'"), "the comparison", 900)
        compared = time.monotonic()
        found = check_sources(store, OPERATOR, number)
        print(f"The jobs took {compared - began:.0f} s, and the report {time.monotonic() - compared:.2f} s.")
    pairs = {frozenset(bot.partition("/")[0] for bot in pair.bots): pair for pair in found.alike}
    for copy, original in planted:
        pair = pairs.get(frozenset([copy, original]))
        print(pair.sentence() if pair else f"MISSED: {copy}, a copy of {original}")
    innocent = [pair for names, pair in pairs.items() if names.isdisjoint(copy for copy, _ in planted)]
    honest_pairs = len(honest) * (len(honest) - 1) // 2
    print(f"Of the {honest_pairs} pairs of {len(honest)} honest bots, it points out {len(innocent)}.")
    for pair in innocent:
        print(" ", pair.sentence())
    print(f"Called unchanged starters: {len(found.unchanged_starters)}. Not compared: {len(found.not_compared)}.")
