import pytest

from arena.rating.sums import Sums
from arena.rating.tally import Placing, Tally, widths
from arena.store import packing
from arena.store.packing import SUMS_LAYOUTS, UnknownLayoutError, pack_meetings, pack_sums, unpack_meetings, unpack_sums


def tally_of(seats):
    order = tuple(range(seats))
    game = Placing(tuple(seat + 1 for seat in order), (False,) * seats, tuple(9 - seat for seat in order), order)
    return Tally.of_deal("abcde"[:seats], [game]).timed([(3, 0.5)] * seats)


def test_the_newest_layout_holds_every_sum_of_a_tally():
    assert SUMS_LAYOUTS[max(SUMS_LAYOUTS)] == tuple(widths(2)), "add a layout to SUMS_LAYOUTS"


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_sums_come_back_as_they_were_packed(seats):
    tally, version_ids = tally_of(seats), list(range(7, 7 + seats))
    unpacked = unpack_sums([pack_sums(version_ids, tally)] * 2, seats)
    assert (unpacked.bots.tolist(), unpacked.numbers.tolist()) == ([version_ids] * 2, [tally.numbers()] * 2)


def test_a_blob_that_is_too_short_and_one_that_is_too_long_are_not_read_as_two_good_ones():
    blob = pack_sums([1, 2], tally_of(2))
    with pytest.raises(UnknownLayoutError):
        unpack_sums([blob[:-8], blob + bytes(8)], seats=2)


def test_a_blob_of_the_right_size_but_an_unknown_layout_or_another_table_size_is_refused():
    blob = pack_sums([1, 2], tally_of(2))
    for wrong in (b"\x63" + blob[1:], blob[:8] + b"\x03" + blob[9:], pack_sums([1, 2, 3], tally_of(3))):
        with pytest.raises(UnknownLayoutError):
            unpack_sums([blob, wrong], seats=2)


def test_layouts_can_be_mixed_and_a_sum_that_an_older_one_lacks_is_zero(monkeypatch):
    tally, newest = tally_of(2), SUMS_LAYOUTS[max(SUMS_LAYOUTS)]
    older = {1: tuple(name for name in newest if name not in ("moves", "microseconds"))}
    monkeypatch.setattr(packing, "SUMS_LAYOUTS", older)
    old_blob = pack_sums([1, 2], tally)
    monkeypatch.setattr(packing, "SUMS_LAYOUTS", older | {2: newest})
    unpacked = unpack_sums([pack_sums([3, 4], tally), old_blob], seats=2)
    assert unpacked.bots.tolist() == [[3, 4], [1, 2]]
    assert unpacked.numbers.tolist() == [tally.numbers(), tally.timed([(0, 0)] * 2).numbers()]


def test_meetings_come_back_by_the_opponents_key_and_say_their_layout():
    blob = pack_meetings(Sums.of([tally_of(3)]), [10, 20, 30])["b"]
    assert unpack_meetings(blob) == {10: (1, 0), 30: (1, 1)}
    assert unpack_meetings(blob, among=[30]) == {30: (1, 1)}
    for wrong in (blob[4:], b"\x63" + blob[1:]):
        with pytest.raises(UnknownLayoutError):
            unpack_meetings(wrong)
