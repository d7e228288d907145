"""A visitor's game, as the server sees it."""

import json
import random

import pytest

from arena.game import replay
from arena.game.engine import Game
from arena.store.models import HumanGameRow, MatchRow
from arena_dashboard import rate_limits
from tests.support.pages import form_with
from tests.support.site import embedded_game
from tests.support.stores import change, rows


def move(visitor, game, text=None):
    return visitor.post("/play/moves", game=game["id"], number=game["moves"], move=text or game["legal"][0]["text"])


@pytest.mark.parametrize("body", [{"rules": "duel"}, {"rules": "classic", "players": 4, "option": "free-draw"}])
def test_nothing_that_reaches_the_browser_depends_on_the_hidden_cards(site, monkeypatch, body):
    class Blanked(Game):
        """Once a view is asked for, the other hands and the deck are gone."""

        def view(self, seat, time_left=None):
            if time_left:  # A bot asks.
                return super().view(seat, time_left)
            blank = self.copy()
            blank.deck = ["hidden"] * len(self.deck)
            blank.hands = [hand if other == seat else ["hidden"] * len(hand) for other, hand in enumerate(self.hands)]
            return Game.view(blank, seat)

    visitor, rng = site.visitor(), random.Random(1)
    visitor.post("/play", **body)
    game, sent = embedded_game(visitor.get("/play")), []
    while game["legal"]:
        game = move(visitor, game, rng.choice(game["legal"])["text"]).json
        sent += game["frames"]
    whole = embedded_game(visitor.get("/play"))
    assert whole["frames"][-len(sent) :] == sent
    monkeypatch.setattr(replay, "Game", Blanked)
    assert embedded_game(visitor.get("/play")) == whole
    lines = [line for frame in whole["frames"] for line in frame["lines"] if "from the deck" in line]
    assert all(line.startswith("You draw ") or "draws a card" in line for line in lines)
    assert all(
        (seat["hand"] is None) == (n != whole["seat"]) for f in whole["frames"] for n, seat in enumerate(f["seats"])
    )
    with visitor.client.session_transaction() as cookie:
        assert rows(site.store, HumanGameRow.secret)[0][0] not in json.dumps([dict(cookie), whole])
    assert (len(whole["outcome"]["places"]), rows(site.store, MatchRow.id)) == (len(whole["names"]), [])


def test_an_illegal_or_stale_move_is_refused_and_changes_nothing(site):
    visitor = site.visitor()
    assert "not a house bot" in visitor.post("/play", opponent="os").text
    visitor.post("/play")
    game = embedded_game(visitor.get("/play"))
    assert "is not a move" in move(visitor, game, "play 99").json["error"]
    assert "has expired" in move(site.visitor(), game).json["error"]
    visitor.post("/register", name="ada", password="correct horse")
    assert embedded_game(visitor.get("/play")) == game
    assert move(visitor, game).status_code == 200
    assert "moved on in another window" in move(visitor, game, game["legal"][-1]["text"]).json["error"]


def test_a_move_whose_answer_was_lost_gets_that_answer_again(site):
    visitor = site.visitor()
    visitor.post("/play")
    game = embedded_game(visitor.get("/play"))
    first, stored = move(visitor, game).json, rows(site.store, HumanGameRow.moves)
    assert (move(visitor, game).json, rows(site.store, HumanGameRow.moves)) == (first, stored)


def test_a_move_from_an_old_tab_is_not_played_in_a_newer_game(site):
    visitor = site.visitor()
    visitor.post("/play")
    old_tab = embedded_game(visitor.get("/play"))
    visitor.post("/play")
    newer = embedded_game(visitor.get("/play"))
    assert move(visitor, newer | {"id": old_tab["id"]}).json["stale"]
    assert move(visitor, newer | {"id": ""}).json["stale"]
    assert embedded_game(visitor.get("/play")) == newer


def test_games_and_moves_are_rate_limited_and_old_games_are_cleared_away(site, monkeypatch):
    monkeypatch.setattr(rate_limits.PLAYS, "rate", "3 per hour")
    monkeypatch.setattr(rate_limits.MOVES_BY_GAME, "rate", "1 per hour")
    site.visitor().post("/play")
    change(site.store, HumanGameRow, moved_at=0)
    visitor = site.visitor()
    assert [visitor.post("/play").status_code for _ in range(3)] == [302, 302, 429]
    assert len(rows(site.store, HumanGameRow.key)) == 1
    game = embedded_game(visitor.get("/play"))
    assert [move(visitor, game).status_code for _ in range(2)] == [200, 429]


def chosen_in_the_form(page):
    return dict(form_with("Deal", page.text, "/play").fields).items()


def test_more_seats_mean_classic_and_the_form_remembers_the_game(site):
    visitor = site.visitor()
    assert visitor.post("/play", rules="duel", players=4, opponent="rusher", option="jokers13").status_code == 302
    page = visitor.get("/play")
    assert embedded_game(page)["names"].count("rusher 3") == 1
    assert (
        chosen_in_the_form(page)
        >= {"rules": "classic", "players": "4", "opponent": "rusher", "option": "jokers13"}.items()
    )


def test_a_link_to_an_opponent_offers_that_game_above_the_open_one_and_does_not_end_it(site):
    visitor = site.visitor()
    visitor.post("/play", rules="duel", opponent="random")
    open_game, page = embedded_game(visitor.get("/play")), visitor.get("/play?opponent=counter&rules=classic&players=3")
    assert chosen_in_the_form(page) >= {"rules": "classic", "players": "3", "opponent": "counter"}.items()
    assert page.text.index('id="new-game"') < page.text.index('class="viewer')
    assert embedded_game(page) == open_game
