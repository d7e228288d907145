"""`arena organise edit` and `copy`, which take the same terms as the form and the API."""

from datetime import UTC, datetime, timedelta

import pytest
import typer

from arena.cli.main import app
from arena.service.tournaments.choices import TournamentChoices
from tests.support.stores import on_sqlite_only

LATER = f"{datetime.now(UTC) + timedelta(days=30):%Y-%m-%d %H:%M}"


@pytest.mark.parametrize("verb", ["edit", "copy"])
def test_every_term_has_a_flag(verb):
    command = typer.main.get_command(app).commands["organise"].commands[verb]
    # The excluded bots are changed one by one, with --exclude and --include.
    assert TournamentChoices.model_fields.keys() - {parameter.name for parameter in command.params} == {"excluded"}


@on_sqlite_only
def test_terms_are_changed_and_taken_away_and_the_others_stay(site, monkeypatch):
    monkeypatch.setenv("ARENA_DATA", str(site.settings.data))
    boss = site.member("boss", organiser=True)
    boss.api("POST", "/tournaments", json={"bots": ["greedy", "random", "rusher"], "deals": 2, "at": LATER})

    def after(*arguments, number=1):
        before = boss.api("GET", "/tournaments/1").json
        app(["organise", *arguments], standalone_mode=False)
        now = boss.api("GET", f"/tournaments/{number}").json
        return {key: now[key] for key in now.keys() & TournamentChoices.model_fields if now[key] != before[key]}

    assert after("edit", "1", "--settle", "2", "--max-games", "900", "--no-remote", "--forfeit-limit", "0.5") == {
        "settle": 2,
        "max_games": 900,
        "remote": False,
        "forfeit_limit": 0.5,
    }
    assert after("edit", "1", "--players", "3", "--option", "free-draw") == {
        "rules": "classic",
        "players": 3,
        "options": ["free-draw"],
    }
    copied = after("copy", "1", "--settle", "", "--max-games", "", "--option", "", "--gauntlet", "greedy", number=2)
    assert copied == {"settle": 0, "max_games": None, "options": [], "format": "gauntlet", "name": "Gauntlet"}
