"""What plays is what was entered at the deadline, on deals that nobody could know."""

import pytest

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.competition.timetable import Timetable, format_time
from arena.referee.clock import parse_clock
from arena.service.permissions import OPERATOR
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.control import control
from arena.service.tournaments.reports import report
from arena.store.models import ActivationRow, TournamentRow, VersionRow
from arena.store.now import now
from tests.support.bots import DUEL
from tests.support.stores import change, dispatch, new_tournament


def tomorrow(store):
    with store.read() as session:
        return Timetable(at=format_time(now(session) + 86400).removesuffix(" UTC"))


class Deadline:
    """An open tournament whose deadline passes while no scheduler runs."""

    def __init__(self, site):
        self.site, self.ada = site, site.member("ada")
        self.number = new_tournament(site.store, open=True, timetable=tomorrow(site.store))

    def upload(self, verdict=True, **fields):
        number = self.ada.upload(**fields).json["number"]
        if verdict:
            self.site.give_verdict("ada/mybot", number)

    def set(self, **changes):
        assert self.ada.api("PATCH", "/bots/ada/mybot", json=changes).status_code == 200

    def passes(self):
        store = self.site.store
        change(store, ActivationRow, since=ActivationRow.since - 60)
        change(store, VersionRow, created_at=VersionRow.created_at - 60)
        with store.read() as session:
            moment = now(session)
        change(store, TournamentRow, starts_at=moment - 30)

    def version_that_plays(self):
        dispatch(self.site.store, sandboxed=True)
        started = report(self.site.store, OPERATOR, self.number)
        assert started.state == "running"
        return {bot.bot: bot.version for bot in started.participants}.get("ada/mybot")


@pytest.fixture
def deadline(site):
    return Deadline(site)


def test_a_version_that_was_withdrawn_before_the_deadline_does_not_play(deadline):
    deadline.upload()
    deadline.upload()
    deadline.set(active_version=1)
    deadline.passes()
    deadline.upload()
    assert deadline.version_that_plays() == 1


def test_going_back_to_an_older_version_after_the_deadline_is_too_late(deadline):
    deadline.upload()
    deadline.upload()
    deadline.passes()
    deadline.set(active_version=1)
    assert deadline.version_that_plays() == 2


def test_an_upload_in_time_plays_though_its_verdict_came_later(deadline):
    deadline.upload()
    deadline.upload(verdict=False)
    deadline.passes()
    deadline.site.give_verdict("ada/mybot", 2)
    assert deadline.version_that_plays() == 2


def test_a_late_version_that_enters_other_games_does_not_take_the_bot_out(deadline):
    deadline.upload()
    deadline.passes()
    deadline.upload(rules="classic")
    assert deadline.version_that_plays() == 1


@pytest.mark.parametrize(
    ("out", "back"), [({"retired": True}, {"retired": False}), ({"rules": ["classic"]}, {"rules": ["duel"]})]
)
def test_a_bot_that_was_out_at_the_deadline_cannot_come_in_afterwards(deadline, out, back):
    deadline.upload()
    deadline.set(**out)
    deadline.passes()
    deadline.set(**back)
    assert deadline.version_that_plays() is None


def test_a_seed_that_a_cancellation_has_shown_is_never_rated_again(store):
    first = new_tournament(store, seed="S")
    control(store, OPERATOR, first, "cancel")
    assert report(store, OPERATOR, first).seed == "S"
    assert not report(store, OPERATOR, new_tournament(store, seed="S")).rated


def test_a_seed_is_used_up_for_every_clock(store):
    new_tournament(store, seed="S")
    other = announce(store, OPERATOR, TournamentRequest(Pool(DUEL, parse_clock("5+0.2")), Terms(1), seed="S"))
    assert [report(store, OPERATOR, number).rated for number in (1, other)] == [True, False]


def test_a_scheduled_tournament_is_unrated_once_another_shows_its_deals(store):
    later = new_tournament(store, seed="S", timetable=tomorrow(store))
    new_tournament(store, seed="S")
    assert not report(store, OPERATOR, later).rated
