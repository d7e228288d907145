"""A team is told why it forfeited games that it may not see, and learns nothing of their cards."""

import pytest

from tests.support.bots import bot_text
from tests.support.course import ok
from tests.support.stores import on_sqlite_only

SMUGGLER = "if view.time_left > 6: raise IndexError(f'smuggled {view.hand}')"


@on_sqlite_only
@pytest.mark.parametrize(
    ("on_choose", "cause", "traceback"),
    [
        (SMUGGLER, "raising an error", ['File "bot.py", line 20', "raise IndexError(f", "\nIndexError"]),
        ("if view.time_left > 6: print('smug' + 'gled', view.hand, flush=True); os._exit(3)", "crashing", []),
    ],
    ids=["error", "crash"],
)
def test_it_sees_its_forfeits_and_its_own_traceback(playing_course, on_choose, cause, traceback):
    course = playing_course
    course.upload("ada", code=bot_text(on_choose), passed=None, rules="duel")
    course.play()
    number = course.announce(bots=["greedy"], pass_mark=0.5, clock="10+0.1", audience="own", deals=1)
    course.play()
    (result,) = course.tournament(number, course["bob"])["teams"]
    assert result["reason"].startswith("2 of 2 games were forfeited, and it won 0.00%")
    assert [part for part in (cause, *traceback) if part not in result["fault"]] == []
    assert ok(course["ada"].api("GET", f"{course.path}/team"))["marks"][0]["result"]["fault"] == result["fault"]
    for page in (f"/tournaments/{number}", f"{course.path}/team"):
        text = course["ada"].get(page).text
        assert (cause in text, "smuggled (" in text, cause in course["cy"].get(page).text) == (True, False, False)
