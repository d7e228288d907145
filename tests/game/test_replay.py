"""Stepping through the positions of a record."""

from dataclasses import replace

import pytest

from arena import Game, Rules, position
from arena.errors import InputError
from arena.game.narration import narrate
from arena.game.records import Record
from arena.game.replay import Illegal, IllegalRecordError, game_before, redacted_for, replay, replay_positions
from tests.support.positions import random_record

RULES = Rules("classic", 2)
RECORD = random_record(RULES, 1)


def unshuffled(*moves):
    """Return a record in which seat 0 holds eight 1s and five 2s, and seat 1 three 2s, eight 3s and two 4s."""
    return Record(RULES, RULES.deck, moves)


def test_there_is_a_position_before_each_move_and_one_after_the_last():
    record = unshuffled("play 1", "play 3", "take")
    assert [(len(game.moves), game.to_move, game.phase) for game in replay_positions(record)] == [
        (0, 0, "play"),
        (1, 1, "play"),
        (2, 1, "take-or-leave"),
        (3, 0, "draw"),
    ]


def test_a_record_without_moves_has_just_the_deal():
    (game,) = replay_positions(unshuffled())
    assert game.hands == Game(RULES, RULES.deck).hands


def test_the_last_position_of_a_whole_game_has_the_recorded_result():
    *_, game = replay_positions(RECORD)
    assert game.over
    assert game.outcome() == (RECORD.scores, RECORD.places)


@pytest.mark.parametrize(
    ("bad_move", "reason"), [("play 9", '"play 9" is illegal, the hand holds no 9'), ("dance", '"dance" is not a move')]
)
def test_an_illegal_or_unreadable_move_is_reported_after_the_positions_before_it(bad_move, reason):
    record = unshuffled("play 1", bad_move, "take")
    positions = replay_positions(record)
    assert [next(positions).to_move for _ in range(2)] == [0, 1]
    with pytest.raises(IllegalRecordError, match=f"^the record goes wrong at move 1: {reason}") as raised:
        next(positions)
    assert replay(record) == Illegal(move=1, reason=raised.value.reason)


def test_the_game_before_a_move_needs_only_the_earlier_moves_to_be_legal():
    record = unshuffled("play 1", "play 9")
    assert game_before(record, 1).stacks == [[(1,)], []]
    with pytest.raises(IllegalRecordError, match="at move 1"):
        game_before(record, 2)
    with pytest.raises(InputError, match="the moves 0 to 1, and no move 3"):
        game_before(record, 3)


def test_a_seat_is_told_only_the_notes_on_its_own_moves():
    record = replace(unshuffled("play 1", "play 3", "take"), notes={0: "bait", 2: "mine", 3: "after the last move"})
    assert [redacted_for(record, seats).notes for seats in ([], [0], [1])] == [{}, {0: "bait"}, {2: "mine"}]


def test_a_turns_second_snatch_is_told_as_the_attackers_and_not_as_part_of_the_draw_before_it():
    game, told = position(hands=["9 1", "4", "4"], stacks=["", "5", "6"]), []
    for move in ("play 9", "take", "draw deck"):
        before = len(game.events)
        game.apply(move)
        told.append(narrate(game.events[before:], ["a", "b", "c"])[-1])
    assert told == ["That snatches 5 from b.", "a takes 5.", "a snatches 6 from c."]
