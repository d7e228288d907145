"""Every format through stalls, retries, pauses, disqualifications and cancellations, in seeded random orders."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from sqlalchemy import select

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.errors import InputError
from arena.rating.standing import MAX_SETTLING_ROUNDS
from arena.reasons import Code, Reason
from arena.service.games import matches
from arena.service.job_handlers import run_job
from arena.service.jobs import leases
from arena.service.permissions import OPERATOR
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.challenge import challenge
from arena.service.tournaments.control import control
from arena.service.tournaments.disqualification import disqualify
from arena.service.tournaments.reports import report
from arena.store.models import JobRow, MatchRow
from tests.support.bots import DUEL
from tests.support.course import copy_of
from tests.support.stores import dispatch, new_tournament, on_sqlite_only, play_everything, worker_of

BOTS = ("greedy", "rusher", "baiter", "random")
BUDGET = 60
RUNS = 6
STEPS = {"play": 6, "lose_a_match": 5, "disqualify": 2, "retry": 2, "finish": 2, "pause": 1, "resume": 2, "cancel": 0.3}
REQUESTS = {
    "round-robin": (Terms(1), {"bots": BOTS}),
    "settling": (Terms(1, settle=1, max_games=BUDGET), {"bots": BOTS}),
    "gauntlet": (Terms(1), {"bots": BOTS[2:], "challengers": BOTS[:2]}),
    "milestone": (Terms(1, format="milestone", pass_mark=0.5), {"bots": BOTS[:2]}),
    "knockout": (Terms(1, format="knockout", final_of=1, finalists=4), {"bots": ()}),
}


def lose_a_match(store, job_id):
    """Give up the first match of a job, as after its last attempt."""
    with store.write(exclusive=True) as session:
        match_id = matches.ids_of_job(session, job_id)[0]
        matches.set_apart(session, MatchRow.id == match_id)
        leases.give_up(session, select(MatchRow.job_id).filter_by(id=match_id), Reason(Code.WORKER_LOST))


def queued_jobs(store):
    dispatch(store, sandboxed=True)
    with store.read() as session:
        return session.scalars(select(JobRow.id).filter_by(state="queued")).all()


class Machine:
    def __init__(self, course, number, rng):
        self.course, self.store, self.number, self.rng = course, course.store, number, rng
        self.states = Counter()

    def step(self, name):
        if name in ("play", "lose_a_match"):
            for job_id in queued_jobs(self.store)[:1]:
                if name == "play":
                    run_job(worker_of(self.store, self.course.sandbox), job_id)
                else:
                    lose_a_match(self.store, job_id)
        elif name == "disqualify":
            bots = [bot.bot for bot in self.report().participants]
            with suppress(InputError):
                disqualify(self.store, OPERATOR, self.number, self.rng.choice(bots), "why")
        else:
            with suppress(InputError):
                control(self.store, OPERATOR, self.number, name)

    def report(self):
        return report(self.store, OPERATOR, self.number)

    def run(self):
        """Take random steps, and then only those that bring it to its end. Return the report of that moment."""
        names = self.rng.choices(list(STEPS), list(STEPS.values()), k=14)
        for name in [*names, *["resume", "finish", "play"] * 30]:
            self.step(name)
            self.states[(latest := self.report()).state] += 1
            if latest.finished:
                return latest
        raise AssertionError(f"it never ends, and is {latest.state}")


def assert_no_round_is_owed(ended):
    standing = [bot for bot in ended.participants if not bot.disqualified]
    assert [note for note in ended.notes if note.code == Code.PAUSED_BY_ERROR] == []
    assert ended.games == ended.games_scheduled or ended.failed_matches
    if ended.terms.settle and ended.in_doubt:
        pairs = sum(len(group) * (len(group) - 1) // 2 for group in ended.in_doubt)
        assert ended.settling_rounds == MAX_SETTLING_ROUNDS or BUDGET - ended.games_scheduled < 2 * pairs
    if ended.terms.format == "knockout":
        assert [each.title for each in ended.bracket] == ["Semi-finals", "Final"]
        assert all(pairing.decided_by for each in ended.bracket for pairing in each.pairings)
        assert bool(ended.winners) == bool(standing)
    assert "pending" not in [team.status for team in ended.teams]
    assert set(ended.winners) <= {bot.bot for bot in standing}


@on_sqlite_only
@pytest.mark.parametrize("kind", [*REQUESTS, "challenge"])
def test_no_tournament_ends_with_a_round_owed(quick_course, kind):
    course, states = quick_course, Counter()
    for student in ("ada", "cy"):
        course.upload(student, code=copy_of("counter"))
    course.announce(bots=BOTS, deals=1)
    course.play()
    for run in range(RUNS):
        if kind == "challenge":
            number = challenge(course.store, course["ada"].account, "red/bot", "greedy", DUEL, 1, course.slug)
        else:
            terms, bots = REQUESTS[kind]
            request = TournamentRequest(Pool(DUEL), terms, seed=f"{run}", contest=course.slug, **bots)
            number = announce(course.store, OPERATOR, request)
        machine = Machine(course, number, Random(f"{kind} {run}"))
        if (ended := machine.run()).state == "finished":
            assert_no_round_is_owed(ended)
        states += machine.states
    assert states["finished"]
    assert states["stalled"] or kind == "challenge"


@pytest.mark.parametrize("way_out", ["disqualify", "finish"])
def test_a_stalled_round_robin_still_settles_its_podium(store, way_out):
    number = new_tournament(store, BOTS, deals=1, seed="stall", settle=1, max_games=BUDGET)
    lose_a_match(store, queued_jobs(store)[0])
    for job_id in queued_jobs(store):
        run_job(worker_of(store), job_id)
    play_everything(store)
    assert report(store, OPERATOR, number).state == "stalled"
    if way_out == "disqualify":
        disqualify(store, OPERATOR, number, "greedy", "it kills workers")
    else:
        control(store, OPERATOR, number, "finish")
    going_on = report(store, OPERATOR, number)
    assert (going_on.state, going_on.settling_rounds, going_on.winners) == ("running", 1, [])
