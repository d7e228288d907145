"""The front page, links that keep their pool, names that are guessed, and an owner's downloads."""

import re

from arena import Rules
from arena.game.records import Record
from tests.support.bots import bot_text
from tests.support.course import ok, refusal
from tests.support.stores import new_tournament, play_everything


def own_section(person, path="/"):
    return "".join(re.findall('<section class="own-work">.*?</section>', person.get(path).text, re.DOTALL))


def test_an_author_sees_their_bots_and_their_next_deadline_first(course):
    course.upload("ada")
    milestone = {"format": "milestone", "bots": ["greedy"], "pass_mark": 0.5}
    course.announce(bots=["greedy", "random"], at=course.time(3600), name="Not for them")
    first = course.announce(**milestone, at=course.time(86400), name="First")
    course.announce(**milestone, at=course.time(2 * 86400), name="Second")
    ok(
        course.boss.api(
            "POST", f"/tournaments/{first}/extensions", json={"team": "blue", "until": course.time(3 * 86400)}
        )
    )
    for path in ("/", "/contests/course", f"/{course.query}"):
        assert re.findall(">(First|Second|Not for them|red/bot)<", own_section(course["bob"], path)) == [
            "First",
            "red/bot",
        ]
    assert re.findall(">(First|Second|red/bot)<", own_section(course["cy"])) == ["Second"]
    assert ("deadline" in own_section(course.site.member("stranger")), own_section(course.site.visitor())) == (
        False,
        "",
    )
    page = course["bob"].get("/").text
    assert page.index("Your next deadline") < page.index("<h1")


def test_every_link_to_a_bot_keeps_the_pool_of_its_page(site):
    new_tournament(site.store, deals=1)
    new_tournament(site.store, deals=1, rules=Rules("classic", 2))
    play_everything(site.store)
    pool = "rules=classic&amp;players=2"
    for path in (
        "/rankings?rules=classic",
        "/tournaments/2",
        "/matches/2",
        "/games/2/0/0",
        "/bots/random?rules=classic",
    ):
        links = re.findall('href="/bots/greedy([^"]*)', site.visitor().get(path).text)
        assert set(links) == {f"?{pool}"}, path


def test_the_rankings_open_on_a_pool_that_has_games(site):
    new_tournament(site.store, deals=1, rules=Rules("classic", 2))
    play_everything(site.store)
    assert "<h1>Classic, 2 seats</h1>" in site.visitor().get("/rankings").text
    assert "<h1>Duel</h1>" in site.visitor().get("/rankings?rules=duel").text


def test_an_account_a_team_or_a_short_name_gets_the_bots_whole_name_suggested(course):
    course.upload("ada", "thrifty")
    course.upload("cy", "thrifty")
    course.upload("tutor", "mystery")

    def answer(person, typed):
        return refusal(person.api("GET", f"/games{course.query}&bot={typed}"))[1].partition(": ")[2]

    for typed in ("red", "RED", "ada", "ada/thrifty"):
        assert answer(course.boss, typed) == answer(course["bob"], typed) == "did you mean red/thrifty?"
    assert answer(course["dee"], "thrifty") == "did you mean blue/thrifty or red/thrifty?"
    # Who is in another team, and what staff have uploaded, stays hidden.
    assert [answer(course["dee"], typed) for typed in ("ada", "mystery", "tutor")] == ["", "", ""]
    milestone = course.announce(format="milestone", bots=["greedy"], pass_mark=0.5, at=course.time(3600))
    extension = course.boss.api(
        "POST", f"/tournaments/{milestone}/extensions", json={"team": "cy", "until": course.time(7200)}
    )
    assert refusal(extension)[1] == "cy gets this mark with the team blue: name that team"


def test_a_download_has_the_notes_of_the_readers_own_team_and_of_no_other(playing_course):
    course = playing_course
    for name in ("ada", "cy"):
        course.upload(name, code=bot_text(f"self.note({name!r})"))
    number = course.announce(bots=["red/bot", "blue/bot"], deals=1)
    course.play()

    def notes(person, path):
        return {note for line in person.get(path).text.splitlines() for note in Record.from_json(line).notes.values()}

    whole, own = f"/api/v1/tournaments/{number}/records", f"/bots/red/bot/games.jsonl{course.query}"
    assert [notes(person, whole) for person in (course["bob"], course["dee"], course.boss)] == [{"ada"}, set(), set()]
    assert notes(course["bob"], own) == {"ada"}
    page = course["bob"].get(f"/bots/red/bot{course.query}").text
    assert all(text in page for text in (own, "self.note(", "arena games"))
