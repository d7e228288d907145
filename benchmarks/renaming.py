"""How long a renaming takes, and how long an erasure and an import hold the write lock, at two sizes."""

import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from statistics import median
from threading import Event, Thread

from arena.service.contests.class_list import ListedPerson
from arena.service.contests.enrolment import enrol_people
from arena.service.contests.requests import ImportOptions
from arena.service.moderation.erasure import erase_account
from arena.service.moderation.renaming import rename_account
from arena.service.permissions import OPERATOR
from arena.settings import Settings
from arena.store.database import Store
from benchmarks.support.large_arena import fill

SIZES = (1_000, 1_000_000)
BOTS = 3
"""So the account has two thirds of all games."""
RENAMINGS = 21
CLASS = [ListedPerson(f"s{number:07}", f"Student {number}", f"group-{number // 2}") for number in range(2000)]


def seconds_of(action: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - began


def longest_wait(store: Store, action: Callable[..., object], *arguments: object) -> float:
    """Return the longest that another writer has to wait during the action. That bounds how long it holds the lock."""
    waits, done = [], Event()

    def write_nothing() -> None:
        with store.write(exclusive=True) as session:
            session.connection()

    def keep_writing() -> None:
        while not done.wait(0.005):
            waits.append(seconds_of(write_nothing))

    (writer := Thread(target=keep_writing)).start()
    action(store, OPERATOR, *arguments)
    done.set()
    writer.join()
    return max(waits, default=0)


def measure(games: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, closing(Store.open(Settings(data=Path(folder)))) as store:
        fill(store, BOTS, games, in_tournament=BOTS)
        names = ["team0", *(f"name{number}" for number in range(RENAMINGS))]
        renamings = [seconds_of(rename_account, store, OPERATOR, *pair) for pair in pairwise(names)]
        return {
            "a renaming takes": median(renamings),
            "an erasure makes a writer wait": longest_wait(store, erase_account, names[-1]),
            "a preview of 2,000 people makes a writer wait": longest_wait(
                store, enrol_people, "default", CLASS, ImportOptions(dry_run=True)
            ),
            "their import makes a writer wait": longest_wait(store, enrol_people, "default", CLASS, ImportOptions()),
        }


if __name__ == "__main__":
    small, large = map(measure, SIZES)
    print(f"Seconds with {SIZES[0]:,} and with {SIZES[1]:,} games, and their ratio:")
    for what in small:
        print(f"  {what:<48}{small[what]:8.3f}{large[what]:8.3f}{large[what] / small[what]:7.2f}")
