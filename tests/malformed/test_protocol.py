import json
import os
import sys
from dataclasses import dataclass
from queue import SimpleQueue

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.bots.greedy import Greedy
from arena.hosting.in_process import InProcessBot
from arena.hosting.stdio import StdioPipes
from arena.referee.link import MAX_MESSAGE_BYTES, Identity, how_it_crashed, read_from_bot
from arena.v1.bot_pb2 import Answer, FromBot, Hello, ToBot
from tests.malformed.inputs import assert_clear, damaged, examples, json_values, memory_under, mutated, spliced
from tests.support.bots import faults, play_match

TRUE = {"hello": {"max_games": 2}, "answers": [{"id": 1, "move": "take", "error": "e", "note": "n"}], "crashed": "c"}
KILLED = {"code": "killed", "parameters": {"signal": "\x1b[2J\0"}}
HELLO = b'{"hello": {}}\n'

words = spliced("play ", "draw ", "deck", "7 ", "take", "pass").map(lambda text: text.encode(errors="replace").decode())
numbers = st.integers(0, 6) | st.just(2**32 - 1)
answers = st.builds(Answer, id=numbers, move=words, error=st.just("") | words, note=words)
wire = st.binary(max_size=30) | damaged(FromBot(**TRUE).SerializeToString())
messages = st.one_of(
    st.builds(FromBot, answers=st.lists(answers, max_size=3)),
    st.builds(FromBot, hello=st.builds(Hello, max_games=numbers), answers=st.lists(answers, max_size=1)),
    st.builds(FromBot, crashed=words, crash_reason=st.just("") | mutated(KILLED, json_values(*KILLED)).map(json.dumps)),
    wire.map(read_from_bot),
)


@examples(200)
@given(wire)
def test_any_bytes_become_a_message_that_can_be_passed_on(data):
    message = read_from_bot(data)
    assert FromBot.FromString(message.SerializeToString()) == message
    assert all(isinstance(text, str) for a in message.answers for text in (a.move, a.error, a.note, message.crashed))


@pytest.mark.parametrize(
    "data", [b"\x7b" * 100_000, b"\x1a\x01\xff", bytes(MAX_MESSAGE_BYTES + 1)], ids=["deep", "not-utf-8", "huge"]
)
def test_bytes_that_are_no_message_are_a_crash(data):
    assert read_from_bot(data).crashed.startswith("broke the protocol")


def printed(*pieces):
    """Return the messages in a bot's output, and how it broke the protocol, or None if it did not."""
    heard, ending = [], SimpleQueue()
    pipes = StdioPipes(heard.append, ending.put, lambda _: None)
    try:
        with open(pipes.bot_stdout, "wb") as stdout:
            stdout.writelines(pieces)
    except BrokenPipeError:
        pass
    finally:
        os.close(pipes.bot_stdin)
        pipes.close()
    return heard, ending.get(timeout=20)


@examples(200)
@given(
    mutated(TRUE, json_values(*TRUE, "id", "move", "max_games", "maxGames", "[a.b]")).map(json.dumps).map(str.encode)
    | damaged(json.dumps(TRUE).encode())
)
def test_any_line_is_a_message_or_output_or_ends_the_stream_with_the_reason(line):
    heard, reason = printed(line, b"\n", HELLO)
    if reason is None:
        assert heard[-1] == FromBot(hello={})
    else:
        assert_clear(reason)
        assert str(reason).startswith("broke the protocol: ")


@pytest.mark.parametrize("template", ['{"hello": %s}', '{"crashed": %s}', '{"answers": [{"id": %s}]}'])
def test_a_value_nested_to_any_depth_does_not_stop_the_reader(template):
    for depth in range(sys.getrecursionlimit() - 30, sys.getrecursionlimit()):
        _, reason = printed((template % ("[" * depth + "]" * depth)).encode(), b"\n")
        if reason is not None:
            assert_clear(reason)


def test_a_line_without_end_takes_little_memory_and_no_part_of_it_is_a_message():
    with memory_under(8):
        assert printed(b"x", *[b" " * 2**16] * 1000, b'{"crashed": "no"}\n', HELLO) == ([FromBot(hello={})], None)


@pytest.mark.parametrize("size", [MAX_MESSAGE_BYTES, 3 * MAX_MESSAGE_BYTES])
def test_a_message_over_the_limit_is_refused_as_over_grpc(size):
    reason = how_it_crashed(read_from_bot(bytes(MAX_MESSAGE_BYTES + 1)))
    assert printed(b'{"answers": [{"note": "', b"x" * size, b'"}]}\n') == ([], reason)


@dataclass
class Babbler:
    """Plays properly, but says the script's messages first: one list at each start and each turn."""

    script: list
    name = "babbler"
    keeps_process = False
    identity = Identity()
    lag_allowance = None

    def start(self, deliver):
        self.deliver = deliver
        self.say(FromBot(hello=Hello(max_games=2)))
        return self

    def send(self, message):
        if (message := ToBot.FromString(message)).decisions:
            self.say(FromBot(answers=[Answer(id=asked.id, move=asked.legal[-1]) for asked in message.decisions]))

    def say(self, proper):
        for message in [*(self.script.pop(0) if self.script else []), proper]:
            self.deliver(message)

    def cpu_seconds(self):
        return 0

    def asleep(self):
        return True

    def advice(self, kind, reason):
        return None

    def output(self):
        return ""

    def close(self):
        pass

    hang_up = close


@examples(30)
@given(st.lists(st.just([]) | st.lists(messages, max_size=3), min_size=1, max_size=8))
def test_whatever_a_bot_says_the_match_ends_and_only_that_bot_pays(script):
    records = play_match([Babbler(list(script)), InProcessBot("greedy", Greedy)], 2, clock="none")
    assert {name for _, name, _ in faults(records)} <= {"babbler"}
    for fault in (fault for record in records for fault in record.faults):
        assert not {"\0", "\x1b"} & set(fault.reason + str(fault.why))
