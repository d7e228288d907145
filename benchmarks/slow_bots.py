"""Whether a bot that turns slow can hold a worker, and how long a distant remote bot takes."""

import asyncio
import threading
import time
from collections.abc import Callable
from functools import partial

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.game.rules import Rules
from arena.hosting.bot_source import BotSource
from arena.service.permissions import OPERATOR
from arena.service.tournaments import reports
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.control import control
from benchmarks.support.cluster import BOT, WORKERS, Cluster
from benchmarks.support.servers import free_port
from benchmarks.support.waiting import wait_for

DUEL = Pool(Rules("duel", 2))
ROUND_TRIP_SECONDS = 0.3


def seconds_for(action: Callable[[], object]) -> float:
    began = time.monotonic()
    action()
    return time.monotonic() - began


def turning_slow() -> None:
    with Cluster("embedded", WORKERS[:1]) as cluster:
        switch = cluster.folder / "slow"
        source = "import os, time\n" + BOT.replace(
            "return", f"os.path.exists({str(switch)!r}) and time.sleep(0.09); return"
        )
        sly = BotSource("sly", files={"bot.py": source.encode()}, own_name="sly")
        number = announce(cluster.store, OPERATOR, TournamentRequest(DUEL, Terms(20_000), [sly, "greedy"]))

        def await_a_new_heat() -> None:
            fresh = f"SELECT 1 FROM jobs WHERE state = 'running' AND kind = 'tournament' AND claimed_at > {time.time()}"
            wait_for(lambda: cluster.rows(fresh), "a heat", seconds=200)

        wait_for(lambda: reports.summary(cluster.store, OPERATOR, number).games > 1000, "the quick games")
        await_a_new_heat()
        switch.touch()
        await_a_new_heat()
        control(cluster.store, OPERATOR, number, "pause")
        idle = partial(wait_for, lambda: not cluster.rows("SELECT 1 FROM jobs WHERE state = 'running'"), "rest", 200)
        print(f"a pause at the start of the next heat frees the worker after {seconds_for(idle):.0f} s", flush=True)


async def delaying_proxy(port: int, target: Callable[[], int]) -> None:
    """Pass connections on to a port on loopback, with half a round trip of delay in each direction."""

    async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while data := await reader.read(1 << 16):
            asyncio.get_running_loop().call_later(ROUND_TRIP_SECONDS / 2, writer.write, data)
        writer.close()

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target())
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer), return_exceptions=True)

    await (await asyncio.start_server(connect, "127.0.0.1", port)).serve_forever()


def distant_bot() -> None:
    port = free_port()
    with Cluster("embedded", WORKERS[:1], ARENA_GATEWAY_ADDRESS=f"127.0.0.1:{port}") as cluster:
        proxy = delaying_proxy(port, lambda: cluster.gateway_port)
        threading.Thread(target=asyncio.run, args=[proxy], daemon=True).start()
        request = TournamentRequest(DUEL, Terms(100), [cluster.connect_remote_bot("ada", "far"), "greedy"])
        number = announce(cluster.store, OPERATOR, request)
        over = partial(wait_for, lambda: reports.summary(cluster.store, OPERATOR, number).finished, "the end", 900)
        seconds, standings = seconds_for(over), reports.report(cluster.store, OPERATOR, number).standings
        assert [(standing.games, standing.forfeits) for standing in standings] == [(200, 0)] * 2
        print(f"a remote bot at {1000 * ROUND_TRIP_SECONDS:.0f} ms played 100 deals in {seconds:.0f} s")


if __name__ == "__main__":
    turning_slow()
    distant_bot()
