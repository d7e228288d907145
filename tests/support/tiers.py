"""Which tests run when: the quick ones always, the slow ones with --slow, and those for a release only with --all.

A test is slow or for a release by its marker, or by the patterns here, which match the start of its id.
"""

from collections import Counter
from fnmatch import fnmatchcase

import pytest

from arena.hosting import cgroup

SLOW = (
    "tests/system/",
    "tests/hosting/test_ordinary_bots.py",
    "tests/hosting/test_sandbox",
    "tests/rating/test_elo.py::test_the_intervals_cover_the_truth",
    "tests/referee/test_heats.py",
    "tests/store/test_upgrade_midway.py",
    # These spend their time on starting processes.
    "tests/cli/test_contest.py",
    "tests/cli/test_match.py",
    "tests/cli/test_workbench.py",
    "tests/service/games/test_heat_jobs.py",
    "tests/service/submissions/test_memory.py",
)
FOR_A_RELEASE = (
    "tests/dashboard/test_firefox.py",
    "tests/native/test_sanitizers.py",
    "tests/release/test_wheel.py::test_pip_installs_from_git",
    "tests/system/test_compose.py::test_its_services_run_a_contest",
    "tests/training/test_training.py::test_a_run_learns",
    "tests/training/test_training.py::test_the_command_writes_weights",
    # These repeat on later versions of Landlock what every change is tested for on the oldest.
    "tests/hosting/test_sandbox*landlock-6.8",
    "tests/hosting/test_sandbox.py*landlock-today",
    # These repeat in Japanese what every change is tested for in English.
    "tests/dashboard/test_every_page.py::test_in_a_browser*ja-JP",
    "tests/dashboard/test_workshop.py::test_a_stranger_gets*Japanese",
    # These repeat at a larger size what every change is tested for.
    "tests/native/test_agreement.py::*2800",
    "tests/system/test_uploads.py::test_a_hundred_accounts",
    # These repeat on PostgreSQL what takes long enough on SQLite.
    "tests/malformed/test_http.py::*postgresql",
    "tests/system/test_faults.py::*servers",
)
# Every change is tested on PostgreSQL where it differs most from SQLite: migrations, locks and refused values.
ALWAYS_ON_POSTGRESQL = (
    "tests/store/",
    "tests/service/games/",
    "tests/service/marks/",
    "tests/service/moderation/",
    "tests/service/scheduler/",
    "tests/service/tournaments/test_milestones.py",
    "tests/service/tournaments/test_slips.py",
    "tests/malformed/test_http.py::test_one_wrong_value_in_a_body",
    "tests/system/test_faults.py::test_every_task_may_be_delivered_twice",
    "*two_schedulers",
    "*at_the_same_moment",
)
# Of any other file's tests with the `settings` fixture, the first of every so many is. The rest wait for a release.
ONE_ON_POSTGRESQL_IN = 4


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="Also run the slow tests, as .ci/run does.")
    parser.addoption("--all", action="store_true", help="Also run the slow tests and those for a release.")


def markers_left_out(config):
    markers = [] if cgroup.usable_parent() else ["cgroup"]
    if not config.getoption("all"):
        markers.append("release")
        if not config.getoption("slow"):
            markers.append("slow")
    return markers


def matches(item, patterns):
    return any(fnmatchcase(item.nodeid, f"{pattern}*") for pattern in patterns)


def repeats_on_postgresql(item):
    return hasattr(item, "callspec") and item.callspec.params.get("settings") == "postgresql"


def mark(items):
    repeats = Counter()
    for item in items:
        is_for_a_release = matches(item, FOR_A_RELEASE)
        if repeats_on_postgresql(item):
            is_for_a_release |= repeats[item.path] % ONE_ON_POSTGRESQL_IN != 0
            repeats[item.path] += 1
        if is_for_a_release and not matches(item, ALWAYS_ON_POSTGRESQL):
            item.add_marker("release")
        if matches(item, SLOW):
            item.add_marker("slow")


@pytest.hookimpl(tryfirst=True)  # -m must see the markers.
def pytest_collection_modifyitems(config, items):
    """Tests are deselected and not skipped, since a skip means that something is missing from the machine."""
    mark(items)
    kept, left_out = [], []
    for item in items:
        is_left_out = any(map(item.get_closest_marker, markers_left_out(config)))
        (left_out if is_left_out else kept).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


def pytest_terminal_summary(terminalreporter, config):
    if "cgroup" in markers_left_out(config):
        terminalreporter.write_line("Tests of cgroups are left out, since this process may make none.")
    if "slow" in markers_left_out(config):
        terminalreporter.write_line("Slow tests are left out. Run them too with: make test ARGS=--slow")
