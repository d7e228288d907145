"""A real gateway process, with remote bots and the means to play against them."""

from contextlib import closing, contextmanager
from queue import SimpleQueue

import pytest

from arena.remote.endpoint import Endpoint, bearer
from arena.service.accounts import registration
from arena.service.bots.lookup import bot_named
from arena.service.bots.remote import through_the_gateway
from arena.service.jobs import heartbeats
from arena.service.submissions.submit import enrol_remote_bot
from arena.settings import Settings
from arena.v1.bot_pb2 import FromBot, Hello
from arena.v1.bot_pb2_grpc import ArenaStub
from benchmarks.support.servers import free_port
from benchmarks.support.waiting import wait_for
from tests.support.site import PASSWORD
from tests.support.stores import open_sqlite_store
from tests.support.user import User


class Gateway:
    def __init__(self, user, settings, store):
        self.user, self.settings, self.store = user, settings, store
        self.port = free_port()
        self.endpoint = Endpoint(f"127.0.0.1:{self.port}")
        self.account = registration.register(store, "ada", PASSWORD)
        self.channels, self.streams = [], []

    def start(self, **env):
        def names():
            with self.store.read() as session:
                return {row.name for row in heartbeats.alive(session, "gateway")}

        def started():
            assert self.process.poll() is None, f"the gateway exited: {self.user.read('stderr.log')}"
            return names() - before

        before = names()
        self.process = self.user.start("gateway", "--grpc-port", self.port, **env)
        wait_for(started, "the gateway to start")
        return self

    def channel(self):
        self.channels.append(self.endpoint.channel())
        return self.channels[-1]

    def enrol(self, name="far"):
        return enrol_remote_bot(self.store, self.account, self.settings, name)[1]

    def bot_row(self, name="far"):
        with self.store.read() as session:
            return bot_named(session, f"ada/{name}")

    def await_online(self, name="far", online=True):
        wait_for(lambda: self.bot_row(name).online == online, f"{name} to be {'on' if online else 'off'}line")

    def runnable(self, name="far", grace=60):
        return through_the_gateway(self.store, Settings(grace_seconds=grace), name, self.bot_row(name).id)

    def dial(self, token, max_games=1):
        """A bare Play stream that has said hello, and a function that sends on it."""
        outgoing = SimpleQueue()
        outgoing.put(FromBot(hello=Hello(max_games=max_games)))
        stream = ArenaStub(self.channel()).Play(iter(outgoing.get, None), metadata=bearer(token))
        self.streams.append(stream)  # gRPC cancels a call that nobody holds.
        return stream, outgoing.put

    def hang_up(self):
        while self.channels:
            self.channels.pop().close()


@contextmanager
def gateway_of(user):
    settings = Settings(data=user.folder / "arena-data")
    with closing(open_sqlite_store(settings)) as store:
        gateway = Gateway(user, settings, store)
        yield gateway
        gateway.hang_up()


@pytest.fixture
def idle_gateway(user):
    """A gateway that is not started yet."""
    with gateway_of(user) as gateway:
        yield gateway


@pytest.fixture
def gateway(idle_gateway):
    return idle_gateway.start()


@pytest.fixture(scope="module")
def module_gateway(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("gateway"))
    try:
        with gateway_of(user) as gateway:
            yield gateway.start()
    finally:
        user.leave()


@pytest.fixture
def shared_gateway(module_gateway):
    """One gateway for all of a file's tests that only dial it as the bot `far`, and store no tournament."""
    yield module_gateway
    module_gateway.hang_up()
    module_gateway.await_online(online=False)
