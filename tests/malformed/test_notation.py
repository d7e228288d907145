import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Move, position
from arena.competition.timetable import Timetable
from arena.errors import InputError
from arena.game.cards import NotationError, format_cards, parse_cards
from arena.referee.clock import format_clock, parse_clock
from tests.malformed.inputs import assert_clear, examples, spliced, texts

CARDS = ("1 ", "7 ", "7 7 ", "13 ", "x ", "14 ", "+", "|")
cards = st.lists(st.sampled_from(["1", "2", "7", "7", "12", "13", "X"]), max_size=3).map(" ".join)


@examples(100)
@given(spliced("play ", "draw ", "grab ", "take", "deck", *CARDS))
def test_text_is_refused_or_is_a_move_that_reads_back(text):
    try:
        move = Move.parse(text)
    except NotationError as error:
        assert_clear(error)
    else:
        assert Move.parse(str(move)) is move


@examples(100)
@given(spliced(*CARDS))
def test_text_is_refused_or_is_cards_that_read_back(text):
    try:
        read = parse_cards(text)
    except NotationError as error:
        assert_clear(error)
    else:
        assert parse_cards(format_cards(read)) == read


@examples(100)
@given(spliced("5", "0", "3600", ".", "000001", "+", " ", "none") | st.from_regex(r"[\d.]{1,9}\+[\d.]{1,9}"))
def test_text_is_refused_or_is_a_clock_that_reads_back(text):
    try:
        control = parse_clock(text)
    except InputError as error:
        assert_clear(error)
    else:
        assert parse_clock(format_clock(control)) == control


cron_fields = st.sampled_from(["*", "1"]) | st.lists(
    st.sampled_from([*"*/,-#LW0125", "31", "fri", "feb"]), min_size=1, max_size=4
).map("".join)
moments = spliced("2030-03-31", "0001-01-01", "9999-12-31", " 02:30", "T23:59", "+23:59", "-23:59", "Z")


@examples(100)
@given(
    st.builds(Timetable, cron=st.lists(cron_fields, min_size=5, max_size=5).map(" ".join))
    | st.builds(Timetable, at=moments, timezone=st.sampled_from(["UTC", "Europe/Berlin"]) | texts)
)
def test_a_timetable_is_refused_or_starts_in_the_future(timetable):
    now = 1_890_000_000
    try:
        start = timetable.first_start(now)
    except InputError as error:
        assert_clear(error)
    else:
        assert start > now
        assert timetable.cron is None or timetable.in_words()


@st.composite
def written_positions(draw):
    """Mostly right, or the first check would refuse them all."""
    seats = draw(st.sampled_from([2, 2, 2, 3, 5, 0, 1, 6]))
    keys = {"hands": [draw(cards) + " 4" for _ in range(seats)]}
    wrong = cards | spliced(*CARDS)
    others = {
        "hands": st.lists(wrong, min_size=seats, max_size=seats),
        "stacks": st.lists(wrong, min_size=seats, max_size=seats + 1),
        "display": wrong,
        "deck": wrong,
        "npc": wrong,
        "options": st.lists(st.sampled_from(["free-draw", "jokers13"]) | texts, max_size=2),
        "turn": st.integers(-1, 6),
    }
    return keys | {key: draw(others[key]) for key in draw(st.lists(st.sampled_from(list(others)), max_size=4))}


@examples(100)
@given(written_positions(), st.randoms(use_true_random=True))
def test_a_position_is_refused_or_can_be_played_to_its_end(keys, rng):
    try:
        game = position(**keys)
    except (InputError, NotationError) as error:
        assert_clear(error)
        return
    while not game.over:
        game.apply(rng.choice(game.view(game.to_move).legal))
    assert len(game.outcome().scores) == len(keys["hands"])


@pytest.mark.parametrize("read", [Move.parse, parse_cards, parse_clock, lambda text: position([text, "1"])])
def test_a_huge_text_gets_a_short_refusal(read):
    with pytest.raises((InputError, NotationError)) as refusal:
        read("1" * 10**6)
    assert len(str(refusal.value)) < 300
