"""Validation measures a bot's memory for each game, and a match opens no more games than fit."""

from dataclasses import replace

import pytest

from arena.competition.entered_games import EnteredGames
from arena.hosting.sandbox.base import Limits
from arena.lab.validate import validate
from tests.support.bots import bot_text, house, play_match
from tests.support.sandboxes import python_source
from tests.support.stores import play_everything


@pytest.fixture
def small(sandbox):
    return replace(sandbox, limits=Limits(memory_mib=400))


def keeping(mib):
    return f"if self.first: self.table = bytearray({mib} << 20)"


def test_a_bot_that_keeps_much_for_each_game_passes_and_then_forfeits_nothing(site, small):
    ada, boss = site.member("ada"), site.member("boss", organiser=True)
    ada.upload(bot_text(keeping(32)), rules="duel")
    play_everything(site.store, small)
    assert "about 32 MiB of memory for each game" in ada.api("GET", "/bots/ada/mybot/versions/1").json["summary"]
    boss.api("POST", "/tournaments", json={"bots": ["ada/mybot", "greedy"], "deals": 28})
    play_everything(site.store, small)
    standings = ada.api("GET", "/tournaments/1").json["standings"]
    assert [(standing["games"], standing["forfeits"]) for standing in standings] == [(56, 0)] * 2


def test_a_bot_passes_even_if_its_test_games_would_not_fit_together(small):
    verdict = validate(python_source(keeping(150)), EnteredGames(("duel",), (2,)), small, "test")
    assert (verdict.passed, verdict.memory.games_within(400)) == (True, 1)


def test_what_is_loaded_once_at_the_first_move_is_not_counted_for_each_game(sandbox):
    source = python_source("model or model.append(bytearray(100 << 20))", "model = []")
    verdict = validate(source, EnteredGames(("duel",), (2,)), sandbox, "test")
    assert verdict.memory.base_mib > 100
    assert verdict.memory.game_mib < 10


def test_a_fault_for_lack_of_memory_names_the_limit_and_max_games(small):
    with python_source(keeping(500)).unpacked(small) as bot:
        (fault,) = play_match([bot, house("greedy")], 1)[0].faults
    assert "400 MiB of memory for all its open games together: lower its max_games" in fault.reason
