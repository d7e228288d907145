"""Drafts, and the way between the editor and a bot's versions."""

import io
import zipfile

import pytest

from arena.hosting.archive import pack
from arena.lab.starters import LANGUAGES, STARTERS, first_text, starter
from arena.service.workshop.drafts import MAX_DRAFTS
from arena.store.models import DraftRow, VersionRow
from tests.support.bots import BIGGEST
from tests.support.course import ok, refusal
from tests.support.stores import change, on_sqlite_only, rows
from tests.support.workshop import STARTER, Author


@pytest.fixture
def ada(site):
    return Author(site, None, site.member("ada"))


def save(author, source, earlier=None):
    return ok(author.send("drafts", source, **{key: earlier[key] for key in ("draft", "revision") if earlier}))


def stored(store):
    return [source.decode() for _, source in rows(store, DraftRow.id, DraftRow.source)]


def test_a_draft_comes_back_exactly_as_typed(ada):
    text = "\ufeff# 様子見 </script>\r\n\t\0 = '😀'  "
    saved = save(ada, text, save(ada, "earlier"))
    assert ok(ada.person.get(f"/workshop/drafts/{saved['draft']}"))["source"] == text
    assert ok(ada.person.get("/workshop/languages/python"))["source"] == text
    assert "様子見 </script>" not in ada.person.get("/workshop").text
    assert (save(ada, "", saved)["draft"], stored(ada.store)) == (saved["draft"], [""])


def test_two_windows_never_overwrite_each_other(ada):
    both = save(ada, "start")
    save(ada, "left", both)
    right = save(ada, "right", both)
    assert (right["beside"], stored(ada.store)) == (both["draft"], ["left", "right"])
    assert (save(ada, "right again", right)["beside"], stored(ada.store)) == (None, ["left", "right again"])


def test_a_save_that_is_repeated_is_made_once(ada):
    first = save(ada, "one")
    assert save(ada, "one") == first
    assert save(ada, "two", first) == save(ada, "two", first)
    assert stored(ada.store) == ["two"]


def test_one_windows_saves_may_be_lost_or_late(ada):
    def send(source, edits):
        return ok(ada.send("drafts", source, window="left", edits=edits))

    first, _ = send("one", 1), send("three", 3)
    late = send("two", 2)
    assert (late, stored(ada.store)) == ({"draft": first["draft"], "revision": None, "beside": None}, ["three"])
    assert ok(ada.send("drafts", "two, changed", draft=late["draft"], window="right", edits=1))["beside"]
    assert stored(ada.store) == ["three", "two, changed"]


def test_typing_over_most_of_a_draft_keeps_what_it_had(ada):
    saved = save(ada, f"{STARTER}# more", save(ada, STARTER))
    save(ada, "x", saved)
    assert stored(ada.store) == ["x", f"{STARTER}# more"]
    assert ok(ada.person.get("/workshop/languages/python"))["source"] == "x"


def test_teammates_read_each_others_drafts_and_change_only_their_own(course):
    ada, bob = (Author(course.site, None, course[name], course.query) for name in ("ada", "bob"))
    hers = save(ada, "hers")
    path = f"/workshop/drafts/{hers['draft']}{course.query}"
    assert ok(bob.person.get(path)) == {"language": "python", "source": "hers", "draft": None, "revision": None}
    assert path.replace("&", "&amp;") in ok(bob.person.get(f"/workshop/texts{course.query}"))["html"]
    save(bob, "his", hers)
    assert stored(course.store) == ["hers", "his"]
    assert {person.get(path).status_code for person in (course["cy"], course["tutor"], course.boss)} == {404}
    ok(course.boss.api("PUT", f"{course.path}/members/ada", json={"team": "blue"}))
    assert (ok(ada.person.get(path))["draft"], bob.person.get(path).status_code) == (hers["draft"], 404)


def test_a_draft_from_another_contest_opens_as_a_copy_for_its_author_alone(course):
    path = (
        f"/workshop/drafts/{save(Author(course.site, None, course['ada']), 'begun elsewhere')['draft']}{course.query}"
    )
    opened = ok(course["ada"].get(path))
    assert (opened["source"], opened["draft"], course["bob"].get(path).status_code) == ("begun elsewhere", None, 404)


def test_the_draft_that_was_changed_longest_ago_makes_room(ada):
    oldest = save(ada, "still in use")
    for number in range(MAX_DRAFTS - 1):
        save(ada, str(number))
    change(ada.store, DraftRow, saved_at=1)
    save(ada, "changed", oldest)
    save(ada, "one more")
    assert stored(ada.store) == ["changed", *map(str, range(1, MAX_DRAFTS - 1)), "one more"]


@on_sqlite_only
def test_saving_does_not_use_up_the_limit_on_other_changes(ada, monkeypatch):
    monkeypatch.setattr("arena_dashboard.rate_limits.CHANGES.rate", "2 per minute")
    for number in range(3):
        save(ada, str(number))
    ok(ada.send("runs"))


@on_sqlite_only
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_submitted_text_is_one_version_and_opens_again(ada, language):
    text = f"{first_text(language)}\n\n"
    urls = {ok(ada.send("submissions", text, language=language, name="試作"))["url"] for _ in range(2)}
    assert (len(urls), rows(ada.store, VersionRow.number)) == (1, [(1,)])
    opened = ok(ada.person.get("/workshop/bots/ada/試作/versions/1"))
    assert (opened["language"], opened["source"]) == (language, text)


@on_sqlite_only
def test_an_upload_opens_if_it_has_one_file_of_code_that_is_text(ada, site):
    def opened(content, filename):
        report = ok(ada.person.upload(content, filename))
        site.give_verdict(report["bot"], report["number"])
        return ada.person.get(f"/workshop/bots/{report['bot']}/versions/{report['number']}")

    assert opened(BIGGEST.encode("utf-16"), "notepad.py").json["source"] == BIGGEST
    assert opened(pack(starter("python")), "new.zip").json["source"] == starter("python")["bot.py"].decode()
    assert "not saved as UTF-8" in refusal(opened(f"# 様子見\n{BIGGEST}".encode("cp932"), "old.py"))[1]
    assert "several files" in refusal(opened(pack({"bot.py": BIGGEST.encode(), "data.txt": b"1"}), "two.zip"))[1]
    assert "256 KiB" in refusal(opened(BIGGEST + "#" * 300_000, "large.py"))[1]


@on_sqlite_only
@pytest.mark.parametrize("name", STARTERS)
def test_any_starter_can_be_downloaded_by_anyone(site, name):
    with zipfile.ZipFile(io.BytesIO(site.visitor().get(f"/workshop/starters/{name}.zip").data)) as archive:
        assert sorted(archive.namelist()) == sorted(STARTERS[name][1])
