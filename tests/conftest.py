import os
from collections import Counter, defaultdict

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.support.servers",
    "tests.support.user",
    "tests.support.stores",
    "tests.support.browser",
    "tests.support.sandboxes",
    "tests.support.site",
    "tests.support.gateways",
    "tests.support.examples",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("ARENA_")]:
    del os.environ[name]  # Or tests would run against the developer's own arena.


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="Also run the slow tests.")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("slow") and not config.getoption("all"):
            item.add_marker(pytest.mark.skip("they are slow; run them with: make test ARGS=--all"))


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
