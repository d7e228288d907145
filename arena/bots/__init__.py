"""The house bots. Each is a module of this package, written against the public SDK only."""

# Ratings belong to a version, so raise a bot's revision whenever its play changes. `greedy` anchors the
# Elo scale and never changes.
REVISIONS = {"random": 1, "greedy": 1, "baiter": 1, "counter": 1, "rusher": 1, "search": 1}

# These are the bots that a tournament has by default. `search` takes a hundred times as long as the others, so it plays
# only on request.
QUICK = tuple(name for name in REVISIONS if name != "search")

MAX_BOT_NAME = 40
"""The most characters in the name of any bot, not counting its owner's."""
