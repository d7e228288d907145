"""The number of files that a service may have open, which bounds its connections."""

import resource
from contextlib import suppress

GATEWAY_STREAMS = 4000
NEEDED_OPEN_FILES = GATEWAY_STREAMS + 96
"""This is enough for the gateway, and for a dashboard whose every connection has two temporary files."""


def most_open_files() -> int:
    """Return how many of NEEDED_OPEN_FILES the system lets a process have."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    return NEEDED_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, NEEDED_OPEN_FILES)


def raise_open_file_limit() -> None:
    """Raise this process's limit, which is usually 1,024, as far as it needs and may."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < most_open_files():
        with suppress(ValueError):  # macOS can have a lower ceiling than the one that it reports.
            resource.setrlimit(resource.RLIMIT_NOFILE, (most_open_files(), hard))
