import json

import pytest

from arena import Rules
from arena.competition.entered_games import EnteredGames
from arena.competition.pool import Pool
from arena.errors import InputError
from arena.reasons import Code, Moment, Named, Reason, reason_of
from arena.reasons.wording import Wording
from arena.referee.clock import parse_clock


def test_a_reason_is_stored_as_its_code_and_parameters_and_comes_back_equal():
    reason = Reason(Code.CANNOT_PLAY, bot="ada/zoë", why=Reason(Code.TOO_MANY_OF_ONE_ACCOUNT, limit=2))
    stored = json.loads(json.dumps(reason.as_json()))
    assert stored == {
        "code": "cannot_play",
        "parameters": {"bot": "ada/zoë", "why": {"code": "too_many_of_one_account", "parameters": {"limit": 2}}},
    }
    assert Reason.from_json(stored) == reason
    assert str(reason) == "ada/zoë cannot play: an account may enter 2, and its newest go first"


def test_a_stored_reason_follows_a_change_of_wording_and_still_compares_equal(monkeypatch):
    stored = Reason(Code.WORKER_LOST).as_json()
    monkeypatch.setattr(Code.WORKER_LOST, "template", "its worker has gone")
    assert (str(Reason.from_json(stored)), Reason.from_json(stored)) == (
        "its worker has gone",
        Reason(Code.WORKER_LOST),
    )


def test_braces_in_a_parameter_stay_text():
    assert str(Reason(Code.CANNOT_PLAY, bot="{why}", why="{0.__class__}")) == "{why} cannot play: {0.__class__}"


def test_a_missing_parameter_is_refused_when_the_reason_is_made_and_not_when_it_is_shown():
    with pytest.raises(TypeError, match="why"):
        Reason(Code.CANNOT_PLAY, bot="greedy")


def test_text_is_refused_where_the_words_need_a_number():
    with pytest.raises(TypeError, match="needs a number as seconds"):
        Reason(Code.NOT_CONNECTED, seconds="30")


def test_two_codes_cannot_share_a_name():
    with pytest.raises(TypeError, match="two codes are called RETIRED"):
        Wording("it has retired").__set_name__(Code, "RETIRED")


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (Moment(1_799_398_800, "Asia/Tokyo"), "2027-01-08 18:00 Asia/Tokyo"),
        (Pool(Rules("duel", 2)).as_reason(), "duel"),
        (
            Pool(Rules.of("classic", 4, "free-draw"), parse_clock("1+1")).as_reason(),
            "classic, 4 seats, free-draw, clock 1+1",
        ),
        (EnteredGames(players=(2, 3)).as_reason(), "duel, and classic at 2, 3 seats"),
        ((Named("bot", 7, "@2"), Moment(0)), "bot 7@2, 1970-01-01 00:00 UTC"),
    ],
)
def test_a_typed_parameter_comes_back_as_it_was_stored_and_words_itself(value, words):
    back = Reason.from_json(json.loads(json.dumps(Reason(Code.TEXT, text=value).as_json())))
    assert (back.parameters["text"], str(back)) == (value, words)


def test_an_error_shows_its_reason_in_words_and_gives_it_back_as_data():
    error = InputError(Reason(Code.RETIRED))
    assert (str(error), reason_of(error)) == ("it is retired", Reason(Code.RETIRED))
    assert reason_of(InputError("plain")) == Reason(Code.TEXT, text="plain")
