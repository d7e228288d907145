"""The catalogues, the choice of a language, and messages in Japanese."""

import pickle
import shutil
from copy import deepcopy

import pytest
from babel.messages.pofile import read_po, write_po

from arena import IllegalMoveError, Rules, position
from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.errors import InputError
from arena.game.frames import open_frames
from arena.game.records import Fault, Record
from arena.messages import Message, counted
from arena.reasons import Code, Moment, Reason, reason_of
from arena.referee.clock import parse_clock
from arena.service.permissions import OPERATOR
from arena.service.tournaments.announce import TournamentRequest, announce
from arena_dashboard.translations import catalogues
from arena_dashboard.translations.extraction import problems_of, texts_in_the_source, untranslatable_errors
from arena_dashboard.translations.wording import narrated, say
from tests.support.bots import bot_text
from tests.support.positions import random_record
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


def test_a_stored_reason_is_translated_with_its_typed_parameters_but_text_stays_as_it_is(site):
    def said(code, **parameters):
        return say(Reason.from_json(Reason(code, **parameters).as_json()))

    pool = Pool(Rules.of("classic", 4, "free-draw"), parse_clock("1+1"))
    with site.app.test_request_context(headers=JAPANESE):
        assert said(Code.SET_LADDER, ladder=pool.as_reason(), target=30) == (
            "ラダー（クラシック4人（free-draw）・持ち時間 1+1）の Elo の目標を「30」にしました"
        )
        assert said(Code.EXTENSION_RUNS, at=Moment(1_799_398_800, "Asia/Tokyo")) == (
            "延長の期限は 2027/01/08 18:00 Asia/Tokyo です"
        )
        for typed in ("it is retired", "{0.__class__} %(x)s"):
            why = Reason(Code.TEXT, text=typed)
            assert said(Code.BARRED_BOT, bot="duel", why=why) == f"duel を出場停止にしました：{typed}"
        assert said(Code.ENTERS_OTHER_GAMES, entered="classic at 3 seats") == "出場するのはclassic at 3 seatsだけです"


def test_to_all_other_code_a_message_is_a_plain_english_string(settings):
    error = InputError("row {row}: {problem}", row=3, problem=InputError("{braces} stay"))
    assert str(error) == str(pickle.loads(pickle.dumps(error))) == "row 3: {braces} stay"
    assert [counted("{count} table", "{count:,} tables", count) for count in (1, 2000)] == ["1 table", "2,000 tables"]


def test_a_replay_translates_a_fault_by_its_code_and_shows_one_without_a_code_as_it_is(site):
    with pytest.raises(IllegalMoveError) as illegal:
        position(hands=["7 X X", "4"], stacks=["", ""]).apply("play 7 X X X")
    late = Reason(Code.ADVISED, what=Reason(Code.OUT_OF_TIME, clock="5+0.1"), advice=Reason(Code.FLUSH_STDOUT))
    faults = (
        Fault(0, 0, "illegal", "English", **reason_of(illegal.value).as_json()),
        Fault(1, 1, "timeout", "English", **Reason(Code.BOT_ENDED, how=late).as_json()),
        Fault(2, 2, "crash", "the bot closed its stream"),
    )
    record = Record.from_json(random_record(Rules("classic", 3), 1, faults=faults).to_json())
    with site.app.test_request_context(headers=JAPANESE):
        frames = narrated(open_frames(record, record.names))
    assert [frame["fault"]["reason"] for frame in frames if "fault" in frame] == [
        "「play 7 X X X」はルール違反です。手札の「ジョーカー」は2枚だけです",
        "ボットが持ち時間 5+0.1 を使い切りました（行を書いたあとは、標準出力のフラッシュも必要です）",
        "the bot closed its stream",
    ]


@pytest.mark.slow
def test_a_bots_page_translates_its_latest_fault(site, sandbox):
    ada = site.member("ada")
    ada.upload(bot_text("return None"))
    site.give_verdict("ada/mybot", 1)
    announce(site.store, OPERATOR, TournamentRequest(Pool(Rules("duel", 2)), Terms(1), ["greedy", "ada/mybot"]))
    play_everything(site.store, sandbox)
    assert "は手として読めません。手を返し忘れていませんか？" in ada.get("/bots/ada/mybot?lang=ja").text


def test_a_form_takes_full_width_digits_and_its_errors_name_the_label(site):
    boss = site.member("boss", organiser=True)
    boss.get("/?lang=ja")

    def preview(**fields):
        return boss.post("/tournaments/new", bots="greedy\nrandom", **fields).text

    assert "200局" in preview(deals="\uff11\uff10\uff10", clock="\uff15\uff0b\uff11", cron="\uff10\u3000\uff19 * * *")
    assert "「ディール数」は1以上" in preview(deals="0")
    assert "（分の誤り）" in preview(cron="61 * * * *")
