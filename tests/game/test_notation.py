import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Move
from arena.game.cards import NotationError


@pytest.mark.parametrize(
    ("typed", "spelling"),
    [
        ("PLAY x 7  7", "play 7 7 X"),
        (" play\tX x\n", "play X X"),
        ("Draw DECK", "draw deck"),
        ("draw 13 + 3", "draw 3+13"),
        ("draw x+13", "draw 13+X"),
        ("Take ", "take"),
        ("grab  5", "grab 5"),
    ],
)
def test_any_case_spacing_and_order_is_read_and_one_spelling_is_written(typed, spelling):
    assert str(Move.parse(typed)) == spelling


@pytest.mark.parametrize(
    "text",
    [
        "",
        "play",
        "play 7 8",
        "play 14",
        "play 0",
        "draw",
        "draw 3 13",
        "draw 3+4",
        "draw 3+",
        "grab X",
        "take 5",
        "fold",
    ],
)
def test_text_that_spells_no_move_is_refused(text):
    with pytest.raises(NotationError, match="is not a move"):
        Move.parse(text)


@given(st.text() | st.from_regex(r"(play|draw|grab)[ +xX0-9]{0,12}", fullmatch=True))
def test_any_text_is_a_move_or_a_short_printable_error(text):
    try:
        message = str(Move.parse(text))
    except NotationError as error:
        message = str(error)
    assert message.isprintable()
    assert len(message) < 800


def test_a_move_is_still_itself_after_copying_and_cannot_be_changed():
    move = Move.parse("play 7 X")
    assert copy.deepcopy(move) == pickle.loads(pickle.dumps(move)) == Move("play x 7") == move
    with pytest.raises(AttributeError):
        move.cards = (8,)
