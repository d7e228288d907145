import pytest

from tests.support.course import ok, refusal
from tests.support.stores import on_sqlite_only


@on_sqlite_only
def test_markdown_is_shown_and_html_and_scripts_stay_text(course):
    text = "# Rules\n\n**Bold** <script>alert(1)</script> [x](javascript:alert(1)) ![y](http://example.org/y)\n\n|a|\n|-:|\n|b|"
    ok(course.boss.api("PATCH", course.path, json={"text": text}))
    ok(course["tutor"].api("POST", f"{course.path}/notices", json={"text": "<b>Due</b> on *Friday*"}))
    page = course["ada"].get(course.path).text.partition("<main")[2]
    for wanted in (
        "<h2>Rules</h2>",
        "<strong>Bold</strong> &lt;script&gt;",
        "&lt;b&gt;Due&lt;/b&gt; on <em>Friday</em>",
        "<td>b</td>",
        "<time",
    ):
        assert wanted in page
    assert [part for part in ("<script", 'href="javascript', "<img", "style=") if part in page] == []


@on_sqlite_only
def test_the_longest_text_fits_through_the_form_in_any_script(course):
    for length, status in (10_000, 302), (10_001, 400):
        assert course.boss.post(f"{course.path}/staff", text="あ" * length).status_code == status


@pytest.mark.parametrize(("slug", "complaint"), [("Course", "already"), ("a/b", "bad slug"), ("", "bad slug")])
@on_sqlite_only
def test_a_slug_is_plain_and_unique(course, slug, complaint):
    assert complaint in refusal(course.boss.api("POST", "/contests", json={"slug": slug}))[1]


def test_an_archived_contest_can_be_read_and_nothing_new_happens_in_it(course):
    number = course.announce(bots=["greedy", "random"])
    ok(course.boss.api("PUT", f"/ladders{course.query}", json={"target": 30}))
    assert (
        f"tournament {number} is not over" in refusal(course.boss.api("PATCH", course.path, json={"archived": True}))[1]
    )
    ok(course.boss.api("POST", f"/tournaments/{number}/cancel"))
    ok(course.boss.api("PATCH", course.path, json={"archived": True}))
    assert ok(course["ada"].api("GET", f"/rankings{course.query}"))["ladder_target"] is None
    with pytest.raises(AssertionError, match="is archived"):
        course.upload("ada")
    with pytest.raises(AssertionError, match="is archived"):
        course.announce()
    ok(course.boss.api("PATCH", course.path, json={"archived": False}))
    assert course.upload("ada") == "red/bot"


@on_sqlite_only
def test_the_default_contest_stays_public_and_alone_it_shows_nobody_a_contest_or_a_team(site):
    boss, ada = site.member("boss", organiser=True), site.member("ada")
    assert "always public" in refusal(boss.api("PATCH", "/contests/default", json={"public": False}))[1]
    ada.upload()
    site.give_verdict("ada/mybot", 1)
    boss.api("POST", "/tournaments", json={"deals": 1})
    pages = (
        "/",
        "/tournaments",
        "/tournaments/1",
        "/bots",
        "/bots/ada/mybot",
        "/bots/ada/mybot/versions/1",
        "/submit",
        "/account",
    )
    for page in (*pages, "/workshop", "/rankings"):
        text = ada.get(page).text.lower()
        assert [word for word in ("contest", "team", "audience", "staff") if word in text] == [], page


@on_sqlite_only
def test_every_link_and_form_of_a_contests_pages_stays_in_that_contest(course):
    course.upload("ada")
    course.announce(bots=["greedy", "random"])
    course.play()
    for page in (
        f"/{course.query}",
        f"/bots/red/bot{course.query}",
        "/tournaments/1",
        "/matches/1",
        "/games/1/0/0",
        course.path,
    ):
        text = course["ada"].get(page).text
        assert f'href="/submit{course.query}"' in text
        assert [
            link
            for link in ('"/bots/greedy"', '"/bots/red/bot"', '"/rankings?rules=duel&amp;players=2"')
            if link in text
        ] == []
    assert "--contest course" in course["ada"].get(f"/submit{course.query}").text


@on_sqlite_only
def test_a_short_notice_cannot_make_a_huge_page(course):
    table = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "|b\n" * 250
    assert "characters of HTML" in refusal(course.boss.api("POST", f"{course.path}/notices", json={"text": table}))[1]


@on_sqlite_only
def test_bold_works_beside_japanese_brackets(course):
    ok(course.boss.api("POST", f"{course.path}/notices", json={"text": "締切は**「金曜日」**です。`**「`"}))
    assert "締切は<strong>「金曜日」</strong>です。<code>**「</code>" in course.boss.get(course.path).text


@on_sqlite_only
def test_a_contests_log_has_the_acts_on_its_members_accounts(course):
    course.site.member("eve")
    ok(course.boss.api("PUT", f"{course.path}/members/eve", json={}))
    ok(course.boss.api("POST", "/accounts/eve/suspend", json={"reason": "rude"}))
    assert "suspended" in ok(course.boss.api("GET", f"{course.path}/log"))["acts"][0]["act"]
