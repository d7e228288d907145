"""Records made by a separate implementation of the rules."""

import json
from pathlib import Path

CASES = Path(__file__).parents[1] / "data" / "cases.jsonl"


def test_verify_says_what_every_case_expects(user):
    expected = [json.loads(line)["expect"] for line in CASES.read_text().splitlines()]
    result = user.run("verify", CASES, "--json")
    replays = [json.loads(line) for line in result.stdout.splitlines()]
    assert len(expected) == 161
    assert [{key: value for key, value in replayed.items() if key != "reason"} for replayed in replays] == expected
    assert all(replayed["reason"] for replayed in replays if replayed["status"] == "illegal")
    assert result.returncode == 1
