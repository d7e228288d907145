"""The form for a tournament's terms: reading what was typed, and filling it in for an edit or a copy."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from werkzeug.datastructures import MultiDict

from arena.bots import QUICK
from arena.competition.terms import DEFAULT_DEALS, Terms
from arena.competition.timetable import zone_names
from arena.errors import InputError
from arena.service.tournaments.announce import TournamentRequest, preview
from arena.service.tournaments.choices import Choices
from arena.text import quote
from arena_dashboard.context import half_width, number, requested_pool, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.security import page_account

_TEXTS = ("at", "cron", "repeat", "timezone", "deadline", "audience", "format")
_LISTS = ("bots", "challengers", "excluded")
_TICKS = ("open", "remote")
_PERCENTAGES = {"forfeit_limit": "forfeit_percent", "pass_mark": "pass_percent"}


def tournament_form(
    request_from: Callable[[Choices], TournamentRequest], carry_out: Callable[[Choices], int], edited: int | None = None
) -> ResponseReturnValue:
    """Show the form, or its preview, or carry out what was previewed and go to the tournament with that number."""
    expected, fingerprint = None, ""
    if request.method == "POST":
        with shown_on_the_form():
            wanted = request_from(choices := _typed_choices())
            fingerprint = hashlib.sha256(ascii(wanted).encode()).hexdigest()
            if "create" in request.form and request.form.get("previewed") == fingerprint:
                return redirect(url_for("tournaments.tournament", number=carry_out(choices)))
            expected = preview(store(), page_account(), wanted)
            if "create" in request.form:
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


def _typed_choices() -> dict[str, Any]:
    form = request.form
    optional = {
        key: number(key, 0, least=0) if form.get(key) else None
        for key in ("settle", "max_games", "final_of", "finalists")
    }
    return {
        **requested_pool().as_json(),
        **{key: half_width(form.get(key, "")) or None for key in _TEXTS},
        "name": form.get("name") or None,
        **{key: [name for line in form.get(key, "").splitlines() if (name := line.strip())] for key in _LISTS},
        **{key: key in form for key in _TICKS},
        **{key: _share(field) for key, field in _PERCENTAGES.items()},
        **optional,
        "deals": number("deals", DEFAULT_DEALS),
        "bots_per_account": number("bots_per_account", Terms.bots_per_account),
        "wait_minutes": number("wait_minutes", Terms.wait_minutes, least=0),
    }


def _share(field: str) -> float | None:
    if not (text := half_width(request.form.get(field, "")).strip()):
        return None
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,4})?", text) or float(text) > 100:
        raise InputError("{field} must be a percentage from 0 to 100, not {text}", field=field, text=quote(text))
    return round(float(text) / 100, 6)
