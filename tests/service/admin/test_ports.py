"""A port that is chosen in one process and bound seconds later in another."""

import socket

import pytest

from arena.service.admin.preflight import gateway_port
from arena.settings import Settings
from benchmarks.support.servers import free_port


def for_the_gateway():
    return gateway_port(Settings(), "127.0.0.1", 0, usual=0)


def when_the_usual_one_is_taken():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return gateway_port(Settings(), "127.0.0.1", None, usual=taken.getsockname()[1])


@pytest.mark.parametrize("choose", [for_the_gateway, when_the_usual_one_is_taken, free_port])
def test_a_chosen_port_is_in_use_for_all_but_the_server_that_asks_for_it(choose):
    port = choose()
    with socket.socket() as other, pytest.raises(OSError, match="already in use"):
        other.bind(("127.0.0.1", port))
    socket.create_server(("127.0.0.1", port)).close()
