"""Whether a new contest's ranking means what it prints, from its first results on.

The uploads, the scheduler, the ladders and the fits are the real ones. Only the games are drawn from known strengths.
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from arena.competition.ladder import DEFAULT_TARGET
from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.game.rules import Rules
from arena.lab.validate import Verdict
from arena.reasons import Code, Reason
from arena.service import pools
from arena.service.accounts import registration
from arena.service.contests.requests import ContestChange
from arena.service.contests.settings import new_contest
from arena.service.games import matches
from arena.service.jobs import heartbeats
from arena.service.ladders.switching import switch_ladder
from arena.service.permissions import OPERATOR, Account
from arena.service.rankings import house_games, totals
from arena.service.rankings.refit import refit_pools
from arena.service.rankings.reports import VersionStanding, ranking
from arena.service.scheduler.round import run_round
from arena.service.submissions.submit import Upload, submit_bot
from arena.service.submissions.validation import store_verdict
from arena.settings import Settings
from arena.store.database import Locked, Store
from arena.store.models import JobRow, ValidationRow
from arena.store.packing import pack_sums
from benchmarks.support.cluster import BOT, PASSWORD
from benchmarks.support.simulation import simulated_match

POOL = Pool(Rules("duel", 2))
HOUSE_ELOS = {"random": 600, "greedy": 1500, "baiter": 1600, "rusher": 1750, "counter": 1850, "search": 2150}
HOUSE_ELOS["champion"] = 2500
MIDDLING_ELO = 1900
STUDENTS, CONTESTS, UPLOADS = 12, 12, 100
FIRST_ROUNDS = 6
"""Two workers play this many rounds of short heats in about a minute."""

Ranking = list[VersionStanding]


class SimulatedArena:
    def __init__(self, store: Store, settings: Settings, seed: int) -> None:
        self.store, self.settings, self.rng = store, settings, np.random.default_rng(seed)
        self.elos: dict[str, float] = dict(HOUSE_ELOS)
        self.contest = DEFAULT_CONTEST
        switch_ladder(store, OPERATOR, POOL, DEFAULT_TARGET)

    def open_a_contest(self) -> None:
        self.contest = "lab"
        new_contest(self.store, OPERATOR, self.contest, ContestChange(public=True, self_enrol=True))
        switch_ladder(self.store, OPERATOR, POOL, DEFAULT_TARGET, self.contest)

    def author(self, name: str) -> Account:
        return registration.register(self.store, name, PASSWORD)

    def upload(self, author: Account, elo: float, comment: str = "") -> str:
        upload = Upload("bot.py", f"{BOT}# {comment}\n".encode(), rules=["duel"])
        name = submit_bot(self.store, author, self.settings, upload, self.contest).bot
        self.elos[name] = elo
        return name

    def play_a_round(self) -> Ranking | None:
        """Let two workers do a job each. Return the contest's ranking after that, or None if there was no job."""
        with self.store.write(exclusive=True) as session:
            heartbeats.beat(session, heartbeats.Service("simulated", "worker", slots=2, sandboxed=True))
        run_round(self.store, lambda job_id: None)
        with self.store.write(exclusive=True) as session:
            jobs = session.scalars(select(JobRow).filter_by(state="queued").order_by(JobRow.id).limit(2)).all()
            for job in jobs:
                self._do(session, job)
        refit_pools(self.store, at_once=True)
        return list(ranking(self.store, OPERATOR, POOL, contest=self.contest).standings) if jobs else None

    def play_until_it_rests(self) -> Iterator[Ranking]:
        return iter(self.play_a_round, None)

    def _do(self, session: Locked, job: JobRow) -> None:
        job.state = "done"
        if validation := session.scalar(select(ValidationRow).filter_by(job_id=job.id)):
            store_verdict(session, validation, Verdict(passed=True, summary=Reason(Code.TEXT, text="")))
        for match in matches.of_job(session, job.id):
            seats = match.table.participants
            tally = simulated_match([seat.name for seat in seats], self.elos, match.deals, self.rng)
            match.sums, match.serial = (
                pack_sums([seat.version_id for seat in seats], tally),
                totals.next_serial(session),
            )
            pools.mark_changed(session, match.table.pool_id)
            house_games.share(session, match.table.pool)


class Coverage(NamedTuple):
    early: list[bool]
    later: list[bool]
    """For each interval that was printed in the first rounds and after them, whether it held the true Elo."""


def first_lab(arena: SimulatedArena, students: int = STUDENTS) -> Coverage:
    """A student uploads in each round, and the ladder then plays until it rests."""
    arena.open_a_contest()
    rankings = []
    for number in range(students):
        arena.upload(arena.author(f"student{number}"), arena.rng.normal(1600, 250))
        rankings.append(arena.play_a_round() or [])
    rankings += arena.play_until_it_rests()
    # The anchor's interval is a point, which always holds its Elo.
    held = [[s.low <= arena.elos[s.bot] <= s.high for s in each if s.bot != "greedy"] for each in rankings if each]
    return Coverage(*([each for row in rows for each in row] for rows in (held[:FIRST_ROUNDS], held[FIRST_ROUNDS:])))


def ranks_of_a_middling_bot(arena: SimulatedArena, uploads: int = UPLOADS) -> list[int]:
    """Return every rank that it is ever shown with. Each upload has a new comment, and so is measured anew."""
    author, ranks = arena.author("persistent"), list[int]()
    for number in range(uploads):
        name = arena.upload(author, MIDDLING_ELO, comment=str(number))
        for standings in arena.play_until_it_rests():
            own = [s.rank for s in standings if s.bot == name and s.version == number + 1 and s.rank]
            ranks += own
            if own:
                break
    return ranks


def arenas(seeds: range, *, at_rest: bool) -> Iterator[SimulatedArena]:
    """With `at_rest`, the default contest's ladder has already played the house bots."""
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            settings = Settings(data=Path(folder), database_url=None)
            with closing(Store.open(settings)) as store:
                arena = SimulatedArena(store, settings, seed)
                for _ in arena.play_until_it_rests() if at_rest else ():
                    pass
                yield arena


if __name__ == "__main__":
    contests = int(sys.argv[1]) if sys.argv[1:] else CONTESTS
    for at_rest in (True, False):
        labs = list(map(first_lab, arenas(range(contests), at_rest=at_rest)))
        early, later = (np.concatenate(each) for each in zip(*labs, strict=True))
        print(
            f"{'an arena at rest' if at_rest else 'a new arena'}: {early.mean():.1%} of {len(early):,} intervals hold "
            f"the truth in the first rounds, and {later.mean():.1%} of {len(later):,} after them",
            flush=True,
        )
    for arena in arenas(range(1), at_rest=False):
        first_lab(arena)
        ranks = ranks_of_a_middling_bot(arena)
        print(f"a middling bot, uploaded {UPLOADS} times: {len(ranks)} ranks, from {min(ranks)} to {max(ranks)}")
