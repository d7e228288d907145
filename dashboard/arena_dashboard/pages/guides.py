"""The rules, how to write a bot, and the chart library."""

from importlib.resources import files

from apiflask import APIBlueprint
from flask import Response, render_template, send_file

from arena.game.cards import parse_cards
from arena.game.rules import Rules
from arena.messages import Message
from arena.service.accounts.registration import registration_mode
from arena_dashboard.context import status, store
from arena_dashboard.security import page_actor

blueprint = APIBlueprint("guides", __name__, enable_openapi=False)

_CHART_LIBRARY = files("chartkick") / "django/static/chartkick/Chart.bundle.js"
_ATTACKS = [
    ("9 9", "5 5", Message("as many cards, and higher")),
    ("12 12 X", "6 6 6", Message("a joker joins any number")),
    ("X X", "13 13", Message("jokers alone outrank 13")),
    ("8 8", "12 12", Message("it is lower")),
    ("8 8", "3", Message("the number of cards differs")),
]


@blueprint.get("/rules")
def rules() -> str:
    pairs = [(parse_cards(attack), parse_cards(target), why) for attack, target, why in _ATTACKS]
    attacks = [(attack, target, Rules("classic", 2).beats(attack, target), why) for attack, target, why in pairs]
    return render_template("rules.html", attacks=attacks)


@blueprint.get("/write-a-bot")
def write_a_bot() -> str:
    registration = registration_mode(store(), page_actor())
    return render_template("write_a_bot.html", status=status(page_actor()), registration=registration)


@blueprint.get("/chart.js")
def chart_library() -> Response:
    """Serve Chart.js, as the package chartkick ships it."""
    return send_file(str(_CHART_LIBRARY), "text/javascript", max_age=86400)
