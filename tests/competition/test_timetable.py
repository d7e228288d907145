from datetime import datetime
from itertools import islice

import pytest

from arena.competition.timetable import Timetable
from arena.errors import InputError


def moment(text):
    return datetime.fromisoformat(text).timestamp()


NOW = moment("2030-01-01 12:00Z")


@pytest.mark.parametrize(
    ("at", "zone"),
    [
        ("2030-07-01 18:00", "Europe/Berlin"),
        (" 2030-07-01T12:00:00 ", " america/new york "),
        ("2030-07-01 16:00Z", "Asia/Tokyo"),
        ("2030-07-01T21:30+05:30", "utc"),
    ],
)
def test_a_start_is_read_in_its_time_zone_unless_it_has_an_offset(at, zone):
    assert Timetable(at, timezone=zone).first_start(NOW) == moment("2030-07-01 16:00Z")


@pytest.mark.parametrize(
    ("cron", "after", "slots"),
    [
        ("30 2 * * *", "2030-03-30 00:00Z", ["2030-03-30 02:30+01", "2030-03-31 03:00+02", "2030-04-01 02:30+02"]),
        ("0,30 2 * * *", "2030-03-31 00:00Z", ["2030-03-31 03:00+02", "2030-04-01 02:00+02"]),
        ("30 2 * * *", "2030-10-26 12:00Z", ["2030-10-27 02:30+02", "2030-10-28 02:30+01"]),
        ("30 2 * * *", "2030-10-27 02:10+01", ["2030-10-28 02:30+01"]),
        ("30 * * * *", "2030-10-27 02:00+02", ["2030-10-27 02:30+02", "2030-10-27 02:30+01", "2030-10-27 03:30+01"]),
    ],
)
def test_when_the_clocks_change_each_slot_comes_once(cron, after, slots):
    found = Timetable(cron=cron, timezone="Europe/Berlin").slots(moment(after))
    assert list(islice(found, len(slots))) == list(map(moment, slots))


def test_a_cron_range_that_runs_over_the_weeks_end_is_refused_with_its_remedy():
    with pytest.raises(InputError, match="write sat-sun as sat,sun"):
        Timetable(cron="0 18 * * sat-sun").first_start(0)
    assert Timetable(cron="0 18 * * sat,sun").first_start(0) == 2 * 86400 + 18 * 3600
