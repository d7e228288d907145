"""An owner's view of their bot's stored games."""

import pytest

from arena import Rules
from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.service.games import results
from arena.service.permissions import OPERATOR
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.export import full_records
from tests.support.bots import bot_text
from tests.support.site import embedded_game
from tests.support.stores import play_everything

pytestmark = pytest.mark.slow


def test_the_owner_gets_its_notes_and_faults_and_not_the_opponents(site, sandbox, monkeypatch):
    monkeypatch.setattr(results, "CHUNK_DEALS", 3)
    ada, bob = site.member("ada"), site.member("bob")
    for author, name in (ada, "ada"), (bob, "bob"):
        author.upload(bot_text(f"self.note('{name}'); view.seat == 1 and {{}}['<b>{name}']"))
        site.give_verdict(f"{name}/mybot", 1)
    announce(
        site.store,
        OPERATOR,
        TournamentRequest(Pool(Rules("classic", 3)), Terms(5), ["greedy", "bob/mybot", "ada/mybot"]),
    )
    play_everything(site.store, sandbox)

    def games(query=""):
        return ada.api("GET", f"/bots/ada/mybot/records?{query}").json["records"]

    stored = list(full_records(site.store, OPERATOR, 1))
    assert [(g["deal"], tuple(g["bots"])) for g in games()] == [(r.deal, r.bots) for r in reversed(stored)]
    assert games("result=lost") == [g for g in games() if g["places"][g["bots"].index("ada/mybot")] > 1]
    assert [g["bots"][1] for g in games("result=forfeited&limit=4")] == ["ada/mybot"] * 4
    assert ("<b>ada" in str(games()), "<b>bob" in str(games())) == (True, False)
    assert {note["text"] for game in games() for note in game.get("notes", ())} == {"ada"}
    for reader, words in (ada, {"ada"}), (bob, {"bob"}), (site.visitor(), set()):
        frames = embedded_game(reader.get("/games/1/0/2"))["frames"]
        assert {frame["note"] for frame in frames if "note" in frame} == words
    assert "&lt;b&gt;ada" in ada.get("/bots/ada/mybot").text
    assert "&lt;b&gt;ada" not in bob.get("/bots/ada/mybot").text
