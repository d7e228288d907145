import os
from collections import Counter, defaultdict

import pytest
from hypothesis import settings

from arena.settings import cores
from arena.startup import collect_garbage_rarely

pytest_plugins = [
    "tests.support.tiers",
    "tests.support.compiled_once",
    "tests.support.memory_folder",
    "tests.support.servers",
    "tests.support.stores",
    "tests.support.user",
    "tests.support.browser",
    "tests.support.sandboxes",
    "tests.support.site",
    "tests.support.course",
    "tests.support.term",
    "tests.support.university",
    "tests.support.showcase",
    "tests.support.gateways",
    "tests.support.examples",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("ARENA_")]:
    del os.environ[name]  # Or tests would run against the developer's own arena.
# The `arena` command does these two as well. Without the first, NumPy starts a busy thread for each core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
collect_garbage_rarely()

# These start first, so that no core is left alone with a long file at the end.
LONGEST_FIRST = (
    *("tests/system/test_faults.py", "tests/system/", "tests/release/", "tests/training/", "tests/test_docs.py"),
    *("tests/cli/", "tests/dashboard/", "tests/store/", "tests/service/", "tests/referee/"),
)


def pytest_xdist_auto_num_workers(config):
    """The slow tests often wait for a service or a lease, so they get one process more than there are cores."""
    return cores() + 1 if config.getoption("slow") or config.getoption("all") else cores()


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(path) for path in LONGEST_FIRST])


def pytest_terminal_summary(terminalreporter):
    skipped = defaultdict(Counter)
    for report in terminalreporter.stats.get("skipped", ()):
        skipped[report.longrepr[2].removeprefix("Skipped: ")][report.nodeid.partition("::")[0]] += 1
    for reason, files in skipped.items():
        terminalreporter.write_line(f"Skipped {files.total()}, since {reason}", yellow=True)
        for file, count in sorted(files.items()):
            terminalreporter.write_line(f"  {count:>3} in {file}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"nothing may be skipped under CI=true: {report.longrepr}"
    return report
