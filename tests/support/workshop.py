"""Playing the workshop's trials without a worker's process, and following its lessons."""

from arena.game.records import Record
from arena.lab.starters import first_text
from arena.lab.trials.games import TrialGame
from arena.service.job_handlers import run_job
from arena.service.workshop.lanes import trials_to_start
from arena.service.workshop.requests import NewTrial
from arena.service.workshop.starting import start_run
from arena.service.workshop.stored import pack_games
from arena.store.models import TrialRow
from tests.support.bots import DUEL
from tests.support.course import ok
from tests.support.stores import change, play_everything, worker_of

STARTER = first_text("python")


def play_trials(store, sandbox):
    with store.read() as session:
        waiting = trials_to_start(session, 100, (), sandboxed=sandbox is not None)
    for job_id in waiting:
        run_job(worker_of(store, sandbox), job_id)


def stored_trial(store, account):
    """Return the number of a trial with one game to watch, which saves needing a sandbox."""
    number = start_run(store, account, "default", NewTrial(source=STARTER))
    record = Record(DUEL, DUEL.deck, moves=())
    change(
        store, TrialRow, TrialRow.id == number, games=pack_games([TrialGame(record, 0, {})], against_an_upload=False)
    )
    return number


class Author:
    """Someone who uses the workshop, through the API or as the page's scripts do."""

    def __init__(self, site, sandbox, person, query=""):
        self.store, self.sandbox, self.person, self.query = site.store, sandbox, person, query

    def start(self, source=STARTER, **more):
        return self.person.api("POST", f"/trials{self.query}", json={"source": source, "deals": 2, **more})

    def run(self, source=STARTER, **more):
        number = ok(self.start(source, **more))["id"]
        play_trials(self.store, self.sandbox)
        return ok(self.person.api("GET", f"/trials/{number}"))

    def send(self, what, source=STARTER, **fields):
        return self.person.post(f"/workshop/{what}{self.query}", source=source, **fields)

    def outcome(self, what, source=STARTER, **fields):
        url = ok(self.send(what, source, **fields))["url"]
        play_trials(self.store, self.sandbox)
        if what in ("steps", "comparisons"):
            play_everything(self.store, self.sandbox)
        return ok(self.person.get(url))

    def game(self, trial, index=0):
        return ok(self.person.get(f"/workshop/trials/{trial['id']}/games/{index}"))
