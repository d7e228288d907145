import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Rules
from arena.game.records import Fault, MalformedRecordError, Record
from arena.game.replay import replay
from tests.support.positions import random_record

RECORD = random_record(
    Rules("classic", 2),
    1,
    bots=("a", "bé"),
    deal="d",
    seeds=(1, 2),
    notes={3: "hm"},
    faults=(Fault(1, 4, "error", "secret reason", "secret output"),),
)
KEYS = json.loads(RECORD.to_json())


def changed(**keys):
    return Record.from_json(json.dumps(KEYS | keys))


def test_a_record_reads_back_whole_and_unknown_keys_are_ignored():
    assert changed(colour="red") == RECORD


def test_the_public_form_holds_nothing_that_a_bot_wrote():
    public = json.loads(RECORD.public().to_json())
    assert "notes" not in public
    assert public["faults"] == [{"seat": 1, "move": 4, "kind": "error"}]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"format": 2}, "unknown format 2"),
        ({"format": True}, '"format" must be a whole number'),
        ({"rules": "poker"}, 'unknown rule set "poker"'),
        ({"options": ["fast"]}, 'unknown option "fast"'),
        ({"rules": "duel", "options": ["jokers13"]}, "for the classic rules only"),
        ({"rules": "duel"}, "the deck has 109 cards, but duel needs 105"),
        ({"players": 6}, "2 to 5 players, not 6"),
        ({"deck": None}, '"deck" is missing'),
        ({"deck": KEYS["deck"].replace("X", "1", 1)}, "it lacks X"),
        ({"deck": "1 Q"}, '"Q" is not a card'),
        ({"moves": "take"}, '"moves" must be a list'),
        ({"bots": ["a"]}, '"bots" has 1 entries for 2 seats'),
        ({"faults": [{"seat": 2, "move": 0, "kind": "crash"}]}, "names seat 2"),
        ({"faults": [{"seat": 0, "move": 9999, "kind": "crash"}]}, "names move 9999"),
        ({"faults": [{"seat": 0, "move": 0, "kind": "nap"}]}, 'unknown kind of fault "nap"'),
    ],
)
def test_a_malformed_record_names_the_cause(keys, cause):
    with pytest.raises(MalformedRecordError, match=cause):
        changed(**keys)


@pytest.mark.parametrize("line", ["{", "[]", "[" * 100_000, "1" * 5000], ids=range(4))
def test_a_line_that_is_no_json_object_is_malformed(line):
    with pytest.raises(MalformedRecordError, match="JSON"):
        Record.from_json(line)


@pytest.mark.parametrize("key", ["scores", "places"])
def test_a_wrong_result_is_a_mismatch(key):
    result = replay(changed(**{key: [7, 7]}))
    assert result.status == "mismatch"
    assert key in result.reason


def test_an_unreadable_move_and_a_move_after_the_end_are_illegal():
    assert replay(changed(moves=[*KEYS["moves"][:5], 7])).move == 5
    assert replay(replace(RECORD, moves=(*RECORD.moves, "take"))).move == len(RECORD.moves)


any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["seat", "move", "kind", "text"]), inner),
    max_leaves=6,
)


@given(st.sampled_from(sorted(KEYS)), any_json)
def test_any_value_under_any_key_gives_a_status_and_no_crash(key, value):
    try:
        status = replay(changed(**{key: value})).status
    except MalformedRecordError:
        status = "malformed"
    assert status in ("finished", "unfinished", "illegal", "mismatch", "malformed")
