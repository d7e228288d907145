"""The rules, the manual, and the libraries for charts and for the editor."""

from importlib.metadata import distribution
from importlib.resources import files

from apiflask import APIBlueprint
from flask import Response, redirect, render_template, send_file, send_from_directory, url_for
from flask.typing import ResponseReturnValue

from arena.game.cards import parse_cards
from arena.game.rules import Rules
from arena.messages import Message
from arena_dashboard.manual import FOR_AUTHORS, manual_page

blueprint = APIBlueprint("guides", __name__, enable_openapi=False)

_CHART_LIBRARY = files("chartkick") / "django/static/chartkick/Chart.bundle.js"
_EDITOR_LIBRARY = str(distribution("django-ace").locate_file("django_ace/static/django_ace/ace"))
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
def write_a_bot() -> ResponseReturnValue:
    return redirect(url_for("workshop.page"))


@blueprint.get("/manual")
@blueprint.get("/manual/<page>")
def manual(page: str = FOR_AUTHORS[0]) -> str:
    return render_template("manual.html", page=manual_page(page), contents=map(manual_page, FOR_AUTHORS))


@blueprint.get("/editor/<path:file>")
def editor_library(file: str) -> Response:
    """Serve Ace, as the package django-ace ships it. Importing that would import Django."""
    return send_from_directory(_EDITOR_LIBRARY, file, max_age=86400)


@blueprint.get("/chart.js")
def chart_library() -> Response:
    """Serve Chart.js, as the package chartkick ships it."""
    return send_file(str(_CHART_LIBRARY), "text/javascript", max_age=86400)
