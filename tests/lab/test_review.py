"""Reviews of games and of files. benchmarks/champion measures calibration and speed."""

import json
import random
import shlex
from dataclasses import replace
from statistics import correlation

import pytest

from arena import Move, Record, Rules
from arena.game.records import Fault
from arena.game.replay import game_before, replay
from arena.lab.review.game import review_game
from arena.lab.review.habits import DESCRIPTIONS, habit_of
from arena.lab.review.summary import Summary
from arena.native.game import python_game
from benchmarks.support.house_games import house_record
from tests.support.bots import DUEL
from tests.support.positions import ALL_RULES, position, random_record


def summary_of(records, seat=0, limit=10):
    summary = Summary(limit)
    for number, record in enumerate(records, 1):
        summary.add(number, review_game(record), seat)
    return summary.as_json()


@pytest.mark.parametrize("rules", ALL_RULES, ids=str)
def test_every_rule_set_is_reviewed_and_its_parts_add_up(rules):
    record = random_record(rules, 1)
    review = review_game(record)
    assert [str(reviewed.played) for reviewed in review.moves] == list(record.moves)
    assert sum(review.scores) == pytest.approx(rules.players / 2)
    for reviewed in review.moves:
        assert 0 <= reviewed.loss <= reviewed.chance <= 1.000001
        assert (reviewed.habit in DESCRIPTIONS) == (reviewed.loss > 0)
        assert reviewed.best in game_before(record, reviewed.move).legal_moves()
    report = summary_of([record])
    gained = report["gifts"] + report["luck"] + report["rest"] - report["loss"]
    assert report["score"] == pytest.approx(0.5 + gained, abs=0.001)
    assert sum(review.balance(seat).luck for seat in range(rules.players)) == pytest.approx(0, abs=0.001)
    for parts in (report["phases"], report["habits"]):
        assert sum(part["loss"] for part in parts) == pytest.approx(report["loss"], abs=0.002)


def with_other_hidden_cards(record, move, rng):
    """Return the game up to that move, with cards swapped that its seat has not seen, or None if they show."""
    deck, (first, second) = list(record.deck), rng.sample(range(len(record.deck)), 2)
    deck[first], deck[second] = deck[second], deck[first]
    other = Record(record.rules, tuple(deck), record.moves[: move + 1])
    if other.deck == record.deck or replay(other).status == "illegal":
        return None
    before, after = game_before(record, move), game_before(other, move)
    views = before.view(before.to_move), after.view(before.to_move)
    return other if len({(view.hand, view.history) for view in views}) == 1 else None


@pytest.mark.parametrize("rules", [DUEL, Rules("classic", 2), Rules.of("classic", 4, ["free-draw"])], ids=str)
def test_games_that_differ_only_in_what_a_seat_could_not_see_get_the_same_review_of_its_move(rules):
    rng, phases, next_cards_differed = random.Random(1), set(), 0
    record = house_record(rules, 3, ["counter"] * rules.players)
    for reviewed in review_game(record).moves[:40]:
        other = record
        for _ in range(40):
            other = with_other_hidden_cards(other, reviewed.move, rng) or other
        assert review_game(other).moves[reviewed.move] == reviewed
        if other is not record:
            phases.add(reviewed.phase)
            next_cards_differed += len({game_before(game, reviewed.move).deck[-1] for game in (record, other)}) - 1
    assert {"play", "draw", "take-or-leave"} <= phases
    assert next_cards_differed > 5


def test_the_champions_own_moves_lose_nothing_and_its_results_follow_its_luck():
    balances = [review_game(house_record(DUEL, seed, ["champion"] * 2)).balance(0) for seed in range(60)]
    assert {(balance.loss, balance.gifts) for balance in balances} == {(0, 0)}
    assert correlation([balance.luck for balance in balances], [balance.score for balance in balances]) > 0.3


def test_luck_evens_out_however_lopsided_the_play_is():
    report = summary_of(house_record(DUEL, seed, ["greedy", "champion"]) for seed in range(100))
    assert (report["score"] < 0.1, abs(report["luck"]) < 0.06) == (True, True), report["luck"]


def test_planted_blunders_come_out_at_the_top():
    """In every second game, the bot begins by laying all its jokers alone."""
    planted, records = set(), []

    def blunder(game, move):
        table = python_game(game.rules, game.deck, game.moves)
        if len(game.moves) == 0 and len(records) % 2:
            planted.add((len(records) + 1, 0))
            return "play" + " X" * table.hands[0].count(14)
        return move

    for seed in range(20):
        records.append(house_record(DUEL, seed, ["champion", "search"], blunder))
    report = summary_of(records, limit=100)
    assert {(mistake["game"], mistake["move"]) for mistake in report["mistakes"]} == planted
    assert report["habits"][0]["habit"] == "spends-jokers"


def test_a_weaker_bot_loses_more_against_the_same_opponent():
    losses = [
        summary_of(house_record(DUEL, seed, [bot, "search"]) for seed in range(40))
        for bot in ("champion", "search", "random")
    ]
    net = [report["net_loss"] for report in losses]
    assert net == sorted(net)


@pytest.mark.parametrize(
    ("hand", "played", "best", "habit"),
    [
        ("7 7 X", "play 7 7 X", "play 7 7", "ends-too-soon"),
        ("7 7 X", "play 7 7", "play 7 7 X", "misses-the-end"),
        ("2 7 X", "play 2 X", "play 7", "spends-jokers"),
        ("2 7 X", "play 7", "play 7 X", "hoards-jokers"),
        ("2 7 7", "play 2", "play 7 7", "misses-snatch"),
        ("2 7 7", "play 7 7", "play 2", "needless-snatch"),
        ("2 2 3", "play 2", "play 3", "splits-group"),
        ("2 2 3", "play 3", "play 2", "keeps-group-whole"),
        ("2 12", "play 2", "play 12", "misses-grab"),
        ("2 12", "play 12", "play 2", "needless-grab"),
        ("2 2 3", "play 2 2", "play 3", "too-large"),
        ("2 2 3", "play 3", "play 2 2", "too-small"),
        ("2 3", "play 3", "play 2", "too-high"),
        ("2 3", "play 2", "play 3", "too-low"),
        ("2 3", "draw 2", "draw 4+X", "leaves-joker"),
        ("2 3", "draw deck", "draw 2", "draws-blind"),
        ("2 3", "draw 4", "draw deck", "shuns-deck"),
        ("2 3", "draw 4", "draw 2", "new-number"),
        ("2 3", "draw 3", "draw 4+13", "leaves-pair"),
        ("2 3", "draw 4+13", "draw 3", "needless-pair"),
        ("2 3", "draw 2", "draw 4", "draws-low"),
        ("2 3", "draw 3", "draw 2", "draws-high"),
        ("2 3", "draw 4", "pass", "needless-draw"),
        ("2 3", "pass", "draw 2", "passes"),
        ("2 3", "take", "leave", "takes"),
        ("2 3", "discard", "reclaim", "discards"),
        ("2 3", "grab 4", "grab 2", "wrong-grab"),
    ],
)
def test_a_habit_is_the_first_difference_from_the_better_move(hand, played, best, habit):
    assert habit_of(position([hand, "1"], ["", "5 5"], npc="11"), Move(played), Move(best)) == habit


def test_the_stand_ins_moves_are_not_held_against_a_bot_that_forfeited():
    record = house_record(DUEL, 1, ["greedy", "counter"])
    whole, cut = review_game(record), review_game(replace(record, faults=(Fault(0, 9, "timeout"),)))
    assert cut.own_moves(0) == [reviewed for reviewed in whole.own_moves(0) if reviewed.move < 9] != []
    assert cut.balance(0).score == cut.own_moves(0)[-1].chance - cut.own_moves(0)[-1].loss
    assert cut.balance(1) == whole.balance(1)
    assert {move["seat"] for move in cut.as_json()["moves"] if move["move"] >= 9} == {1}
    assert review_game(replace(record, faults=(Fault(0, 0, "crash"),))).balance(0) is None


def lines(*tables):
    records = (replace(house_record(DUEL, seed, ["greedy", "counter"]), bots=bots) for seed, bots in enumerate(tables))
    return [record.to_json() for record in records]


def test_the_command_lists_the_worst_moves_first_with_commands_that_show_them(user):
    user.write("my games.jsonl", "\n".join(["# A comment", *lines(("a", "b"), *[("ada/bot", "b")] * 3)]))
    report = user.json("review", "my games.jsonl", "--bot", "bot", "--limit", 7)
    losses = [mistake["loss"] for mistake in report["mistakes"]]
    assert (report["bot"], report["games"], len(losses), losses) == ("ada/bot", 3, 7, sorted(losses, reverse=True))
    worst, printed = report["mistakes"][0], user.run("review", "my games.jsonl", "--bot", "ada/bot").stdout
    assert (
        Record.from_json(user.read("my games.jsonl").splitlines()[worst["game"]]).moves[worst["move"]]
        == worst["played"]
    )
    assert report["habits"][0]["description"] in printed
    command = next(line for line in printed.splitlines() if "arena replay" in line)
    shown = user.run(*shlex.split(command)[1:]).stdout
    assert f"Game {worst['game']} " in shown
    assert worst["best"] in shown.partition("legal")[2]
    assert {bot["bot"]: bot["games"] for bot in user.json("review", "my games.jsonl")["bots"]} == {
        "a": 1,
        "b": 4,
        "ada/bot": 3,
    }
    assert "--bot" in user.run("review", "my games.jsonl").stdout


def test_the_command_tells_of_forfeits_and_of_a_bot_that_never_moved(user):
    record = replace(house_record(DUEL, 1, ["greedy", "counter"]), faults=(Fault(0, 9, "error"), Fault(1, 0, "crash")))
    ran = user.run("review", "-", input=record.to_json())
    assert (ran.returncode, ran.stderr) == (1, 'left out "counter", which made no move of its own\n')
    assert "It forfeited 1." in user.run("review", "-", "--bot", "greedy", input=record.to_json()).stdout


def test_the_command_leaves_out_broken_games_and_keeps_the_others_numbers(user):
    good, illegal, unfinished = lines(*[("a", "b")] * 3)
    illegal, unfinished = (json.loads(line) for line in (illegal, unfinished))
    illegal["moves"][3], unfinished["moves"][5:] = "play 99", []
    user.write("games.jsonl", "\n".join([good[:50], json.dumps(illegal), good, json.dumps(unfinished)]))
    ran = user.run("review", "games.jsonl", "--bot", "a", "--limit", 99, "--json")
    assert (ran.returncode, [line[:15] for line in ran.stderr.splitlines()]) == (
        1,
        ["left out line 1", "left out line 2"],
    )
    assert {mistake["game"] for mistake in json.loads(ran.stdout)["mistakes"]} == {3, 4}


@pytest.mark.parametrize(
    ("content", "bot", "message"),
    [
        ([("greedy", "b")], "gredy", "did you mean greedy?"),
        ([("a", "b")], "nobody", 'it has "a", "b"'),
        ([("ada/bot", "bob/bot")], "bot", 'give one of "ada/bot", "bob/bot"'),
        ([], "a", "holds no moves"),
    ],
)
def test_the_command_says_why_it_has_nothing_to_review(user, content, bot, message):
    ran = user.run("review", user.write("games.jsonl", "\n".join(lines(*content))), "--bot", bot)
    assert (ran.returncode, ran.stdout, message in ran.stderr) == (2, "", True), ran.stderr
