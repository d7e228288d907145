"""The catalogues, the choice of a language, and messages in Japanese."""

import pickle
import shutil
from copy import deepcopy
from string import Formatter

import pytest
from babel.messages.pofile import read_po, write_po

from arena.errors import InputError
from arena.messages import Message, counted
from arena.reasons import Code, Reason
from arena_dashboard.translations import catalogues
from arena_dashboard.translations.extraction import problems_of, texts_in_the_source, untranslatable_errors
from arena_dashboard.translations.wording import say, stored_phrase
from tests.support.site import PASSWORD
from tests.support.stores import new_tournament, on_sqlite_only, play_everything

pytestmark = on_sqlite_only
JAPANESE = {"Accept-Language": "ja,en-US;q=0.9"}


@pytest.fixture(scope="module")
def source():
    return texts_in_the_source()


def language_of(answer):
    return answer.text.partition('<html lang="')[2][:2]


def test_no_catalogue_has_a_missing_or_a_stale_entry(source, settings):
    assert "ja" in catalogues.languages()
    for code in catalogues.languages()[1:]:
        assert list(problems_of(catalogues.catalogue(code), source)) == [], (
            "run: python -m arena_dashboard.translations"
        )
    assert list(untranslatable_errors()) == [], "give these a template and its values, not an f-string"


def test_the_check_finds_what_is_missing_stale_or_would_break_a_page(source, settings):
    damaged = deepcopy(catalogues.catalogue("ja"))
    damaged.delete("Rankings")
    damaged.add("No longer used", "不要")
    damaged["Rules"].flags.add("fuzzy")
    damaged["Search"].string = '"><b>'
    damaged["Tokens"].string = "100%"
    damaged["row {row}: {problem}"].string = "{line}行目"
    assert sorted(problem.split()[0] for problem in problems_of(damaged, source)) == [
        *["missing:", "other", "other", "other", "stale:", "stale:"]
    ]


@pytest.mark.parametrize(
    ("header", "language"),
    [("", "en"), ("ja-JP", "ja"), ("en-GB,ja;q=0.8", "en"), ("de,ja;q=0.5", "ja"), ("ja;q=0", "en"), ("*", "en")],
)
def test_a_page_follows_the_browser(site, header, language):
    assert language_of(site.visitor().client.get("/rules", headers={"Accept-Language": header})) == language


def test_the_switch_outranks_the_browser_and_outlasts_a_login_and_a_logout(site):
    ada = site.member("ada")
    assert 'href="/rankings?q=x&amp;lang=ja"' in ada.get("/rankings?q=x").text
    assert language_of(ada.get("/rules?lang=ja")) == language_of(ada.get("/rules?lang=../x")) == "ja"
    ada.post("/logout")
    ada.post("/login", name="ada", password=PASSWORD)
    assert language_of(ada.get("/account")) == "ja"
    ada.get("/?lang=en")
    assert language_of(ada.client.get("/", headers=JAPANESE)) == "en"


def test_the_api_stays_english_and_the_routes_of_scripts_do_not(site):
    new_tournament(site.store, deals=1)
    play_everything(site.store)
    client = site.visitor().client
    for path, error, line in (
        ("/api/v1/games/1/{}/0", "no such game", " lays "),
        ("/games/1/{}/0/frames", "ありません", "出しました"),
    ):
        assert error in client.get(path.format(9), headers=JAPANESE).json["error"]
        assert line in client.get(path.format(0), headers=JAPANESE).json["frames"][1]["lines"][0]


def test_a_further_language_needs_only_a_catalogue(site, tmp_path, monkeypatch):
    shutil.copy(catalogues.FOLDER / "ja.po", tmp_path)
    german = read_po(iter([]), locale="de")
    german.add("How to play Abluxxen", "So geht Abluxxen")
    with (tmp_path / "de.po").open("wb") as file:
        write_po(file, german)
    monkeypatch.setattr(catalogues, "FOLDER", tmp_path)
    catalogues.languages.cache_clear()
    try:
        page = site.visitor().client.get("/rules", headers={"Accept-Language": "de-AT"}).text
        with site.app.test_request_context("/?lang=de"):
            assert say(Message("{games:,} games", games=1234)) == "1.234 games"
    finally:
        catalogues.languages.cache_clear()
    assert ("<h1>So geht Abluxxen</h1>" in page, ">日本語</a>" in page) == (True, True)


def test_english_that_was_stored_as_text_is_translated_and_what_people_typed_is_not(site):
    with site.app.test_request_context(headers=JAPANESE):
        assert stored_phrase('"play 7 X X" is illegal, the hand holds two jokers') == (
            "「play 7 X X」はルール違反です。手札の「ジョーカー」は2枚だけです"
        )
        assert stored_phrase(
            "the bot ran out of time on the clock 5+0.1 (if it has written its line, it must also flush stdout)"
        ) == ("ボットが持ち時間 5+0.1 を使い切りました（行を書いたあとは、標準出力のフラッシュも必要です）")
        assert say(Reason(Code.SET_LADDER, ladder="classic, 4 seats, free-draw, clock 1+1", target="off")) == (
            "ラダー（クラシック4人（free-draw）・持ち時間 1+1）の Elo の目標を「オフ」にしました"
        )
        assert (
            say(Reason(Code.EXTENSION_RUNS, at="2027-01-08 18:00 Asia/Tokyo"))
            == "延長の期限は 2027/01/08 18:00 Asia/Tokyo です"
        )
        typed = Reason(Code.TEXT, text="it is retired")
        assert say(Reason(Code.BARRED_BOT, bot="duel", why=typed)) == "duel を出場停止にしました：it is retired"
        for hostile in ("the bot " * 240, "x (" * 600, "{0.__class__} %(x)s", "a\n(b)"):
            assert stored_phrase(hostile).endswith(hostile[-4:])


def test_to_all_other_code_a_message_is_a_plain_english_string(settings):
    error = InputError("row {row}: {problem}", row=3, problem=InputError("{braces} stay"))
    assert str(error) == str(pickle.loads(pickle.dumps(error))) == "row 3: {braces} stay"
    assert [counted("{count} table", "{count:,} tables", count) for count in (1, 2000)] == ["1 table", "2,000 tables"]


def test_every_sentence_of_the_referee_is_recognised_whatever_the_format_of_its_numbers(source, site):
    from_the_referee = [
        entry.id for entry in source if any("/referee/" in path or "/relay" in path for path, _ in entry.locations)
    ]
    assert len(from_the_referee) > 10
    with site.app.test_request_context(headers=JAPANESE):
        for template in from_the_referee:
            message = Message(template, **{name: 30 for _, name, _, _ in Formatter().parse(template) if name})
            assert stored_phrase(message[:]) == say(message) != message


def test_a_form_takes_full_width_digits_and_its_errors_name_the_label(site):
    boss = site.member("boss", organiser=True)
    boss.get("/?lang=ja")

    def preview(**fields):
        return boss.post("/tournaments/new", bots="greedy\nrandom", **fields).text

    assert "200局" in preview(deals="\uff11\uff10\uff10", clock="\uff15\uff0b\uff11", cron="\uff10\u3000\uff19 * * *")
    assert "「ディール数」は1以上" in preview(deals="0")
    assert "（分の誤り）" in preview(cron="61 * * * *")
