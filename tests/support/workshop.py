"""Playing the workshop's trials without a worker's process, and following its lessons."""

from textwrap import indent

from arena.lab.starters import first_text
from arena.service.job_handlers import run_job
from arena.service.workshop.lanes import trials_to_start
from arena.service.workshop.lessons import LESSONS
from tests.support.course import ok
from tests.support.stores import play_everything, worker_of

STARTER = first_text("python")


def after_lessons(*steps):
    lines = "".join(indent(LESSONS[step].code, 8 * " ") + "\n" for step in steps)
    return STARTER.replace("        return points", f"{lines}        return points")


def play_trials(store, sandbox):
    with store.read() as session:
        waiting = trials_to_start(session, 100, (), sandboxed=sandbox is not None)
    for job_id in waiting:
        run_job(worker_of(store, sandbox), job_id)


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
