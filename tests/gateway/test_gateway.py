"""Who gets in, and what the gateway does about those who misbehave."""

from contextlib import suppress
from queue import SimpleQueue

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from arena.errors import InputError
from arena.gateway.discovery import MAX_ANONYMOUS_STREAMS
from arena.referee.link import MAX_MESSAGE_BYTES
from arena.remote.api_client import ApiClient
from arena.remote.endpoint import Endpoint, bearer, refuse_clear_text
from arena.service.accounts import api_tokens, registration
from arena.service.permissions import OPERATOR
from arena.service.submissions.manage import change_bot
from arena.store import config
from arena.v1 import bot_pb2, relay_pb2
from arena.v1.bot_pb2 import Answer, FromBot, Hello
from arena.v1.relay_pb2 import FromWorker
from tests.support.bots import faults, house, play_match
from tests.support.site import PASSWORD

pytestmark = pytest.mark.slow

FIRST_MESSAGES = {
    "/arena.v1.Arena/Play": FromBot(hello=Hello()),
    "/arena.v1.Relay/Attach": FromWorker(bot_id=999),
    "/grpc.health.v1.Health/Check": health_pb2.HealthCheckRequest(),
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo": reflection_pb2.ServerReflectionRequest(),
}


def ending_of(stream):
    with pytest.raises(grpc.RpcError) as caught:
        next(stream)
    return caught.value.code().name, caught.value.details()


def test_every_rpc_as_every_kind_of_caller(gateway):
    store = gateway.store
    organiser = registration.become_organiser(store, registration.new_setup_token(store, OPERATOR), "boss", PASSWORD)
    secrets = {
        "visitor": None,
        "another author": api_tokens.new_api_token(store, registration.register(store, "eve", PASSWORD), ""),
        "the owner": api_tokens.new_api_token(store, gateway.account, ""),
        "an organiser": api_tokens.new_api_token(store, organiser, ""),
        "the bot": gateway.enrol(),
        "a worker": config.secret(store, "relay"),
    }

    def admitted(method, secret):
        call = gateway.channel().stream_stream(method)
        stream = call(iter([FIRST_MESSAGES[method].SerializeToString()]), metadata=bearer(secret) if secret else None)
        with suppress(grpc.RpcError):
            list(stream)
        return stream.code() is not grpc.StatusCode.UNAUTHENTICATED

    ours = [service for module in (bot_pb2, relay_pb2) for service in module.DESCRIPTOR.services_by_name.values()]
    assert {f"/{service.full_name}/{method.name}" for service in ours for method in service.methods} <= set(
        FIRST_MESSAGES
    )
    play, attach, health, reflection = FIRST_MESSAGES
    assert {
        method: [who for who, secret in secrets.items() if admitted(method, secret)] for method in FIRST_MESSAGES
    } == {
        play: ["the bot"],
        attach: ["a worker"],
        health: list(secrets),
        reflection: list(secrets),
    }


def test_health_and_reflection_describe_the_public_service(gateway):
    check = health_pb2_grpc.HealthStub(gateway.channel()).Check(health_pb2.HealthCheckRequest(service="arena.v1.Arena"))
    assert check.status == check.SERVING
    questions = [{"list_services": ""}, {"file_containing_symbol": "arena.v1.Arena"}]
    stub = reflection_pb2_grpc.ServerReflectionStub(gateway.channel())
    services, file = stub.ServerReflectionInfo(reflection_pb2.ServerReflectionRequest(**q) for q in questions)
    assert [s.name for s in services.list_services_response.service if "arena" in s.name] == ["arena.v1.Arena"]
    assert b"max_games" in file.file_descriptor_response.file_descriptor_proto[0]


def test_a_bot_is_online_until_it_is_replaced_revoked_or_retired(gateway):
    token = gateway.enrol()
    first, _ = gateway.dial(token)
    gateway.await_online()
    second, _ = gateway.dial(token)
    assert ending_of(first) == ("ALREADY_EXISTS", "this bot has connected from somewhere else")
    third_token = gateway.enrol()
    assert ending_of(second) == ("UNAUTHENTICATED", "its token was revoked or replaced")
    gateway.await_online(online=False)
    third, _ = gateway.dial(third_token)
    gateway.await_online()
    change_bot(gateway.store, gateway.account, gateway.settings, "ada/far", retired=True)
    assert ending_of(third)[0] == "UNAUTHENTICATED"


@pytest.mark.parametrize("move", ["take", "x" * MAX_MESSAGE_BYTES], ids=["unasked", "oversized"])
def test_an_unasked_or_oversized_message_ends_that_stream_alone(gateway, move):
    gateway.dial(gateway.enrol("bystander"))
    stream, send = gateway.dial(gateway.enrol())
    gateway.await_online()
    send(FromBot(answers=[Answer(id=1, move=move)]))
    assert ending_of(stream)[0] in ("ABORTED", "RESOURCE_EXHAUSTED")
    gateway.await_online(online=False)
    gateway.await_online("bystander")
    assert gateway.user.read("stderr.log") == ""


def test_with_tls_a_bot_connects_by_the_certificate_and_plain_text_fails(idle_gateway, monkeypatch):
    user, authority = idle_gateway.user, trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    user.write("ca.pem", authority.cert_pem.bytes())
    user.write("cert.pem", certificate.cert_chain_pems[0].bytes())
    user.write("key.pem", certificate.private_key_pem.bytes())
    gateway = idle_gateway.start(
        ARENA_TLS_CERT="cert.pem", ARENA_TLS_KEY="key.pem", ARENA_GATEWAY_ADDRESS=idle_gateway.endpoint.address
    )
    token = gateway.enrol()
    assert ending_of(gateway.dial(token)[0])[0] == "UNAVAILABLE"
    user.start(
        "connect", "mybot.py", "--server", user.serve("dashboard").address, "--token", token, "--tls-ca", "ca.pem"
    )
    assert faults(play_match([gateway.runnable(), house("greedy")], 1)) == []

    monkeypatch.setattr("socket.gethostname", lambda: "another-machine")
    monkeypatch.setenv("ARENA_TLS_CA", str(user.folder / "ca.pem"))
    from_afar = gateway.runnable()
    assert from_afar.locate() == Endpoint(gateway.endpoint.address, True, user.folder / "ca.pem")
    assert faults(play_match([from_afar, house("greedy")], 1)) == []


@pytest.mark.parametrize("host", ["arena.example", "192.0.2.1", "127.0.0.1.example", "[2001:db8::1]"])
def test_no_secret_goes_beyond_loopback_in_the_clear_unless_told_to(host):
    with pytest.raises(InputError, match="add --insecure"):
        refuse_clear_text(host, encrypted=False, insecure=False)
    refuse_clear_text(host, encrypted=True, insecure=False)
    refuse_clear_text(host, encrypted=False, insecure=True)


def test_the_api_client_refuses_before_it_sends_anything(monkeypatch):
    monkeypatch.setattr("httpx.Client.request", lambda *arguments, **options: pytest.fail("a request was made"))
    with pytest.raises(InputError, match="add --insecure"):
        ApiClient("http://arena.example", "token").call("GET", "/account")
    for host in ("localhost", "127.0.0.2", "[::1]"):
        ApiClient(f"http://{host}:8000").check_safe_for_secrets()


def test_anonymous_streams_cannot_fill_the_gateway(gateway):
    question = reflection_pb2.ServerReflectionRequest(list_services="")

    def held_open():
        requests = SimpleQueue()
        requests.put(question)
        return reflection_pb2_grpc.ServerReflectionStub(gateway.channel()).ServerReflectionInfo(
            iter(requests.get, None)
        )

    streams = [held_open() for _ in range(MAX_ANONYMOUS_STREAMS)]
    assert all(next(stream).list_services_response.service for stream in streams)
    assert ending_of(held_open())[0] == "RESOURCE_EXHAUSTED"
    assert (
        ending_of(health_pb2_grpc.HealthStub(gateway.channel()).Watch(health_pb2.HealthCheckRequest()))[0]
        == "UNIMPLEMENTED"
    )
    gateway.dial(gateway.enrol())
    gateway.await_online()
