import json

import pytest

from arena.errors import InputError
from arena.reasons import Code, Reason, reason_of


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


def test_an_error_shows_its_reason_in_words_and_gives_it_back_as_data():
    error = InputError(Reason(Code.RETIRED))
    assert (str(error), reason_of(error)) == ("it is retired", Reason(Code.RETIRED))
    assert reason_of(InputError("plain")) == Reason(Code.TEXT, text="plain")
