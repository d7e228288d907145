"""The SDK's side of the protocol, as scripted conversations."""

import random
import subprocess
import sys

import pytest

from arena import Bot
from arena.sdk import conversation
from arena.sdk.conversation import Conversation
from arena.sdk.loader import BotLoadError, load_bot
from arena.v1.bot_pb2 import Decision, GameEnd, GameStart, ToBot


def start(game, **fields):
    return GameStart(game=game, rules="classic", players=2, **fields)


def decision(number, game, **fields):
    return Decision(id=number, game=game, phase="take-or-leave", legal=["take", "leave"], **fields)


def answers(talk, **message):
    return [answer for reply in talk.replies(ToBot(**message)) for answer in reply.answers]


def test_each_game_has_its_own_instance_with_a_seeded_rng():
    class Counting(Bot):
        def __init__(self):
            self.roll, self.moves = self.rng.random(), 0

        def choose(self, view):
            self.moves += 1
            self.note(f"{self.roll} {self.moves}")
            return view.legal[0]

    talk = Conversation(Counting)
    first = answers(talk, starts=[start(1, seed=5), start(2, seed=6)], decisions=[decision(1, 1), decision(2, 2)])
    second = answers(talk, decisions=[decision(3, 1)])
    five, six = random.Random(5).random(), random.Random(6).random()
    assert [(a.id, a.move, a.note) for a in first + second] == [
        (1, "take", f"{five} 1"),
        (2, "take", f"{six} 1"),
        (3, "take", f"{five} 2"),
    ]


def test_an_exception_is_reported_for_its_game_alone_without_the_arenas_frames():
    class Fragile(Bot):
        def choose(self, view):
            return view.legal[view.seat * 9]

    starts, decisions = [start(1, seat=1), start(2)], [decision(1, 1), decision(2, 2)]
    failed, fine = answers(Conversation(Fragile), starts=starts, decisions=decisions)
    assert "IndexError" in failed.error
    assert "sdk/conversation.py" not in failed.error
    assert (fine.move, fine.error) == ("take", "")


def test_a_bot_gets_the_history_the_time_left_and_the_result():
    seen = []

    class Watcher(Bot):
        def choose(self, view):
            seen.append(view)
            return "take"

        def game_over(self, outcome):
            seen.append(outcome)

    talk = Conversation(Watcher)
    answers(talk, starts=[start(1, bank=5)], decisions=[decision(1, 1, events=["1 draw 9"], time_left=4)])
    answers(talk, decisions=[decision(2, 1, events=["1 take 5 X", "1 play 9"])])
    answers(talk, ends=[GameEnd(game=1, scores=[3, -2], places=[1, 2])])
    early, late, outcome = seen
    assert (late.known[1], early.known[1]) == ((5, 14), (9,))
    assert [str(event) for event in late.history] == ["1 draw 9", "1 take 5 X", "1 play 9"]
    assert (early.time_left, len(early.history), outcome.scores) == (4, 1, (3, -2))


def test_answers_are_sent_as_they_come_when_thinking_takes_time(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(conversation.time, "monotonic", lambda: now[0])

    class Slow(Bot):
        def choose(self, view):
            now[0] += 0.011
            return "take"

    message = ToBot(starts=[start(n) for n in range(5)], decisions=[decision(n, n) for n in range(5)])
    assert [len(reply.answers) for reply in Conversation(Slow).replies(message)] == [2, 2, 1]


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "dont_write_bytecode", False)

    def load(text):
        (tmp_path / "bot.py").write_text("from arena import Bot\n" + text)
        return load_bot(str(tmp_path / "bot.py"))

    return load


def test_a_base_class_or_an_imported_bot_is_not_mistaken_for_the_bot(load):
    text = "from arena.bots.greedy import Greedy\nclass Base(Greedy): pass\nclass Mine(Base): pass\nAlias = Mine"
    assert load(text).__name__ == "Mine"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("class A(Bot): pass\nclass B(Bot): pass", r"several Bot classes \(A, B\)"),
        ("class A(Bot):\n  def chose(self, view): pass", "has no method choose"),
        ("class A(Bot):\n  max_games = 0\n  def choose(self, view): pass", "max_games must be"),
    ],
)
def test_a_file_without_one_usable_bot_says_why(load, text, cause):
    with pytest.raises(BotLoadError, match=cause):
        load(text)


def test_importing_arena_loads_nothing_heavy():
    code = "import arena, sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"celery", "flask", "sqlalchemy", "numpy", "grpc", "google.protobuf"} & set(loaded)


class Batched(Bot):
    sizes = None

    @classmethod
    def choose_batch(cls, bots, views):
        cls.sizes.append(len(views))
        for bot, view in zip(bots, views, strict=True):
            bot.note(f"{bot.rng.random() / view.deck_size:.3f}")
        return [view.legal[1] for view in views]


def ask_in_batches(games, empty_deck=None, **clock):
    Batched.sizes = []
    decisions = [decision(n, n, deck_size=int(n != empty_deck)) for n in range(1, games + 1)]
    message = ToBot(starts=[start(n, seed=n, **clock) for n in range(1, games + 1)], decisions=decisions)
    return [list(reply.answers) for reply in Conversation(Batched).replies(message)]


def test_a_batch_has_each_games_own_instance_and_never_more_than_half_the_bank_can_pay_for():
    (together,) = ask_in_batches(60)
    assert [(a.id, a.move, a.note) for a in together] == [
        (n, "leave", f"{random.Random(n).random():.3f}") for n in range(1, 61)
    ]
    assert list(map(len, ask_in_batches(60, bank=5, increment=0.1))) == Batched.sizes == [25, 25, 10]


def test_a_batch_that_fails_costs_only_the_guilty_game():
    failed = {a.id: "ZeroDivision" in a.error for reply in ask_in_batches(3, empty_deck=2) for a in reply}
    assert (failed, Batched.sizes) == ({1: False, 2: True, 3: False}, [3, 1, 1, 1])


def test_a_subclass_that_overrides_choose_is_asked_by_it_and_can_fall_back_on_the_batch():
    class Child(Batched):
        def choose(self, view):
            return f"{super().choose(view)}!"

    Batched.sizes = []
    assert answers(Conversation(Child), starts=[start(1)], decisions=[decision(1, 1, deck_size=1)])[0].move == "leave!"
