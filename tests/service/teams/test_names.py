import pytest

from arena.errors import InputError
from arena.service.teams.names import checked_account_name, checked_team_name, skeleton
from tests.support.course import ok, refusal
from tests.support.site import PASSWORD
from tests.support.stores import on_sqlite_only


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("Zoe\u0308", "zoë"),
        ("たろう", "たろう"),
        ("\uff21\uff22\uff11", "ab1"),
        ("Юля", "юля"),
        ("محمد", "محمد"),
        ("हिन्दी", "हिन्दी"),
        ("J.Smith", "j.smith"),
        ("20231234", "20231234"),
    ],
)
def test_a_name_may_be_in_any_script(typed, stored):
    assert checked_account_name(typed) == stored


@pytest.mark.parametrize(
    "typed", ["a\u200bda", "a\u202eda", "a da", "a/b", "-ada", "ada.", "a\u3164", "🙂🙂", "x" * 31]
)
def test_what_is_invisible_or_would_break_an_address_is_no_name(typed):
    with pytest.raises(InputError, match="2 to 30 characters"):
        checked_account_name(typed)


def test_a_team_may_have_spaces_or_be_a_single_digit():
    assert [checked_team_name(typed) for typed in ("Red  Foxes", "7")] == ["red-foxes", "7"]


@pytest.mark.parametrize(
    ("one", "other"),
    [("ada", "\u0430d\u0430"), ("tom", "t\u03bfrn"), ("bill", "bi11"), ("bob", "b0b"), ("カード", "力一ド")],
)
def test_names_that_look_alike_have_one_skeleton(one, other):
    assert skeleton(one) == skeleton(other)


def test_names_that_only_resemble_each_other_do_not():
    names = ["ada", "ade", "zoe", "zoë", "s1", "s2", "s10", "s11", "たろう", "たるう"]
    assert len(set(map(skeleton, names))) == len(names)


@on_sqlite_only
def test_accounts_and_teams_share_their_names_and_an_account_in_any_script_can_upload(course):
    def register(name):
        return course.site.visitor().api("POST", "/accounts", json={"name": name, "password": PASSWORD})

    assert refusal(register("red")) == (400, "the name red is taken")
    assert "looks like one that is taken" in refusal(register("r\u0435d"))[1]
    ok(course.import_list("account,name,team\neve,,boss"))
    assert course.team_of("eve") == "boss-2"
    taro = course.site.member("たろう")
    assert ok(taro.upload())["bot"] == "たろう/mybot"
    assert "たろう/mybot" in course.site.visitor().get("/bots/たろう/mybot").text
