"""A seeded tournament on separate services, while one part after another fails."""

import json
import signal

import pytest

from benchmarks import faults
from benchmarks.support.cluster import SETUPS, Cluster, send
from benchmarks.support.servers import PostgreSQL, Redis
from benchmarks.support.waiting import wait_for
from tests.support import web
from tests.support.servers import require_servers

pytestmark = pytest.mark.slow

DEALS = 8
COSTS_AN_ATTEMPT = (faults.kill_a_pool_child, faults.kill_a_worker)


@pytest.fixture(scope="module", params=SETUPS)
def trial(request):
    if request.param == "servers":
        require_servers(Redis, PostgreSQL)
    with Cluster(request.param, ARENA_LEASE_SECONDS=faults.LEASE_SECONDS) as cluster:
        trial = faults.Trial(cluster, DEALS)
        trial.begin()
        trial.undisturbed = trial.finish()
        assert trial.undisturbed[:3] == ("finished", 0, 6 * 2 * DEALS)
        assert len(trial.undisturbed.hosted_games) == 3 * 2 * DEALS
        yield trial


@pytest.mark.timeout(600)
def test_each_fault_leaves_the_games_of_an_undisturbed_tournament(trial, subtests):
    for fault in faults.faults_of(trial.cluster.setup):
        with subtests.test(fault.__name__):
            trial.begin()
            fault(trial)
            assert trial.finish() == trial.undisturbed
            assert fault not in COSTS_AN_ATTEMPT or trial.matches("attempt + earlier_attempts > 1")
    assert "arena_lease_expiries_total 0" not in web.get(f"{trial.cluster.address}/metrics").text


@pytest.mark.parametrize("to_its_pool_too", [False, True])
def test_sigterm_drains_a_worker_and_costs_its_match_no_retry(trial, to_its_pool_too):
    trial.begin()
    name, match, tree = trial.seize_worker()
    # As a service manager that signals every process of a unit does.
    send(signal.SIGTERM, tree if to_its_pool_too else tree[:1])
    send(signal.SIGCONT, tree)
    assert trial.cluster.processes[name].wait(60) == 0
    assert to_its_pool_too or trial.matches(f"m.id = {match} AND state = 'done' AND attempt = 1")
    assert list((trial.cluster.folder / name / "tmp").iterdir()) == []
    trial.cluster.start(name)
    assert trial.finish() == trial.undisturbed
    assert trial.matches(f"m.id = {match} AND failures = 0")


def test_workers_play_on_after_their_idle_pool_processes_are_killed(trial):
    trial.begin()
    trial.finish()
    for name in trial.cluster.workers:
        send(signal.SIGKILL, faults.pool_processes(trial.cluster.tree(name)))
    trial.begin()
    assert trial.finish() == trial.undisturbed


def test_every_task_may_be_delivered_twice(trial):
    faults.deliver_every_task_twice(trial)
    trial.begin()
    assert trial.finish() == trial.undisturbed
    assert trial.matches("attempt > 1 + failures") == []


def test_the_logs_are_json_that_names_each_match_and_the_dead_leave_no_scratch_folders(trial):
    cluster = trial.cluster
    trial.begin()
    trial.finish()

    def logged():
        lines = [json.loads(line) for name in cluster.workers for line in cluster.log(name).splitlines()]
        return {int(match) for line in lines for match in line.get("matches", "").split()}

    wait_for(lambda: logged() >= {match for match, _, _ in trial.matches("state = 'done'")}, "a line for each match")
    for name in cluster.workers:
        assert len(list((cluster.folder / name / "tmp").iterdir())) <= 2
    secrets = [value for (value,) in cluster.rows("SELECT value FROM config WHERE key LIKE '%secret'")]
    assert [name for name in cluster.processes if any(secret in cluster.log(name) for secret in secrets)] == []
