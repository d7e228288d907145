"""The form for a tournament's terms: reading what was typed, and filling it in for an edit or a copy."""

import hashlib
from collections.abc import Callable
from typing import Annotated

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from pydantic import Field
from werkzeug.datastructures import MultiDict

from arena.bots import QUICK
from arena.competition.terms import Terms
from arena.competition.timetable import zone_names
from arena.service.requests import TYPED, RequestModel
from arena.service.tournaments.announce import TournamentRequest, preview
from arena.service.tournaments.choices import Choices, TournamentChoices
from arena_dashboard.context import from_fields, store, with_the_pool
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.security import page_account

_LISTS = ("bots", "challengers", "excluded")
_TICKS = ("open", "remote", "practice")
_PERCENTAGES = {"forfeit_limit": "forfeit_percent", "pass_mark": "pass_percent"}
_Percentage = Annotated[float, Field(ge=0, le=100), TYPED]


class _Percentages(RequestModel):
    """People type these shares as percentages."""

    forfeit_percent: _Percentage | None = None
    pass_percent: _Percentage | None = None


def is_preview() -> bool:
    return "create" not in request.form


def tournament_form(
    request_from: Callable[[Choices], TournamentRequest], carry_out: Callable[[Choices], int], edited: int | None = None
) -> ResponseReturnValue:
    """Show the form, or its preview, or carry out what was previewed and go to the tournament with that number."""
    expected, fingerprint = None, ""
    if request.method == "POST":
        with shown_on_the_form():
            wanted = request_from(choices := _typed_choices())
            fingerprint = hashlib.sha256(ascii(wanted).encode()).hexdigest()
            if not is_preview() and request.form.get("previewed") == fingerprint:
                return redirect(url_for("tournaments.tournament", number=carry_out(choices)))
            expected = preview(store(), page_account(), wanted)
            if not is_preview():
                refusal = gettext(
                    "Nothing was saved, since the form has changed since its preview. Here is the new one."
                )
                flash(refusal, "bad")
    return render_template(
        "new_tournament.html",
        preview=expected,
        previewed=fingerprint,
        edited=edited,
        house=QUICK,
        zones=zone_names(),
        usual=Terms(),
    )


def as_form(choices: Choices) -> MultiDict[str, str]:
    """Return what a browser would send for these choices."""
    fields = MultiDict[str, str]({"option": list(choices["options"])})
    for key, value in choices.items():
        if key in _LISTS:
            fields[key] = "\n".join(value)
        elif key in _PERCENTAGES and value is not None:
            fields[_PERCENTAGES[key]] = f"{100 * value:g}"
        elif (value or key == "wait_minutes") and key != "options":
            fields[key] = str(value)
    return fields


def _typed_choices() -> Choices:
    """Return every term, since a field that was emptied in an edit goes back to its default."""
    form = request.form
    given: dict[str, object] = {key: key in form for key in _TICKS}
    for key in _LISTS:
        given[key] = [name for line in form.get(key, "").splitlines() if (name := line.strip())]
    percentages = from_fields(_Percentages, form).model_dump()
    for key, field in _PERCENTAGES.items():
        if percentages[field] is not None:
            given[key] = round(percentages[field] / 100, 6)
    return with_the_pool(TournamentChoices, form, **given).model_dump()
