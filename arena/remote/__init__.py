"""Talking to an arena over the network: its API, and its gateway from either side."""

import arena.hosting  # noqa: F401 (it sets what gRPC reads on import)
