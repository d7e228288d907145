"""How long the dashboard takes to answer in a large arena, in one of a tenth of its size, and in one of 20 contests."""

import gc
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from flask.testing import FlaskClient

from arena.competition.pool import DEFAULT_CONTEST
from arena.service.accounts import registration
from arena.service.contests.requests import ContestChange
from arena.service.contests.settings import new_contest
from arena.service.moderation.renaming import rename_bot
from arena.service.permissions import OPERATOR
from arena.service.rankings.reports import ranking
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import MatchRow
from arena_dashboard.app import create_app
from benchmarks.support.large_arena import POOL, add_milestones, fill

# Bots, games, and the bots of the tournament, which has about half of the games.
TENTH, FULL = (50, 100_000, 32), (500, 1_000_000, 100)
# The first is the default contest. With its two milestones, they too have 500 bots and a million games.
TWENTY_CONTESTS = [(405, 824_000, 100), *[(5, 5_000, 5)] * 19]
REQUESTS = 100
PAGES = """
    / /rankings /rankings?page=2 /rankings?sort=bot /rankings?sort=-games /rankings?q=team1 /tournaments /tournaments/1
    /tournaments/1?matches=20 /tournaments/new /matches/1 GAME /watch /api/v1/games/recent /bots /bots/team1/bot
    /bots/team1/bot?result=lost&page=3 /bots/team1/bot?result=forfeited /bots/team1/bot?opponent=team2/bot
    /bots/team1/bot/versions/1 /play /rules /workshop /submit /account /organiser /login /register
""".split()  # noqa: SIM905


CONTEST_PAGES = """
    /contests /contests/default /contests/default/staff /contests/default/members /contests/default/marks
    /contests/default/log /contests/default/team /tournaments/21 /accounts/team1 /?contest=c1 /rankings?contest=c1
    /bots/team1/bot?contest=c1 /bots/greedy?contest=c1 /watch?contest=c1 /api/v1/games/recent?contest=c1
""".split()  # noqa: SIM905


class Arena(NamedTuple):
    store: Store
    browser: FlaskClient
    """It is an organiser's, who sees the most on every page."""
    game: str


def arena_of(stack: ExitStack, contests: Sequence[tuple[int, int, int]]) -> Arena:
    settings = Settings(
        data=Path(stack.enter_context(tempfile.TemporaryDirectory())), database_url=None, redis_url=None
    )
    store = stack.enter_context(closing(Store.open(settings)))
    for number, size in enumerate(contests):
        fill(store, *size, new_contest(store, OPERATOR, f"c{number}", ContestChange()) if number else DEFAULT_CONTEST)
    if len(contests) > 1:
        add_milestones(store, 2)
    registration.become_organiser(store, registration.new_setup_token(store, OPERATOR) or "", "boss", "benchmark")
    app = create_app(settings, store)
    app.config["WTF_CSRF_ENABLED"] = False
    client = app.test_client()
    client.post("/login", data={"name": "boss", "password": "benchmark", "form_key": "login"})
    client.post("/play", data={"rules": "duel", "form_key": "play"})
    with store.read() as session:
        return Arena(store, client, f"/games/{session.get_one(MatchRow, 1).table_id}/0/0")


def milliseconds(client: FlaskClient, path: str) -> float:
    began = time.perf_counter()
    response = client.get(path)
    assert response.status_code == 200, (path, response.status_code)
    return 1000 * (time.perf_counter() - began)


def percentiles(arenas: Sequence[Arena], page: str) -> list[float]:
    # The arenas take turns, so that a slow moment of the machine falls on all.
    times = [[milliseconds(each.browser, page.replace("GAME", each.game)) for each in arenas] for _ in range(REQUESTS)]
    return list(np.percentile(times, 95, axis=0))


if __name__ == "__main__":
    with ExitStack() as stack:
        arenas = [arena_of(stack, contests) for contests in ([TENTH], [FULL], TWENTY_CONTESTS)]
        gc.freeze()  # The dashboard does the same after its imports.
        print(f"{'95th percentile in ms':<40}{'a tenth':>8}{'full':>8}{'ratio':>8}{'twenty':>8}{'to full':>8}")
        for page in PAGES:
            small, large, twenty = percentiles(arenas, page)
            print(
                f"{page:<40}{small:>8.1f}{large:>8.1f}{large / small:>8.2f}{twenty:>8.1f}{twenty / large:>8.2f}",
                flush=True,
            )
        for page in CONTEST_PAGES:
            print(f"{page:<64}{percentiles(arenas[2:], page)[0]:>8.1f}", flush=True)

        store = arenas[2].store
        games = next(row.games for row in ranking(store, OPERATOR, POOL).standings if row.owner == "team1")
        began = time.perf_counter()
        rename_bot(store, OPERATOR, "team1/bot", "renamed")
        print(f"Renaming a bot with {games:,} rated games took {time.perf_counter() - began:.1f} s.")
