"""The main jobs of an organiser, an author and a visitor, in a Japanese browser on a running arena."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.bots import bot_text
from tests.support.browser import in_japanese
from tests.support.site import PASSWORD

pytestmark = [pytest.mark.slow, in_japanese]


def test_an_organiser_an_author_and_a_visitor_do_their_jobs(user, page, sandbox):
    def follow(text):
        page.get_by_role("link", name=text, exact=True).first.click()

    def press(text):
        page.get_by_role("button", name=text, exact=True).click()

    def sees(text):
        expect(page.locator("main")).to_contain_text(text)

    def upload(code):
        follow("提出")
        page.locator("[type=file]").set_input_files(user.write("試作.py", code))
        press("アップロード")

    user.skip_first_tournaments()
    arena = user.serve()
    page.goto(arena.stdout.readline().split()[-1])
    page.get_by_label("名前").fill("先生")
    page.get_by_label("パスワード").fill(PASSWORD)
    press("アカウントを作る")
    page.goto(f"{arena.address}/contests")
    page.get_by_label("タイトル").first.fill("ゲーム情報学")
    page.get_by_label("識別名").fill("games")
    page.get_by_label("閲覧できる人").select_option(label="全員")
    press("コンテストを作る")
    follow("メンバー")
    class_list = user.write("名簿.csv", "account,name,team\r\ns001,学生一,赤組\r\n".encode("shift_jis"))
    page.locator("[type=file]").set_input_files(class_list)
    press("内容を確認する")
    sees("2行目から判断すると、このファイルは UTF-8 のテキストではありません。")
    page.locator("[type=file]").set_input_files(class_list)
    page.get_by_label("文字コード").fill("shift_jis")
    press("内容を確認する")
    sees("s001 (学生一)：新しいアカウント、参加者、チーム 赤組 所属。")
    press("取り込む")
    link, organiser = page.locator("td code").inner_text(), page.context.cookies()

    page.context.clear_cookies()
    page.goto(link)
    page.get_by_label("パスワード").fill(PASSWORD)
    press("パスワードを設定")
    upload(bot_text("return 'play 1 1 1 1 1 1 1 1'"))
    sees(
        re.compile(
            "テスト対局（デュエル）で反則負けになりました。[0-9]手目：「play 1 1 1 1 1 1 1 1」はルール違反です。"
        )
    )
    upload(bot_text())
    sees("局を反則なく終えました。デュエルに出場します。")
    author = page.context.cookies()

    page.context.add_cookies(organiser)
    page.goto(f"{arena.address}/contests/games/staff")
    follow("新しい大会")
    page.get_by_label("出場リスト").fill("greedy\n試作")
    page.get_by_label("1卓のディール数").fill("5")
    press("プレビュー")
    sees('"試作" というボットはありません。赤組/試作 のことですか？')
    page.get_by_label("出場リスト").fill("greedy")
    press("プレビュー")
    sees("ボット2体、1卓、10局、")
    press("作成する")
    sees("終了（10局）")

    page.context.add_cookies(author)
    page.goto(arena.address)
    expect(page.locator(".own-work")).to_contain_text(re.compile("赤組/試作.*デュエル：.*体中[0-9]位", re.DOTALL))
    follow("赤組/試作")
    press("最近の対局をレビュー")
    page.get_by_role("link", name="最も悪い例").first.click()
    expect(page.locator(".verdict")).to_contain_text(re.compile("勝率 .*悪手です"))

    page.context.clear_cookies()
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{arena.address}/?contest=games")
    follow("観戦")
    expect(page.locator(".felt")).to_contain_text(re.compile("手札.*山札.*公開札", re.DOTALL))
    expect(page.locator(".log")).to_contain_text(re.compile("カードが配られました。.*赤組/試作 が .* を出しました。"))
    follow("対戦")
    press("配る")
    page.locator(".hand button").first.click()
    page.get_by_role("button", name=re.compile("を出す$")).click()
    expect(page.locator(".log")).to_contain_text(re.compile("あなたは .* を出しました。"))
    follow("English")
    expect(page.locator(".log")).to_contain_text("You lay")
    follow("Rules")
    sees("five jokers, which are marked X")
