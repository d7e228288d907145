"""How long the dashboard takes to answer, in a large arena and in one of a tenth of its size."""

import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from flask.testing import FlaskClient

from arena.service.accounts import registration
from arena.service.permissions import OPERATOR
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import MatchRow
from arena_dashboard.app import create_app
from benchmarks.support.large_arena import fill

# Bots, games, and the bots of the tournament, which has about half of the games.
SIZES = (50, 100_000, 32), (500, 1_000_000, 100)
REQUESTS = 100
PAGES = """
    / /rankings /rankings?page=2 /rankings?sort=bot /rankings?sort=-games /rankings?q=team1 /tournaments /tournaments/1
    /tournaments/1?matches=20 /tournaments/new /matches/1 GAME /watch /api/v1/games/recent /bots /bots/team1/bot
    /bots/team1/bot?result=lost&page=3 /bots/team1/bot?result=forfeited /bots/team1/bot?opponent=team2/bot
    /bots/team1/bot/versions/1 /play /rules /write-a-bot /submit /account /organiser /login /register
""".split()  # noqa: SIM905


def organisers_browser(stack: ExitStack, size: tuple[int, int, int]) -> tuple[FlaskClient, str]:
    """An organiser sees the most on every page. Also gives the address of a game."""
    settings = Settings(
        data=Path(stack.enter_context(tempfile.TemporaryDirectory())), database_url=None, redis_url=None
    )
    store = stack.enter_context(closing(Store.open(settings)))
    fill(store, *size)
    registration.become_organiser(store, registration.new_setup_token(store, OPERATOR) or "", "boss", "benchmark")
    app = create_app(settings, store)
    app.config["WTF_CSRF_ENABLED"] = False
    client = app.test_client()
    client.post("/login", data={"name": "boss", "password": "benchmark"})
    client.post("/play", data={"rules": "duel"})
    with store.read() as session:
        return client, f"/games/{session.get_one(MatchRow, 1).table_id}/0/0"


def milliseconds(client: FlaskClient, path: str) -> float:
    began = time.perf_counter()
    response = client.get(path)
    assert response.status_code == 200, (path, response.status_code)
    return 1000 * (time.perf_counter() - began)


if __name__ == "__main__":
    with ExitStack() as stack:
        arenas = [organisers_browser(stack, size) for size in SIZES]
        print(f"{'95th percentile in ms':<40}{'a tenth':>8}{'full':>8}{'ratio':>8}")
        for page in PAGES:
            # In turns, so that a slow moment of the machine falls on both.
            times = [
                [milliseconds(client, page.replace("GAME", game)) for client, game in arenas] for _ in range(REQUESTS)
            ]
            small, large = np.percentile(times, 95, axis=0)
            print(f"{page:<40}{small:>8.1f}{large:>8.1f}{large / small:>8.2f}", flush=True)
