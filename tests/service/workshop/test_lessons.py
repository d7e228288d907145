"""The steps' lessons, and the editor's reference."""

import pytest

from arena import Bot, Game, Move, Rules, View, position
from arena.lab.trials.steps import STEPS
from arena.referee.deals import Dealer
from arena.sdk.bot import new_instance
from arena.service.workshop.lessons import LESSONS, after_lessons
from arena_dashboard.manual import completions
from tests.support.course import Course
from tests.support.stores import on_sqlite_only


def bot_class(source):
    exec(source, names := {})
    return names["MyBot"]


def choices(source, step):
    view, kind = LESSONS[step].game().view(0), bot_class(source)
    return {new_instance(kind, seed).choose(view).text for seed in range(30)}


def test_every_step_has_a_lesson():
    assert tuple(LESSONS) == STEPS


@pytest.mark.parametrize("number", range(len(STEPS)), ids=STEPS)
def test_a_lessons_lines_make_the_bot_find_the_move_that_it_missed_before(number):
    step = STEPS[number]
    assert choices(after_lessons(*STEPS[:number]), step) != {LESSONS[step].better}
    assert choices(after_lessons(*STEPS[: number + 1]), step) == {LESSONS[step].better}


@pytest.mark.parametrize("steps", [*([step] for step in STEPS), STEPS], ids=" ".join)
@pytest.mark.parametrize("rules", [Rules("duel", 2), Rules("classic", 4, ("free-draw",))], ids=str)
def test_the_lines_play_whole_games_alone_and_together(steps, rules):
    bot, game = new_instance(bot_class(after_lessons(*steps)), 0), Game(rules, Dealer(rules, "lesson", 0).deck(0))
    while not game.over:
        game.apply(bot.choose(game.view(game.to_move)))
    assert len(game.moves) > 10


@on_sqlite_only
def test_a_course_can_switch_the_lessons_off_and_keeps_its_steps(site):
    course = Course(site, lessons=False)
    page = course["ada"].get("/workshop?contest=course").text
    assert (page.count("data-attempt"), "Collect what you have" in page, "view.snatched.value" in page) == (
        8,
        False,
        False,
    )
    course.boss.post("/contests/course/staff", title="Course")
    assert "Collect what you have" in course["ada"].get("/workshop?contest=course").text


@on_sqlite_only
@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_editor_completes_exactly_what_the_classes_have(site, language):
    def public(thing):
        return {name for name in dir(thing) if not name.startswith("_")}

    view = position(["1", "2"]).view(0)
    assert isinstance(view, View)
    with site.app.test_request_context(f"/?lang={language}"):
        site.app.preprocess_request()
        found = {owner: set(members) for owner, members in completions().items()}
    assert found == {"View": public(view), "Move": public(Move.parse("take")), "Bot": public(Bot())}
