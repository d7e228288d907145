"""Real processes that misbehave. Only the bot at fault pays, and only for the games that it spoiled."""

import sys

import psutil
import pytest

from arena import Move, Rules
from arena.bots.greedy import Greedy
from arena.game.engine import Game
from arena.hosting.hosted_bot import HostedBot
from arena.reasons import Code, Reason
from arena.referee.live_game import FAULT_TEXT_LIMIT, NOTE_LIMIT
from tests.support.bots import faults, house, make_bot, play_match, seed_of


def in_one_game(action, deal=2):
    return f"if is_game(self, {seed_of(deal)}): {action}"


@pytest.mark.parametrize(
    ("action", "kind", "code", "reason"),
    [
        ("raise KeyError('oops')", "error", "raised", "KeyError: 'oops'"),
        ("return 'take'", "illegal", "illegal_move", '"take" is illegal, seat 0 must play a set'),
        ("return None", "illegal", "not_a_move", '"None" is not a move'),
        ("return '\\ud800' * 10**7", "illegal", "not_a_move", "is not a move"),
        ("sys.exit(3)", "crash", "bot_ended", "the bot exited with status 3"),
        ("os._exit(0)", "crash", "bot_ended", "the bot exited with status 0"),
    ],
)
def test_a_fault_forfeits_one_game_and_keeps_its_move_reason_and_output(tmp_path, action, kind, code, reason):
    bot = make_bot(tmp_path, in_one_game(f"print('last words'); {action}"))
    records = play_match([bot, house("greedy")], 4)
    assert faults(records) == [(4, "tester", kind)]
    (fault,) = records[4].faults
    assert (fault.move, records[4].places) == (0, (2, 1))
    assert reason in fault.reason
    assert (fault.code, str(fault.why)) == (code, fault.reason)
    assert "last words" in fault.output


def test_a_hard_crash_in_one_game_of_200_forfeits_that_game_alone(tmp_path):
    bot = make_bot(tmp_path, in_one_game("os.kill(os.getpid(), signal.SIGSEGV)", deal=57))
    records = play_match([bot, house("greedy")], 100)
    assert faults(records) == [(114, "tester", "crash")]
    assert records[114].faults[0].reason == "the bot was killed by SIGSEGV"
    undisturbed = play_match([make_bot(tmp_path), house("greedy")], 100)
    assert records[:114] + records[115:] == undisturbed[:114] + undisturbed[115:]


def test_a_crash_that_takes_a_new_instance_some_moves_to_repeat_is_pinned_on_its_game(tmp_path):
    bot = make_bot(tmp_path, in_one_game("self.moves == 3 and os._exit(1)"))
    assert faults(play_match([bot, house("greedy")], 20)) == [(4, "tester", "crash")]


def test_a_restarted_bot_gets_each_games_whole_history_again(tmp_path):
    checks = "assert view.history[0].kind == 'display' and len(view.unseen) >= view.deck_size\n"
    bot = make_bot(tmp_path, checks + in_one_game("len(view.stacks[0]) == 2 and os._exit(1)"))
    assert faults(play_match([bot, house("greedy")], 8)) == [(4, "tester", "crash")]


def test_greedy_finishes_a_forfeited_seat_and_the_others_keep_their_order(tmp_path):
    rules = Rules("classic", 3)
    record = play_match([make_bot(tmp_path, "1 / 0"), house("rusher"), house("random")], 1, rules)[0]
    game = Game(rules, record.deck)
    for move in map(Move.parse, record.moves):
        assert game.to_move != 0 or move is Greedy().choose(game.view(0))
        game.apply(move)
    assert record.places[0] == 3
    assert (record.places[1] < record.places[2]) == (record.scores[1] > record.scores[2])


def test_after_five_deaths_a_bot_forfeits_the_rest_and_is_not_started_again(tmp_path):
    starts = tmp_path / "starts"
    bot = make_bot(tmp_path, "os._exit(1)", f"open({str(starts)!r}, 'a').write('x')")
    records = play_match([bot, house("greedy")], 10)
    assert faults(records) == [(game, "tester", "crash") for game in range(20)]
    assert starts.read_text() == "xxxxx"
    assert "died 5 times" in records[-1].faults[0].reason
    assert records[-1].faults[0].why == Reason(Code.DIED_TOO_OFTEN, deaths=5, how=Reason(Code.EXITED, status=1))


def test_a_program_that_cannot_be_run_forfeits_everything():
    records = play_match([HostedBot("ghost", ["/no/such/program"]), house("greedy")], 1)
    assert faults(records) == [(0, "ghost", "crash"), (1, "ghost", "crash")]
    assert "cannot run /no/such/program" in records[0].faults[0].output


def test_flooding_stdout_and_stderr_is_harmless_and_only_a_clean_tail_is_kept(tmp_path):
    flood = "print('o' * 300_000); print('e' * 300_000, file=sys.stderr); self.note('n' * 9999)\n"
    bot = make_bot(tmp_path, flood + in_one_game(r"os.write(1, b'\x1b[2J\0\xff end'); 1 / 0", deal=0))
    records = play_match([bot, house("greedy")], 1)
    assert faults(records) == [(0, "tester", "error")]
    assert records[0].faults[0].output.endswith("eee\n[2J\ufffd end")
    assert len(records[0].faults[0].output) <= FAULT_TEXT_LIMIT
    assert set(records[1].notes.values()) == {"n" * NOTE_LIMIT}


RAW_CLIENT = """
import grpc, os, queue
from arena.v1.bot_pb2 import *
outgoing = queue.SimpleQueue()
def send(**fields): outgoing.put(FromBot(**fields).SerializeToString())
send(hello=Hello())
play = grpc.insecure_channel(os.environ["ARENA_ADDRESS"]).stream_stream("/arena.v1.Arena/Play")
for message in map(ToBot.FromString, play(iter(outgoing.get, None))):
    assert len(message.decisions) <= 1
    for decision in message.decisions:
        {}
"""


def raw_client(action):
    return HostedBot("raw", [sys.executable, "-c", RAW_CLIENT.format(action)])


def test_a_client_without_the_sdk_plays_one_game_at_a_time_by_default():
    bot = raw_client("send(answers=[Answer(id=decision.id, move=decision.legal[0].upper())])")
    assert faults(play_match([bot, house("greedy")], 2)) == []


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("send(answers=[Answer(id=999, move='take')])", "no decision 999 is open"),
        ("send(hello=Hello())", "a hello comes first, then only answers"),
        (r"outgoing.put(b'\xff\xff')", "not a FromBot message"),
        ("send(answers=[Answer(id=decision.id, move='x' * 2_000_000)])", "over 1 MiB"),
        ("send(answers=[Answer(id=decision.id, move='x' * 5_000_000)])", "the bot "),
        ("[send(answers=[Answer()] * 99_999) for _ in range(50)]", "no decision 0 is open"),
        ("outgoing.put(None)", "the bot "),
    ],
)
def test_breaking_the_protocol_is_a_crash(action, reason):
    records = play_match([raw_client(action), house("greedy")], 1)
    assert faults(records) == [(0, "raw", "crash"), (1, "raw", "crash")]
    assert reason in records[0].faults[0].reason


@pytest.mark.parametrize(
    ("crash_reason", "how"),
    [
        ('{"code": "exited", "parameters": {"status": 3}}', Reason(Code.EXITED, status=3)),
        ('{"code": "killed", "parameters": {"signal": "A\\u0000"}}', Reason(Code.KILLED, signal="A")),
        ('{"code": "from_a_later_release", "parameters": {}}', Reason(Code.CRASHED, how="fell over")),
        ("[" * 2000, Reason(Code.CRASHED, how="fell over")),
        ("", Reason(Code.CRASHED, how="fell over")),
    ],
    ids=["coded", "unprintable", "unknown", "deep", "none"],
)
def test_a_crash_that_a_client_reports_keeps_its_code_or_else_its_words(crash_reason, how):
    bot = raw_client(f"send(crashed='fell over', crash_reason={crash_reason!r})")
    assert play_match([bot, house("greedy")], 1)[0].faults[0].why == Reason(Code.BOT_ENDED, how=how)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (r"b'\0\0\0\2\xff\xff'", "not a FromBot message"),
        (r"b'\xff' * 2_000_000", "over 1 MiB"),
        (r"bytes(400)", "a hello comes first, then only answers"),
    ],
    ids=["no-message", "four-gigabytes", "empty"],
)
def test_a_python_bot_that_writes_to_the_sdks_socket_breaks_the_protocol(tmp_path, data, reason):
    setup = """
        import socket
        sockets, connect = [], socket.socket.connect
        socket.socket.connect = lambda self, address: sockets.append(self) or connect(self, address)
    """
    records = play_match([make_bot(tmp_path, f"sockets[0].sendall({data})", setup), house("greedy")], 1)
    assert faults(records) == [(0, "tester", "crash"), (1, "tester", "crash")]
    assert reason in records[0].faults[0].reason


def test_a_python_bot_starts_without_grpc(tmp_path):
    bot = make_bot(tmp_path, "import sys; self.note('grpc' in sys.modules)")
    assert set(play_match([bot, house("greedy")], 1)[0].notes.values()) == {"False"}


@pytest.mark.parametrize("protocol", ["plain", "grpc"])
def test_a_bot_that_opens_many_connections_does_not_use_up_our_descriptors(tmp_path, protocol):
    setup = """
        import socket
        def dial():
            connection = socket.socket(socket.AF_UNIX)
            if connection.connect_ex(os.environ["ARENA_ADDRESS"].removeprefix("unix:")) == 0:
                connection.recv(1)
            return connection
    """
    descriptors = []
    bot = make_bot(tmp_path, "if self.first: self.held = [dial() for _ in range(200)]; time.sleep(0.2)", setup)
    if protocol == "grpc":
        bot = HostedBot(bot.name, [sys.executable, "-m", "arena.sdk", bot.command[-1]])
    records = play_match([bot, house("greedy")], 1, on_tick=lambda _: descriptors.append(psutil.Process().num_fds()))
    assert faults(records) == []
    assert max(descriptors) < descriptors[0] + 30
