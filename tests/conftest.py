import os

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
