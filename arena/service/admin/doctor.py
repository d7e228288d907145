"""Checking that this machine can do its part of an arena, and saying what to mend."""

import os
import shutil
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import httpx
import psutil
import redis

from arena.errors import ArenaError, InputError
from arena.game.rules import TABLE_SIZES
from arena.hosting import cgroup
from arena.hosting.build import BuildError, build
from arena.hosting.sandbox.base import Sandbox
from arena.hosting.sandbox.setup import choose_sandbox
from arena.service.admin.open_files import NEEDED_OPEN_FILES, most_open_files
from arena.service.admin.preflight import check_broker, check_certificate
from arena.service.admin.redis_server import RedisServer
from arena.service.jobs import heartbeats
from arena.service.mail import server as mail_server
from arena.settings import Settings, load_settings
from arena.store import schema
from arena.store.database import Store, encoding_problem
from arena.store.engines import check_sqlite_version

LEAST_FREE_BYTES = 1 << 30

_WRITE_C_FILE = "echo 'int main(){}' >a.c"
# For each toolchain: a shell command that shows that it works, and the Debian package that has it.
_TRIALS = {
    "g++": (f"{_WRITE_C_FILE} && g++ a.c && ./a.out", "g++"),
    "clang++": (f"{_WRITE_C_FILE} && clang a.c && ./a.out", "clang"),
    "node": ("node -e 1", "nodejs"),
    "java": (
        "echo 'class A { public static void main(String[] a) {} }' >A.java && javac A.java && java A",
        "default-jdk",
    ),
    "go": ("go version", "golang"),
    "rustc": ("echo 'fn main(){}' >a.rs && rustc a.rs && ./a", "rustc"),
}
_EFFECT_OF_MISSING: dict[heartbeats.ServiceRole, str] = {
    "worker": "nothing is played",
    "scheduler": "nothing is played or rated",
    "gateway": "remote bots cannot connect",
}


@dataclass(frozen=True)
class Finding:
    check: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""


def examine() -> Iterator[Finding]:
    """Run every check, without making or migrating anything. It needs no actor, as it only looks at this machine."""
    try:
        settings = load_settings()
        check_certificate(settings)
    except InputError as error:
        yield Finding(
            "settings", "failed", str(error), "Correct it as docs/settings.md in the arena's source describes."
        )
        return
    checks: dict[str, tuple[Callable[[Settings], Iterator[Finding]], str]] = {
        "database": (_database, _database_fix(settings)),
        "broker": (_broker, "Start Redis, and check ARENA_REDIS_URL." if settings.redis_url else ""),
        "mail": (_mail, "Check ARENA_SMTP_URL. For a relay without TLS, add ?starttls=no to it."),
        "login": (_institution, "Check ARENA_OIDC_ISSUER."),
        "disk": (_disks, ""),
        "memory": (_memory, ""),
        "limits": (_open_files, ""),
        "clocks": (_clocks, ""),
        "sandbox": (_sandbox_and_toolchains, "Install it, or correct the setting."),
    }
    for name, (check, fix) in checks.items():
        try:
            yield from check(settings)
        except schema.NewerSchemaError as error:
            yield Finding(name, "failed", str(error), "Install the version that the other machines run.")
        except ArenaError as error:
            yield Finding(name, "failed", str(error), fix)


def examine_service(role: heartbeats.ServiceRole) -> Finding:
    """Check that a service of this role on this machine has written a heartbeat lately."""
    with closing(Store(load_settings())) as store, store.explaining("read"), store.read() as session:
        migrated = schema.revision_of(session.connection())
        for service in heartbeats.alive_on_machine(session, role, socket.gethostname()) if migrated else ():
            if problem := heartbeats.sandbox_problem_of(service):
                return Finding(role, "failed", "it is running, but has no sandbox", f"To get one, {problem}")
            return Finding(role, "ok", "it is running here")
    return Finding(
        role, "failed", "none on this machine has reported lately", f"Start `arena {role}`, or read its log."
    )


def _mail(settings: Settings) -> Iterator[Finding]:
    if settings.smtp_url:
        try:
            with mail_server.connected(settings.smtp_url):
                pass
        except (OSError, UnicodeError) as error:
            raise ArenaError(f"the mail server failed: {mail_server.problem_of(error)}") from None
        yield Finding("mail", "ok", "the mail server answers")


def _institution(settings: Settings) -> Iterator[Finding]:
    if settings.oidc_issuer:
        try:
            httpx.get(settings.oidc_metadata_url, timeout=10).raise_for_status()
        except httpx.HTTPError as error:
            raise ArenaError(f"the institution's login failed: {str(error).splitlines()[0]}") from None
        way_back = f"{settings.public_url or 'ADDRESS'}/institution/callback"
        yield Finding("login", "ok", f"the provider answers, and must allow the redirect to {way_back}")


def _database_fix(settings: Settings) -> str:
    if settings.database_url:
        return "Start PostgreSQL, create the database, and check the user, password and host in ARENA_DATABASE_URL."
    return "Check that ARENA_DATA names a writable folder. If its database is damaged, restore a backup into a new one."


def _yet_to_be_made(folder: Path) -> bool:
    """Say whether the folder does not exist, and could be made."""
    folder = folder.expanduser().absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    return nearest != folder and nearest.is_dir() and os.access(nearest, os.W_OK)


def _database(settings: Settings) -> Iterator[Finding]:
    if not settings.database_url:
        try:
            check_sqlite_version()
        except ArenaError as error:
            yield Finding("database", "failed", str(error))
            return
    if not settings.database_url and _yet_to_be_made(settings.data):
        yield Finding("database", "ok", f"{settings.data.absolute()} will be made at the first start")
        return
    with closing(Store(settings)) as store:
        if store.sqlite and not Path(str(store)).exists():
            yield Finding("database", "ok", f"{store} will be made at the first start")
            return
        with store.explaining("write to"), store.write(exclusive=True) as session:
            revision = schema.revision_of(session.connection())
            alive = {role: len(heartbeats.alive(session, role)) for role in _EFFECT_OF_MISSING if revision}
            wrong_encoding = encoding_problem(session)
    if wrong_encoding:
        fix = "Set ARENA_DATABASE_URL to the new one. To take an arena along, use `arena backup` and `arena restore`."
        yield Finding("database", "failed", f"{store}: {wrong_encoding}", fix)
        return
    if revision == schema.revisions()[-1]:
        yield Finding("database", "ok", f"{store}, schema {revision}")
    else:
        detail = f"{store} has {f'the older schema {revision}' if revision else 'no tables yet'}"
        yield Finding("database", "warning", detail, "Run `arena migrate`, or start any service.")
    for role, count in alive.items():
        if count:
            yield Finding(role, "ok", f"{count} running")
        else:
            yield Finding(
                role, "warning", f"none is running, so {_EFFECT_OF_MISSING[role]}", f"Run `arena up` or `arena {role}`."
            )


def _broker(settings: Settings) -> Iterator[Finding]:
    if settings.redis_url or not _yet_to_be_made(settings.data):
        check_broker(settings)
    if not settings.redis_url:
        if settings.database_url:
            fix = "For several machines, set ARENA_REDIS_URL on each."
            yield Finding("broker", "warning", "the embedded one reaches only workers with this data folder", fix)
        else:
            yield Finding("broker", "ok", "the embedded one")
        return
    try:
        with RedisServer.parse(settings.redis_url).client() as client:
            info = client.info()
    except redis.RedisError as error:
        yield Finding("broker", "warning", f"Redis answers, but hides its settings: {error}", "Allow it INFO.")
        return
    yield Finding("broker", "ok", f"Redis {info['redis_version']}")
    if (tls := RedisServer.parse(settings.redis_url).tls) and not tls["ssl_check_hostname"]:
        fix = "Take ssl_cert_reqs and ssl_check_hostname out of ARENA_REDIS_URL, and add ssl_ca_certs=FILE."
        yield Finding("broker", "warning", "nothing checks that the server is the right one", fix)
    if not info.get("aof_enabled"):
        yield Finding("broker", "warning", "Redis forgets its queue when it stops", "Give it `appendonly yes`.")
    if info.get("maxmemory_policy") != "noeviction":
        yield Finding("broker", "warning", "Redis may evict the queue", "Give it `maxmemory-policy noeviction`.")


def _disks(settings: Settings) -> Iterator[Finding]:
    folders = {"TMPDIR": Path(tempfile.gettempdir())}
    if not (settings.database_url and settings.redis_url) and settings.data.expanduser().is_dir():
        folders["ARENA_DATA"] = settings.data.expanduser().absolute()
    for variable, folder in folders.items():
        free = shutil.disk_usage(folder).free
        detail = f"{free / (1 << 30):,.1f} GiB are free in {folder}"
        if free >= LEAST_FREE_BYTES:
            yield Finding("disk", "ok", detail)
        else:
            yield Finding("disk", "warning", detail, f"Make room, or set {variable} to a folder on another disk.")


def _memory(settings: Settings) -> Iterator[Finding]:
    machine_mib, seat_mib = psutil.virtual_memory().total >> 20, settings.workers * settings.bot_memory_mib
    seats = next((size for size in TABLE_SIZES if size * seat_mib > machine_mib), max(TABLE_SIZES))
    detail = (
        f"{settings.workers} matches of {seats} bots with {settings.bot_memory_mib:,} MiB each may take "
        f"{seats * seat_mib:,} MiB, and the machine has {machine_mib:,}"
    )
    if seats * seat_mib <= machine_mib:
        yield Finding("memory", "ok", detail)
    else:
        yield Finding(
            "memory", "warning", detail, "For tables of that size, lower ARENA_WORKERS or ARENA_BOT_MEMORY_MIB."
        )


def _open_files(_: Settings) -> Iterator[Finding]:
    if (allowed := most_open_files()) >= NEEDED_OPEN_FILES:
        yield Finding("limits", "ok", f"a service can have the {NEEDED_OPEN_FILES:,} open files that it may need")
    else:
        detail = f"a process may have only {allowed:,} open files, so the gateway cannot hold all its streams"
        fix = f"Raise the hard limit to {NEEDED_OPEN_FILES}, with `ulimit -Hn` or systemd's LimitNOFILE."
        yield Finding("limits", "warning", detail, fix)


def _clocks(_: Settings) -> Iterator[Finding]:
    if cgroup.usable_parent():
        yield Finding("clocks", "ok", "a cgroup counts each bot's CPU time")
    else:
        detail = "there is no cgroup for bots, so CPU time is sampled, and sandboxed bots cannot handle SIGCHLD"
        fix = "On Linux, start the worker under `systemd-run --user --scope -p Delegate=yes`, or set that in its unit."
        yield Finding("clocks", "warning", detail, fix)


def _sandbox_and_toolchains(settings: Settings) -> Iterator[Finding]:
    sandbox, problem = choose_sandbox(settings)
    if problem:
        yield Finding("sandbox", "failed", "strangers' bots cannot run here", f"To get one, {problem}")
    else:
        yield Finding("sandbox", "ok", f"a bot runs in {sandbox.name}, with {', '.join(sandbox.toolkit.packages)}")
    offered = [command for command in _TRIALS if command in sandbox.toolkit.toolchains]
    for command in offered:
        yield _toolchain(command, None if problem else sandbox)
    if not sandbox.toolkit.toolchains and settings.bot_toolchains is None:
        fix = "For other languages, install some (on Debian and Ubuntu: apt install g++ nodejs)."
        yield Finding("toolchain", "warning", "there is none, so bots can use only Python", fix)


def _toolchain(command: str, sandbox: Sandbox | None) -> Finding:
    trial, package = _TRIALS[command]
    try:
        build({"bot.toml": f'run = "true"\nbuild = """{trial}"""'.encode()}, sandbox)
    except BuildError as error:
        cause = (error.log.strip() or str(error.reason)).splitlines()[-1]
        fix = f"Install it whole (apt install {package}), or leave it out of ARENA_BOT_TOOLCHAINS."
        return Finding("toolchain", "failed", f"{command} is offered to bots, but does not work: {cause}", fix)
    return Finding("toolchain", "ok", f"{command} works in the sandbox" if sandbox else f"{command} works")
