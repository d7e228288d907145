"""What slow readers of a large tournament's records cost the dashboard, in memory and in the time of its answers."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import httpx
import psutil

from arena.settings import Settings
from arena.store.database import Store
from benchmarks.support.large_arena import fill

READERS = 50
BYTES_A_SECOND = 100_000
ROUNDS, ROUND_SECONDS = 8, 30
PAGES = ("/healthz", "/", "/tournaments/1")


def read_slowly(reader: socket.socket, stop: threading.Event) -> None:
    reader.sendall(b"GET /api/v1/tournaments/1/records HTTP/1.1\r\nHost: arena\r\n\r\n")
    while not stop.wait(0.1):
        assert reader.recv(BYTES_A_SECOND // 10), "the download ended"


def measure(label: str, client: httpx.Client, dashboard: psutil.Process) -> None:
    """Ask for the pages in turn for one round, and print the median and the worst time of each, and the memory."""
    times: dict[str, list[float]] = {page: [] for page in PAGES}
    end = time.monotonic() + ROUND_SECONDS
    while time.monotonic() < end:
        for page in PAGES:
            times[page].append(1000 * client.get(page).raise_for_status().elapsed.total_seconds())
    answers = "".join(f"{median(times[page]):>10.0f}{max(times[page]):>6.0f}" for page in PAGES)
    print(f"{label:<16}{dashboard.memory_info().rss / 2**20:>6.0f}{answers}", flush=True)


if __name__ == "__main__":
    with ExitStack() as stack:
        data = stack.enter_context(tempfile.TemporaryDirectory())
        with closing(Store.open(Settings(data=Path(data), database_url=None))) as store:
            fill(store, bot_count=100, games=495_100, in_tournament=100)
        env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
        command = [str(Path(sys.executable).with_name("arena")), "dashboard", "--port", "0"]
        process = stack.enter_context(subprocess.Popen(command, env=env | {"ARENA_DATA": data}, stdout=subprocess.PIPE))
        stack.callback(process.kill)
        assert process.stdout is not None
        url = httpx.URL(process.stdout.readline().split()[-1].decode())
        client = stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))
        print(f"{'':<16}{'MiB':>6}" + "".join(f"{page:>16}" for page in PAGES) + "  (median and worst, in ms)")
        measure("no readers", client, psutil.Process(process.pid))
        stop = threading.Event()
        for _ in range(READERS):
            reader = stack.enter_context(socket.create_connection((url.host, url.port)))
            thread = threading.Thread(target=read_slowly, args=(reader, stop))
            thread.start()
            stack.callback(thread.join)
        stack.callback(stop.set)
        for number in range(1, ROUNDS + 1):
            measure(f"after {number * ROUND_SECONDS} s", client, psutil.Process(process.pid))
