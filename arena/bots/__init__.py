"""The house bots. Each is a module of this package, written against the public SDK only."""

# Ratings belong to a version, so raise a bot's revision whenever its play changes. `greedy` anchors the
# Elo scale and never changes.
REVISIONS = {"random": 1, "greedy": 1, "baiter": 1, "counter": 1, "rusher": 1}
