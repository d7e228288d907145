import json
import sys
from queue import SimpleQueue

import pytest

from arena.hosting.hosted_bot import HostedBot
from arena.v1.bot_pb2 import Decision, GameStart
from benchmarks.support.waiting import wait_for
from tests.support.bots import faults, house, play_match

PROGRAM = """
import json, os, sys
def say(**message): print(json.dumps(message), end="\\r\\n", flush=True)
print("starting up"); print('{{"debug": "hello"}}'); print('{{"hello": broken')
say(hello={{"max_games": 4, "new_field": 1}})
for line in sys.stdin:
    message = json.loads(line)
    for decision in message["decisions"]:
        move = decision["legal"][-1]
        {}
        say(answers=[{{"id": decision["id"], "move": move}}])
"""


def stdio_bot(action="pass"):
    return HostedBot("lines", [sys.executable, "-c", PROGRAM.format(action)], protocol="stdio")


def test_keys_are_the_protos_own_names_with_zero_values_included(tmp_path):
    log = tmp_path / "lines"
    assert faults(play_match([stdio_bot(f"open({str(log)!r}, 'a').write(line)"), house("greedy")], 2)) == []
    first = json.loads(log.read_text().splitlines()[0])
    assert (first["ends"], first["starts"][0]["seat"], first["decisions"][0]["snatched"]) == ([], 0, [])
    assert set(first["starts"][0]) == set(GameStart.DESCRIPTOR.fields_by_name)
    assert set(first["decisions"][0]) == set(Decision.DESCRIPTOR.fields_by_name)


def test_lines_that_are_no_message_go_to_the_log():
    record = play_match([stdio_bot("move = 'fold'"), house("greedy")], 1)[0]
    assert record.faults[0].kind == "illegal"
    assert record.faults[0].output.splitlines() == ["starting up", '{"debug": "hello"}', '{"hello": broken']


def test_a_flood_of_lines_or_one_endless_line_is_harmless():
    flood = "decision['id'] == 1 and print('x\\n' * 2_000_000 + '{' * 9_000_000)"
    assert faults(play_match([stdio_bot(flood), house("greedy")], 1)) == []


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("move = 7", "broke the protocol"),
        ("say(answers=5)", "broke the protocol"),
        (r"say(hello='\ud800')", "broke the protocol"),
        (r"say(answers='\ud800')", "broke the protocol"),
        ("sys.exit(4)", "status 4"),
    ],
)
def test_a_wrong_type_or_an_exit_is_a_crash(action, reason):
    records = play_match([stdio_bot(action), house("greedy")], 1)
    assert faults(records) == [(0, "lines", "crash"), (1, "lines", "crash")]
    assert reason.encode() in records[0].faults[0].reason.encode()


def test_a_bot_is_charged_for_lines_that_are_costly_to_read():
    program = """print('{"x": ["hello"' + ',[]' * 200_000 + ']}'); print('{"hello": {}}', flush=True); input()"""
    inbox = SimpleQueue()
    link = HostedBot("lines", [sys.executable, "-c", program], protocol="stdio").start(inbox.put)
    try:
        assert inbox.get().HasField("hello")
        assert wait_for(lambda: link.cpu_seconds() > link._process.tree.cpu_seconds(), "the reading to be booked")
    finally:
        link.close()
