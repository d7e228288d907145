import json

import pytest

from arena.service.jobs import heartbeats
from arena.service.jobs.worker_memory import heat_memory_mib
from benchmarks.support.servers import free_port
from benchmarks.support.waiting import wait_for

pytestmark = pytest.mark.slow


def findings(user, *flags, **env):
    result = user.run("doctor", "--json", *flags, **{"ARENA_BOT_TOOLCHAINS": "none"} | env)
    found = json.loads(result.stdout)["findings"]
    assert result.returncode == any(finding["state"] == "failed" for finding in found)
    return {(f["check"], f["state"]): f"{f['detail']} {f['fix']}" for f in found}


def test_a_sound_machine_passes_and_its_toolchains_are_tried_in_the_sandbox(user, sandbox):
    result = user.run("doctor")
    assert (result.returncode, "failed" in result.stdout) == (0, False), result.stdout
    assert "g++" not in sandbox.toolkit.toolchains or "g++ works in the sandbox" in result.stdout
    assert not (user.folder / "arena-data").exists()


def test_each_failure_comes_with_its_remedy_and_without_the_password(user):
    found = findings(
        user,
        ARENA_DATABASE_URL=f"postgresql://arena:hunter2@127.0.0.1:{free_port()}/arena",
        ARENA_REDIS_URL=f"redis://:hunter2@127.0.0.1:{free_port()}/0",
        ARENA_SANDBOX="bubblewrap",
        ARENA_BWRAP="no-such-bwrap",
    )
    assert "Start PostgreSQL" in found["database", "failed"]
    assert "Start Redis" in found["broker", "failed"]
    assert "apt install bubblewrap" in found["sandbox", "failed"]
    assert "hunter2" not in str(found)
    assert "ARENA_WORKERS" in findings(user, ARENA_WORKERS="many")["settings", "failed"]
    assert "data folder" in findings(user, ARENA_DATA=f"{user.write('file', '')}/data")["database", "failed"]
    assert "cobol is not installed" in findings(user, ARENA_BOT_TOOLCHAINS="cobol")["sandbox", "failed"]


def test_it_warns_of_a_forgetful_redis_and_an_empty_database(user, redis_url, postgresql_url):
    found = findings(user, ARENA_REDIS_URL=redis_url, ARENA_DATABASE_URL=postgresql_url)
    assert "appendonly yes" in found["broker", "warning"]
    assert "arena migrate" in found["database", "warning"]


def test_a_service_is_healthy_until_a_newer_version_migrates_under_it(user):
    assert user.run("migrate").returncode == 0
    assert set(findings(user, "--service", "scheduler")) == {("scheduler", "failed")}
    scheduler = user.start("scheduler")
    wait_for(lambda: user.query("SELECT * FROM heartbeats"), "the scheduler")
    assert set(findings(user, "--service", "scheduler")) == {("scheduler", "ok")}

    user.query("UPDATE alembic_version SET version_num = '9999'")
    scheduler.wait(60)
    assert "from a newer version of the arena (schema 9999" in user.read("stderr.log")
    assert "Install the version" in findings(user)["database", "failed"]


def test_workers_on_one_machine_share_its_memory(store):
    with store.write() as session:
        for name in "abcd":
            details = {"heat_mib": 6000, "machine": "one host", "machine_mib": 6000}
            heartbeats.beat(session, heartbeats.Service(name, "worker", 1, True, details))
        assert heat_memory_mib(session) == 1500
