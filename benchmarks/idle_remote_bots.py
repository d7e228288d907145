"""The gateway's memory with 200 idle remote bots, and how fast two others play through it meanwhile."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue

import psutil
from sqlalchemy import func, select

from arena.competition.pool import Pool
from arena.errors import ArenaError
from arena.game.rules import Rules
from arena.hosting.hosted_bot import HostedBot
from arena.referee.deals import Dealer
from arena.referee.match import Referee
from arena.remote.bridge import bridge
from arena.remote.endpoint import Endpoint, bearer
from arena.service.accounts.registration import register
from arena.service.bots.remote import through_the_gateway
from arena.service.submissions.submit import enrol_remote_bot
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import BotRow
from arena.v1.bot_pb2 import FromBot, Hello
from arena.v1.bot_pb2_grpc import ArenaStub
from benchmarks.support.cluster import ARENA
from benchmarks.support.servers import free_port
from benchmarks.support.waiting import wait_for

IDLE_BOTS = 200
DEALS = 500
# Long enough for keepalive pings to go round twice.
IDLE_SECONDS = 35


def online(store: Store) -> int:
    with store.read() as session:
        return session.scalar(select(func.count()).select_from(BotRow).where(BotRow.online)) or 0


def await_online(store: Store, count: int) -> None:
    deadline = time.monotonic() + 60
    while online(store) != count:
        if time.monotonic() > deadline:
            raise SystemExit(f"{online(store)} bots are online, not {count}")
        time.sleep(0.1)


def measure(label: str, store: Store, settings: Settings, gateway: psutil.Process) -> tuple[float, float]:
    pool = Pool(Rules("duel", 2))
    players = [through_the_gateway(store, settings, f"player{number}", number) for number in (1, 2)]
    began = time.perf_counter()
    with Referee(Dealer(pool.rules, "bench", 0, 1), players, pool.control) as referee:
        records = [record for deal in referee.play(range(DEALS)) for record in deal]
    rate = sum(len(record.moves) for record in records) / (time.perf_counter() - began)
    memory, faults = gateway.memory_info().rss / 2**20, sum(len(record.faults) for record in records)
    print(f"{label}: {online(store)} online, {memory:.0f} MiB, {rate:,.0f} decisions a second, {faults} faults")
    return memory, rate


def stay_connected(endpoint: Endpoint, token: str) -> None:
    with suppress(ArenaError):
        bridge(HostedBot.house("greedy", "greedy"), lambda: endpoint, token, lambda _: None)


def main(stack: ExitStack) -> None:
    settings = Settings(data=Path(stack.enter_context(tempfile.TemporaryDirectory())), quota_bots=1000)
    store = Store.open(settings)
    author = register(store, "bench", "benchmark")
    tokens = [enrol_remote_bot(store, author, settings, str(number))[1] for number in range(2 + IDLE_BOTS)]
    port = free_port()
    command = [ARENA, "gateway", "--grpc-port", str(port)]
    env = os.environ | {"ARENA_DATA": str(settings.data)}
    process = stack.enter_context(subprocess.Popen(command, env=env))
    stack.callback(process.terminate)
    endpoint, gateway = Endpoint(f"127.0.0.1:{port}"), psutil.Process(process.pid)
    wait_for(lambda: any(each.laddr.port == port for each in gateway.net_connections()), "the gateway")

    for token in tokens[:2]:
        threading.Thread(target=stay_connected, args=(endpoint, token), daemon=True).start()
    await_online(store, 2)
    memory_before, rate_before = measure("two players alone", store, settings, gateway)

    streams = []
    for token in tokens[2:]:
        outgoing: SimpleQueue[FromBot] = SimpleQueue()
        outgoing.put(FromBot(hello=Hello()))
        channel = stack.enter_context(endpoint.channel())
        streams.append(ArenaStub(channel).Play(iter(outgoing.get, None), metadata=bearer(token)))
    await_online(store, 2 + IDLE_BOTS)
    cpu = sum(gateway.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    print(f"idle: {100 * (sum(gateway.cpu_times()[:2]) - cpu) / IDLE_SECONDS:.1f}% of a core")
    memory, rate = measure(f"with {IDLE_BOTS} idle bots", store, settings, gateway)
    print(
        f"{1024 * (memory - memory_before) / IDLE_BOTS:.0f} KiB for each idle bot; speed ratio {rate / rate_before:.2f}"
    )
    await_online(store, 2 + IDLE_BOTS)


if __name__ == "__main__":
    with ExitStack() as cleanup:
        main(cleanup)
