"""A seed gives the same records in every release."""

import hashlib

import pytest

# These are the SHA-256 sums of the files that commit 2982e83 wrote.
RELEASED = [
    (
        ["match", "greedy", "counter", "--deals", 5, "--seed", 1],
        "b220147105b6565bcc539727b10525fdf32ae732335d879e67ded8e9563385eb",
    ),
    (
        ["match", "random", "baiter", "rusher", "--option", "free-draw", "--deals", 2, "--seed", "two words"],
        "313707ad92013f711d1bb3d88908f654048ec55f395befbd9a54a7a1faf2ac56",
    ),
    pytest.param(
        ["tournament", "greedy", "random", "rusher", "--deals", 10, "--seed", 7],
        "e85b672cc8a30d1f5daeb4e9689607ef578ee8e324fabf0f8d5d6eb74f5493fb",
        marks=pytest.mark.slow,
    ),
]


@pytest.mark.parametrize(("command", "digest"), RELEASED, ids=["duel", "classic", "tournament"])
def test_a_seed_gives_the_records_that_it_gave_in_the_release(user, command, digest):
    user.json(*command, "--out", "games.jsonl")
    assert hashlib.sha256((user.folder / "games.jsonl").read_bytes()).hexdigest() == digest
