"""A rating belongs to code, a place needs evidence, and an interval is for the number beside it."""

import pytest

from benchmarks import new_contest
from tests.support.course import Course, copy_of, ok
from tests.support.stores import new_tournament, on_sqlite_only, play_everything


def ranking(person, query=""):
    return {row["bot"]: row for row in ok(person.api("GET", f"/rankings{query}"))["standings"]}


def test_sixteen_lucky_games_take_no_place(quick_course):
    course = quick_course
    course.announce(bots=["greedy", "baiter", "rusher"], deals=60)
    course.announce(bots=[course.upload("ada", code=copy_of("counter")), "random"], deals=4)
    course.announce(bots=["red/bot", "greedy"], deals=4)
    course.play()
    rows = list(ranking(course.boss, course.query).values())
    assert ([row["rank"] for row in rows], rows[3]["bot"], rows[3]["games"]) == ([1, 2, 3, None, None], "red/bot", 16)
    assert "being measured" in course.boss.get(f"/rankings{course.query}").text
    assert course.boss.get(f"/rankings{course.query}&q=\uff52\uff55\uff53\uff48").text.count('href="/bots/rusher') == 1


def test_the_same_files_again_keep_their_rating_and_other_files_start_anew(quick_course):
    course = quick_course
    course.announce(bots=[course.upload("ada", code=copy_of("rusher")), "greedy"], deals=10)
    course.play()
    first = ranking(course.boss, course.query)["red/bot"]
    for person, name, code in ("bob", "bot", copy_of("rusher")), ("cy", "bot", copy_of("rusher")):
        course.upload(person, name, code)
    course.play()
    again = ranking(course.boss, course.query)
    assert [again["red/bot"][key] for key in ("version", "elo", "games")] == [2, first["elo"], 20]
    assert "blue/bot" not in again
    course.announce(bots=["red/bot", "greedy"], deals=10)
    course.play()
    assert ranking(course.boss, course.query)["red/bot"]["games"] == 40


def test_a_new_contest_has_the_house_bots_games_among_themselves_and_no_others(site, sandbox, copies_in_process):
    course = Course(site, sandbox)
    site.member("eve").upload(copy_of("counter"))
    site.give_verdict("eve/mybot", 1)
    ok(course.boss.api("POST", "/tournaments", json={"bots": ["eve/mybot", "greedy", "rusher"], "deals": 5}))
    course.announce(bots=["rusher", "baiter"], deals=1)
    course.play()
    games = {bot: row["games"] for bot, row in ranking(course.boss, course.query).items()}
    assert games == {"greedy": 10, "rusher": 12, "baiter": 2}


@on_sqlite_only
def test_a_field_that_is_tied_loosely_to_the_anchor_prints_wide_intervals(site):
    new_tournament(site.store, ["baiter", "rusher"], deals=300)
    new_tournament(site.store, ["baiter", "greedy"], deals=2)
    play_everything(site.store)
    margins = {bot: (row["high"] - row["low"]) / 2 for bot, row in ranking(site.visitor()).items()}
    assert (margins["greedy"], margins["baiter"] > 200, margins["rusher"] > 200) == (0, True, True)


@on_sqlite_only
def test_a_middling_bot_that_is_uploaded_again_and_again_is_never_ranked_first(settings, store):
    arena = new_contest.SimulatedArena(store, settings, seed=1)
    new_contest.first_lab(arena, students=2)
    ranks = new_contest.ranks_of_a_middling_bot(arena, uploads=5)
    assert (len(ranks), min(ranks) > 1) == (5, True)


def test_a_version_has_its_lead_over_the_one_before_with_an_interval_of_its_own(quick_course):
    course = quick_course
    for parent in ("rusher", "counter"):
        course.announce(bots=[course.upload("ada", code=copy_of(parent)), "baiter"], deals=50)
    course.announce(bots=["baiter", "greedy"], deals=2)
    course.upload("ada", code=copy_of("counter"))
    course.play()
    versions = ok(course["ada"].api("GET", f"/bots/red/bot{course.query}"))["versions"]
    same_files, second, first = (version["ratings"][0] for version in versions)
    lead = second["lead"]
    assert (first["lead"], same_files["lead"]) == (None, {"over_version": 2, "elo": 0, "low": 0, "high": 0})
    assert (lead["over_version"], lead["elo"]) == (1, pytest.approx(second["elo"] - first["elo"], abs=0.2))
    # The loose tie to the anchor blurs both ratings alike, and not the gap between them.
    assert 50 < lead["high"] - lead["low"] < 0.8 * (second["high"] - second["low"])
    assert f"{lead['elo']:+z.0f} ±" in course["ada"].get(f"/bots/red/bot{course.query}").text
