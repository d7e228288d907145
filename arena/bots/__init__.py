"""The house bots. Each is a module of this package, and all but `champion` are written against the public SDK only."""

# Ratings belong to a version, so raise a bot's revision whenever its play changes. `greedy` anchors the
# Elo scale and never changes.
REVISIONS = {"random": 1, "greedy": 1, "baiter": 1, "counter": 1, "rusher": 1, "search": 1, "champion": 1}

QUICK = ("random", "greedy", "baiter", "counter", "rusher")
"""The bots that a tournament has by default. The others think for longer, and play only on request."""

MAX_BOT_NAME = 40
"""The most characters in the name of any bot, not counting its owner's."""
