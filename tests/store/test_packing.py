import struct
from dataclasses import replace
from itertools import chain

import pytest

from arena.rating.sums import Sums
from arena.rating.tally import Placing, Tally
from arena.store.packing import UnknownLayoutError, pack_meetings, pack_sums, unpack_meetings, unpack_sums


def tally_of(seats):
    order = tuple(range(seats))
    game = Placing(tuple(seat + 1 for seat in order), (False,) * seats, tuple(9 - seat for seat in order), order)
    return Tally.of_deal("abcde"[:seats], [game]).timed([(3, 0.5)] * seats)


def test_the_bytes_of_a_match_are_those_that_arenas_have_stored():
    sums = {"points": [10], "products": [11], "forfeits": [12, 13], "scores": [14, -15], "moves": [16, 17]}
    sums |= {"microseconds": [18, 19], "sittings": [20, 21, 22, 23], "firsts": [24, 25, 26, 27]}
    stored = struct.pack("<24q", 1, 2, 7, 8, 2, 5, *chain(*sums.values()))
    tally = replace(tally_of(2), games_per_deal=2, deals=5, **sums)
    assert pack_sums([7, 8], tally) == stored, "another layout needs a new number and a migration"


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


def test_meetings_come_back_by_the_opponents_key_and_say_their_layout():
    blob = pack_meetings(Sums.of([tally_of(3)]), [10, 20, 30])["b"]
    assert unpack_meetings(blob) == {10: (1, 0), 30: (1, 1)}
    assert unpack_meetings(blob, among=[30]) == {30: (1, 1)}
    for wrong in (blob[4:], b"\x63" + blob[1:]):
        with pytest.raises(UnknownLayoutError):
            unpack_meetings(wrong)
