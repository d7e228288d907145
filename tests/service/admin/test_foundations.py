"""The libraries, servers and limits that the arena builds on, as people really have them."""

import resource
import sqlite3
import ssl
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import quote

import psutil
import pytest
import redis
from sqlalchemy import text

from arena.errors import ArenaError, InputError
from arena.remote.api_client import ApiClient
from arena.service.admin import doctor
from arena.service.admin.preflight import check_broker
from arena.service.permissions import OPERATOR
from arena.service.tournaments.reports import report
from arena.settings import Settings
from arena.store import database
from arena.store.database import Store
from arena_dashboard.rate_limits import REGISTRATIONS, RateLimits
from arena_worker.app import QUEUE
from arena_worker.broker import Broker
from benchmarks.support.servers import PgBouncer, Redis, free_port
from tests.support.examples import require
from tests.support.servers import empty_database, require_servers
from tests.support.stores import new_tournament, play_everything

PASSWORD = "se;cret"


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """An authority and a certificate for 127.0.0.1, made in the plainest way that guides show."""
    require("openssl")
    folder = tmp_path_factory.mktemp("certificates")
    (folder / "names").write_text("subjectAltName = IP:127.0.0.1")
    new_key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    for command in (
        f"req -x509 {new_key} -keyout ca.key -out ca.pem -subj /CN=authority",
        f"req {new_key} -keyout key.pem -out request.pem -subj /CN=arena",
        "x509 -req -in request.pem -CA ca.pem -CAkey ca.key -out cert.pem -extfile names",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def server(certificates):
    require_servers(Redis)
    port = free_port()
    tls = f"--tls-port {port} --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no".split()
    server = Redis("--requirepass", PASSWORD, *tls, password=quote(PASSWORD))
    for name in ("cert.pem", "key.pem"):
        (server.folder / name).write_bytes((certificates / name).read_bytes())
    with server:
        yield SimpleNamespace(port=server.port, tls_port=port, ca=certificates / "ca.pem")


def messages_and_counts_after_use(server, url, number):
    """Use the URL as the preflight, the broker and the rate limits do, and look into the database with this number."""
    settings = Settings(redis_url=url)
    with redis.Redis("127.0.0.1", server.port, number, PASSWORD) as client:
        client.flushall()
        Broker(settings).send(7)
        RateLimits(url).count(REGISTRATIONS, "someone")
        return client.llen(QUEUE), len(client.keys("LIMITS*"))


@pytest.mark.parametrize(
    ("rest", "number"),
    [
        ("{port}?db=3", 3),
        ("{port}/1?socket_timeout=5&health_check_interval=30", 1),
        ("{port}/2/", 2),
        ("{tls_port}?ssl=true&ssl_ca_certs={ca}", 0),
    ],
)
def test_a_redis_url_that_passes_the_preflight_works_for_the_broker_too(server, rest, number):
    url = f"redis://:{PASSWORD}@127.0.0.1:{rest.format(**vars(server))}"
    check_broker(Settings(redis_url=url))
    assert messages_and_counts_after_use(server, url, number) == (1, 1)


@pytest.mark.parametrize(
    ("host", "query", "trusted"),
    [
        ("127.0.0.1", "", False),
        ("localhost", "?ssl_ca_certs={ca}", False),
        ("127.0.0.1", "?ssl_ca_certs={ca}", True),
        ("127.0.0.1", "?ssl_cert_reqs=none", True),
    ],
)
def test_the_broker_verifies_a_rediss_server_unless_it_is_told_not_to(server, host, query, trusted):
    url = f"rediss://:{PASSWORD}@{host}:{server.tls_port}/0{query.format(ca=server.ca)}"
    assert messages_and_counts_after_use(server, url, 0) == (trusted, trusted)


@pytest.mark.parametrize("query", ["decode_responses=1", "ssl_ca_certs=ca.pem", "ssl=true&ssl_cert_reqs=maybe"])
def test_an_option_that_the_broker_cannot_use_is_refused_by_its_name(query):
    with pytest.raises(InputError, match=query.rpartition("&")[2].partition("=")[0]):
        check_broker(Settings(redis_url=f"redis://127.0.0.1:1?{query}"))


def test_another_projects_celery_settings_are_ignored(server, monkeypatch):
    for name in ("CELERY_BROKER_URL", "CELERY_BROKER_WRITE_URL", "CELERY_RESULT_BACKEND"):
        monkeypatch.setenv(name, f"redis://127.0.0.1:{free_port()}/0")
    assert messages_and_counts_after_use(server, f"redis://:{PASSWORD}@127.0.0.1:{server.port}", 0) == (1, 1)


def test_a_plain_authority_is_trusted_when_named_and_asked_for_when_not(certificates, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n{}")

    def as_strict_as_python_3_13(*arguments, real=ssl.create_default_context, **options):
        context = real(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_strict_as_python_3_13)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificates / "cert.pem", certificates / "key.pem")
    with HTTPServer(("127.0.0.1", 0), Handler) as https:
        https.socket = context.wrap_socket(https.socket, server_side=True)
        threading.Thread(target=https.serve_forever, args=[0.05], daemon=True).start()
        address = f"https://127.0.0.1:{https.server_port}"
        assert ApiClient(address, ca=certificates / "ca.pem").call("GET", "/arena") == {}
        with pytest.raises(ArenaError, match=r"must be trusted \(--tls-ca FILE"):
            ApiClient(address).call("GET", "/arena")
        https.shutdown()


@pytest.fixture
def finding(tmp_path, monkeypatch):
    """Give a function that runs `arena doctor` as far as one check, and returns that check's first finding."""
    monkeypatch.setenv("ARENA_DATA", str(tmp_path / "arena-data"))
    return lambda check: next(found for found in doctor.examine() if found.check == check)


def test_an_old_sqlite_is_named_with_the_version_needed(tmp_path, monkeypatch, finding):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(ArenaError, match=r"SQLite 3\.34\.1, and the arena needs 3\.35"):
        Store.open(Settings(data=tmp_path))
    assert (finding("database").state, "needs 3.35" in finding("database").detail) == ("failed", True)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_no_arena_is_made_in_a_database_that_is_not_utf8_but_one_that_is_there_opens(
    postgresql_server, monkeypatch, finding, encoding
):
    with empty_database(postgresql_server, f"ENCODING {encoding} TEMPLATE template0") as url:
        monkeypatch.setenv("ARENA_DATABASE_URL", url)
        assert (finding("database").state, "needs UTF8" in finding("database").detail) == ("failed", True)
        with pytest.raises(ArenaError, match=f"its encoding is {encoding}"):
            Store.open(Settings())
        with monkeypatch.context() as earlier_release:
            earlier_release.setattr(database, "encoding_problem", lambda _: None)
            Store.open(Settings()).close()
        Store.open(Settings()).close()


@pytest.mark.slow
def test_a_tournament_is_played_through_pgbouncer_in_transaction_mode(postgresql_url):
    require_servers(PgBouncer)
    with PgBouncer(postgresql_url) as pooler, closing(Store.open(Settings(database_url=pooler.url))) as store:
        with store.read() as first, store.read() as second:  # This leaves the pooler two connections to choose from.
            assert [session.scalar(text("SHOW jit")) for session in (first, second)] == ["off", "off"]
        number = new_tournament(store, deals=10)
        play_everything(store)
        assert report(store, OPERATOR, number).games == 20
        with store.engine.connect() as bare:
            assert bare.scalar(text("SHOW idle_in_transaction_session_timeout")) == "0"


def test_a_service_raises_its_limit_on_open_files_as_far_as_it_may():
    script = """if True:
        import resource
        from arena.service.admin.open_files import raise_open_file_limit
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 2000))
        raise_open_file_limit()
        print(*resource.getrlimit(resource.RLIMIT_NOFILE))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2000 2000\n"


def test_the_doctor_warns_of_too_few_open_files_and_of_a_missing_cgroup(monkeypatch, finding):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (1024, 1024))
    monkeypatch.setattr(doctor.cgroup, "usable_parent", lambda: None)
    assert (finding("limits").state, "LimitNOFILE" in finding("limits").fix) == ("warning", True)
    assert (finding("clocks").state, "Delegate=yes" in finding("clocks").fix) == ("warning", True)


@pytest.mark.parametrize(("gib", "state", "seats"), [(4, "warning", 2), (16, "warning", 5), (20, "ok", 5)])
def test_the_doctor_weighs_workers_times_seats_times_the_memory_limit(monkeypatch, finding, gib, state, seats):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=gib << 30))
    monkeypatch.setenv("ARENA_WORKERS", "4")
    found = finding("memory")
    assert (found.state, f"4 matches of {seats} bots with 1,024 MiB" in found.detail) == (state, True)
