import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Rules
from arena.game.records import Fault, MalformedRecordError, Record
from arena.game.replay import replay
from arena.reasons import Code, Reason
from tests.support.positions import random_record

RECORD = random_record(
    Rules("classic", 2),
    1,
    bots=("a", "bé"),
    deal="d",
    seeds=(1, 2),
    notes={3: "hm"},
    faults=(Fault(1, 4, "error", "secret reason", "secret output", "raised", {"traceback": "secret reason"}),),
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


def fault_with(**keys):
    (fault,) = changed(faults=[{"seat": 0, "move": 0, "kind": "crash", "reason": "it died", **keys}]).faults
    return fault


def nested(depth, code="bot_ended", name="how", **others):
    return (
        {"code": code, "parameters": {name: nested(depth - 1, code, name, **others), **others}} if depth else "x" * 600
    )


def test_a_fault_has_a_code_and_parameters_beside_its_english():
    killed = {"code": "killed", "parameters": {"signal": "SIGSEGV"}}
    fault = fault_with(code="bot_ended", parameters={"how": killed})
    assert (fault.reason, fault.code, fault.parameters) == ("it died", "bot_ended", {"how": killed})
    assert fault.why == Reason(Code.BOT_ENDED, how=Reason(Code.KILLED, signal="SIGSEGV"))
    assert fault_with(**nested(5)).code == "bot_ended"


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"code": "from_a_later_release", "parameters": {}},
        {"code": "bot_ended", "parameters": {"how": {"code": "from_a_later_release", "parameters": {}}}},
        {"code": ["killed"], "parameters": {}},
        {"code": "killed"},
        {"code": "killed", "parameters": {}},
        {"code": "killed", "parameters": ["SIGSEGV"]},
        {"code": "killed", "parameters": {"signal": "SIGSEGV", "more": 1}},
        {"code": "killed", "parameters": {"signal": None}},
        {"code": "killed", "parameters": {"signal": [1, 2]}},
        {"code": "killed", "parameters": {"signal": {"kind": "account", "id": 1}}},
        {"code": "killed", "parameters": {"signal": {"seconds": 0, "zone": "Nowhere"}}},
        {"code": "killed", "parameters": {"signal": "x" * 8000}},
        {"code": "not_connected", "parameters": {"seconds": "many"}},
        {"code": "not_connected", "parameters": {"seconds": float("nan")}},
        {"code": "not_connected", "parameters": {"seconds": 10**400}},
        nested(6),
        nested(400),
        nested(5, "too_few_bots", "seats", bots=1),  # Each level says its `seats` twice.
    ],
)
def test_a_fault_without_a_usable_code_keeps_its_english(keys):
    fault = fault_with(**keys)
    assert (fault, fault.why) == (Fault(0, 0, "crash", "it died"), "it died")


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
