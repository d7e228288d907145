"""An arena with something of everything, and a list of pages that uses every template. All its users write Japanese."""

import threading
from base64 import b64encode
from contextlib import closing, contextmanager
from typing import NamedTuple

import pytest
from werkzeug.serving import make_server

from arena import Rules
from arena.competition.timetable import Timetable
from arena.lab.copies.likeness import pack_choices
from arena.lab.copies.positions import POSITIONS
from arena.reasons import Code, Reason
from arena.service.accounts import logins, tokens
from arena.service.permissions import OPERATOR
from arena.settings import Settings
from arena.store.models import ChoicesRow, JobRow, MailRow, QuarantineRow, StrikeRow
from arena_dashboard.repeated_forms import new_form_key
from tests.support.bots import bot_text
from tests.support.course import STRONG, Course, ok
from tests.support.site import Site, embedded_game
from tests.support.stores import change, new_tournament, open_sqlite_store
from tests.support.university import NOWHERE_TO_MAIL

CLASS_LIST = "account,name,team\nada,甲,red\nbob,乙,red\ncy,丙,blue\ndee,丁,\neve,戊,\nfay,己,\n"
NAMES = "ada bob cy dee eve fay zed boss red blue bot far broken mystery course cup secret test worker example edu"
"""The names of the accounts, teams, bots, tokens and services here."""
UNRULY = bot_text("self.note('様子見')\nif view.deck_size < 55 and self.rng.random() < 0.1: return 'grab 12'")


class Visit(NamedTuple):
    who: str
    path: str
    form: dict | None = None
    """What to send, for a page that is the answer to a form."""


class Showcase:
    def __init__(self, folder, sandbox):
        settings = Settings(data=folder / "arena-data", privacy_url="https://example.edu/privacy", **NOWHERE_TO_MAIL)
        settings = settings.model_copy(update={"oidc_issuer": "http://127.0.0.1:1"})
        self.folder, self.site = folder, Site(settings, store := open_sqlite_store(settings))
        self.course = course = Course(
            self.site,
            sandbox,
            class_list=CLASS_LIST,
            title="ゲーム情報学",
            public=True,
            team_size=2,
            text="# 課題\n毎週提出します。",
        )
        boss = course.boss
        new_tournament(store, ["baiter", "counter", "greedy", "random", "rusher"], deals=10, seed="1")
        new_tournament(store, ["baiter", "counter", "greedy", "rusher"], deals=5, seed="2", rules=Rules("classic", 4))
        course.upload("ada", code=UNRULY)
        course.upload("cy", code=STRONG)
        course.upload("dee")
        course.upload(boss, "mystery", STRONG)
        course.upload("ada", "broken", bot_text("return 'play 1 1 1 1 1 1 1'"), passed=None)
        ok(course["ada"].api("PATCH", f"/bots/red/bot{course.query}", json={"entry": True}))
        course["ada"].post(f"/remote-bots{course.query}", remote_name="far")
        milestone = {"format": "milestone", "bots": ["random", "boss/mystery"], "pass_mark": 0.4}
        self.league = course.announce(open=True, bots=["greedy"], deals=4, settle=1, max_games=60)
        self.milestone = course.announce(**milestone, audience="own", name="第一課題")
        course.play()
        self.final = course.announce(final_of=self.league, finalists=4, format="knockout")
        self.hidden = course.announce(bots=["red/bot", "greedy"], audience="staff", name="非公開の大会")
        ok(course["ada"].api("POST", f"/bots/red/bot/review{course.query}"))
        course.play()
        self.next = course.announce(
            **milestone, at=course.time(7 * 86400), name="第二課題", timezone="Asia/Tokyo", practice=True
        )
        ok(course["ada"].api("POST", f"/tournaments/{self.next}/practice"))
        course.play()
        self.weekly = course.announce(open=True, bots=["greedy"], at=course.time(9 * 86400), repeat="weekly")
        new_tournament(store, timetable=Timetable(cron="0 18 * * fri"))
        ok(boss.api("POST", f"/tournaments/{self.league}/disqualify", json={"bot": "dee/bot", "reason": "規定違反"}))
        boss.post("/contests/course/notices", notice="締切を確認してください。")
        boss.post(f"/tournaments/{self.milestone}/extensions", team="eve", until=course.time(86400), sure="")
        boss.post(f"/bots/dee/bot/staff{course.query}", reason="確認中")
        boss.post("/accounts/eve", action="suspend", reason="確認中")
        boss.post(f"/tournaments/{self.milestone}/override", who="cy", points="0.5", reason="異議申立", sure="")
        ok(boss.api("PUT", f"{course.path}/members/ada", json={"email": "ada@example.edu", "external_id": "1001"}))
        ok(boss.api("PUT", f"{course.path}/members/fay", json={"email": "fay@example.edu"}))
        change(store, MailRow, problem="550 No such user")
        boss.post("/organiser/invites", label="見学")
        boss.post("/organiser/ladders", rules="duel")
        self._let_two_entries_play_alike()
        with store.write() as session:
            session.add(QuarantineRow(version_id=course.version_id("blue/bot"), matches=2))
            fault = Reason(Code.FAULT, move=3, detail="the bot ran out of time on the clock 5+0.1")
            why = Reason(Code.TOO_MANY_FAULTS, share=0.5, matches=3, forfeits=9, games=10, fault=fault)
            session.add(
                StrikeRow(version_id=course.version_id("blue/bot"), pool_id=1, matches=3, reason=why, output="")
            )
            setup = tokens.issue(session, "setup")
        Course(
            self.site, boss=boss, slug="cup", title="大学杯", class_list="account,name,team\ncy,,\n", neutral_names=True
        )
        self.links = {"setup": setup, "reset": logins.new_reset_token(store, OPERATOR, "fay")}
        self.people = {"visitor": self.site.visitor(), "boss": boss, **{name: course[name] for name in ("ada", "cy")}}
        with self.people["visitor"].client.session_transaction() as session:
            session["identity"] = [2**33, settings.oidc_issuer, "1", "zed@example.edu"]

    def _let_two_entries_play_alike(self):
        """Really asking the bots would take longer than all the rest."""
        ok(self.course.boss.api("GET", f"/tournaments/{self.league}/findings"))
        change(self.site.store, JobRow, JobRow.kind == "copies", state="done")
        alike = ChoicesRow.version_id.in_([self.course.version_id(bot) for bot in ("red/bot", "dee/bot")])
        change(self.site.store, ChoicesRow, alike, actions=pack_choices([0] * POSITIONS))

    def visits(self):
        """Return the pages, in an order in which each can be opened."""
        here, forfeited = (
            self.course.query,
            self.people["ada"].api("GET", "/games?contest=course&bot=red/bot&result=forfeited"),
        )
        game = "/games/{table}/{deal}/{rotation}".format(**ok(forfeited)["games"][0])
        for_anyone = f"""/ /{here} /rankings /rankings?rules=classic&players=4&details=1 /tournaments /tournaments/1
            /matches/1 /watch /games/11/0/0?move=40&seat=2 /play /rules /workshop /manual /manual/bots
            /bots{here} /bots/greedy
            /bots/secret /contests /login /register /forgot /institution/link
            /setup/{self.links["setup"]} /reset/{self.links["reset"]}
            /nowhere /tournaments/{self.final} /tournaments/{self.hidden} /tournaments/{self.final}/present?step=2
            /tournaments/{self.final}/present?step=3"""
        for_an_author = f"""/ /contests/course /contests/course/team /submit{here} /workshop{here}
            /account /bots/red/bot{here}
            /bots/red/bot/review{here} /bots/red/far{here} /bots/red/broken/versions/1{here}
            /bots/red/bot/versions/1{here} {game}?move=999 /tournaments/{self.milestone}
            /tournaments/{self.milestone}/feedback /tournaments/{self.next}/practice"""
        for_staff = f"""/organiser /contests /contests/course/staff /contests/course/members /contests/course/marks
            /contests/course/log /accounts/ada /accounts/eve /bots/dee/bot{here} /bots/blue/bot{here}
            /tournaments/new /tournaments/{self.league} /tournaments/{self.league}/sources /rankings/copies{here}
            /tournaments/{self.milestone} /tournaments/{self.weekly} /tournaments/{self.next}/edit
            /tournaments/new{here}&final_of={self.league} /tournaments/{self.next}/practice
            /tournaments/{self.milestone}/feedback?team=red"""
        return [
            *(Visit("visitor", path) for path in for_anyone.split()),
            Visit("visitor", "/login", {"name": "zed", "password": "wrong"}),
            Visit("visitor", "/play", {"rules": "classic", "players": "4"}),
            *(Visit("ada", path) for path in for_an_author.split()),
            Visit("ada", "/play/review"),
            Visit("cy", "/submit"),
            Visit("ada", f"/remote-bots{here}", {"remote_name": "far"}),
            Visit("ada", f"/bots/red/bot/challenges{here}", {"opponent": "blue"}),
            *(Visit("boss", path) for path in for_staff.split()),
            Visit("boss", "/tournaments/new", {"bots": "greedy\nrandom", "settle": "1", "at": self.course.time(86400)}),
            Visit("boss", f"/tournaments/{self.league}", {"bot": "blue/bot", "reason": "規定違反"}),
            Visit("boss", f"/tournaments/{self.milestone}/strike", {"struck": "yes"}),
            Visit(
                "boss", "/contests/course/import", {"data": b64encode("ID,氏名,備考\n1002,学生八,\n".encode()).decode()}
            ),
            Visit("boss", "/contests/course/members", {"remove": "cy"}),
            Visit("boss", "/contests/course/members", {"account": "zed", "name": "学生七", "team": "blue", "sure": ""}),
            Visit("boss", "/contests/course/notices", {"notice": "学生七さん、ようこそ"}),
            Visit("boss", "/accounts/zed", {"action": "erase", "sure": ""}),
        ]

    def play_a_game_to_its_end(self, person):
        person.post("/play", rules="duel")
        game = embedded_game(person.get("/play"))
        while game["legal"]:
            game = person.post("/play/moves", game=game["id"], number=game["moves"], move=game["legal"][0]["text"]).json

    @contextmanager
    def served(self):
        """Yield the address of the pages, for a browser. No worker plays meanwhile, so they stay as they are."""
        server = make_server("127.0.0.1", 0, self.site.app, threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.port}"
        finally:
            server.shutdown()

    def open(self, page, address, visit):
        """Open a visit's page in a browser, as its person, and wait until its scripts have drawn it."""
        person = self.people[visit.who]
        token = person.csrf_token()
        page.context.add_cookies(
            [{"name": "arena_session", "value": person.client.get_cookie("arena_session").value, "url": address}]
        )
        if visit.form is None:
            page.goto(address + visit.path)
        else:
            with page.expect_navigation():
                page.evaluate(
                    _SEND_A_FORM,
                    [address + visit.path, {**visit.form, "csrf_token": token, "form_key": new_form_key()}],
                )
        page.wait_for_function(_IS_DRAWN)


_SEND_A_FORM = """([action, fields]) => {
  const form = Object.assign(document.body.appendChild(document.createElement("form")), { method: "post", action });
  for (const [name, value] of Object.entries(fields)) {
    form.append(Object.assign(document.createElement("textarea"), { name, value }));
  }
  form.submit();
}"""
_IS_DRAWN = """() => ![...document.querySelectorAll(".felt:not(:has(.seat)), .verdict p:empty")]
  .some((part) => !part.closest("[hidden]"))"""


@pytest.fixture(scope="session")
def showcase(tmp_path_factory, sandbox):
    made = Showcase(tmp_path_factory.mktemp("showcase"), sandbox)
    made.play_a_game_to_its_end(made.people["ada"])
    with closing(made.site.store):
        yield made
