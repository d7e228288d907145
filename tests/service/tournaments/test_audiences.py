import pytest

from arena.store.models import TournamentRow
from tests.support.course import Course, ok, refusal
from tests.support.stores import change, new_tournament, on_sqlite_only, play_everything

HOUSE = ["greedy", "random", "rusher"]


@pytest.fixture
def public_course(site):
    return Course(site, public=True)


def what_is_seen(course, person, number):
    report = course.tournament(number, person)
    return {
        "standings": bool(report["standings"]),
        "seed": bool(report["seed"]),
        "records": person.api("GET", f"/tournaments/{number}/records").status_code == 200,
        "replay": person.api("GET", "/games/1/0/0").status_code == 200,
    }


def test_an_audience_only_widens_and_games_are_ranked_once_everyone_can_see_them(public_course):
    course, visitor = public_course, public_course.site.visitor()
    number = course.announce(bots=HOUSE, audience="staff")
    course.play()
    assert course.tournament(number, visitor)["seed_hash"] == course.tournament(number)["seed_hash"]
    for audience, readers in ("staff", 1), ("own", 1), ("members", 2), ("everyone", 3):
        for _ in range(2):
            assert ok(course.release(number, audience))["audience"] == audience
        seen = [
            set(what_is_seen(course, person, number).values()) for person in (course["tutor"], course["ada"], visitor)
        ]
        assert seen == [{True}] * readers + [{False}] * (3 - readers), audience
        assert ok(course.boss.api("GET", f"/rankings{course.query}"))["games"] == (12 if audience == "everyone" else 0)
    assert "only widens" in refusal(course.release(number, "members"))[1]


def test_released_games_give_the_same_ranking_and_profile_as_games_that_were_never_hidden(public_course):
    course, boss = public_course, public_course.boss
    other = Course(course.site, boss=boss, slug="other", class_list=None, public=True)
    for contest, audience in (course, "staff"), (other, "everyone"):
        number = contest.announce(bots=HOUSE, audience=audience, at=course.time(3600))
        change(course.store, TournamentRow, TournamentRow.id == number, secret="the same", starts_at=1)
        course.play()
        ok(boss.api("POST", f"/tournaments/{number}/disqualify", json={"bot": "rusher", "reason": "x"}))
    ok(course.release(1))
    hidden, in_the_open = (ok(boss.api("GET", f"/rankings/profile{each.query}&bot=greedy")) for each in (course, other))
    for profile in (hidden, in_the_open):
        for timing in ("seconds_per_move", "longest_move", "lowest_clock"):
            assert profile["standing"].pop(timing) is not None
    assert (hidden, hidden["standing"]["games"], hidden["style"]["games"]) == (in_the_open, 4, 8)


@on_sqlite_only
def test_with_the_audience_own_a_team_sees_its_standing_and_nothing_of_the_others(playing_course):
    course = playing_course
    number = course.announce(bots=[course.upload("ada"), course.upload("cy")], audience="own")
    course.play()
    for name, own in ("bob", ["red/bot"]), ("cy", ["blue/bot"]), ("dee", []):
        report = course.tournament(number, course[name])
        assert ([row["bot"] for row in report["standings"]], report["winners"], report["head_to_head"]) == (own, [], [])
    page = course["bob"].get(f"/tournaments/{number}").text
    assert ("Your result" in page, "blue/" in page) == (True, False)
    assert "blue/" not in course["bob"].api("GET", f"/tournaments/{number}/standings.csv?unplaced=true").text


def test_in_a_members_only_contest_the_members_are_everyone(course):
    number = course.announce(bots=HOUSE, audience="members")
    hidden = course.announce(bots=HOUSE, audience="staff")
    course.play()
    assert ok(course["ada"].api("GET", f"/rankings{course.query}"))["games"] == 12
    ok(course.boss.api("PATCH", course.path, json={"public": True}))
    visitor = course.site.visitor()
    assert [course.tournament(each, visitor)["games"] for each in (number, hidden)] == [12, 0]


def test_closing_a_contest_to_the_public_ranks_what_its_members_see(public_course):
    course = public_course
    course.announce(bots=HOUSE, audience="members")
    course.play()
    ok(course.boss.api("PATCH", course.path, json={"public": False}))
    course.play()
    assert ok(course["ada"].api("GET", f"/rankings{course.query}"))["games"] == 12


def test_a_public_tournament_does_not_give_away_the_seed_of_a_hidden_one(site):
    boss = site.member("boss", organiser=True)
    ok(boss.api("POST", "/tournaments", json={"bots": HOUSE, "deals": 1, "audience": "staff"}))
    play_everything(site.store)
    new_tournament(site.store, deals=1, seed=ok(boss.api("GET", "/tournaments/1"))["seed"])
    play_everything(site.store)
    assert ok(site.visitor().api("GET", "/tournaments/2"))["seed"] is None


@on_sqlite_only
def test_only_an_organisers_metrics_count_hidden_games(course):
    course.announce(bots=HOUSE)
    course.play()
    for token, games in (None, 0), (course["tutor"].token, 0), (course.boss.token, 12):
        text = course.site.visitor().client.get("/metrics", headers={"Authorization": f"Bearer {token}"}).text
        assert f'arena_games_total{{kind="tournament"}} {games}.0' in text
