"""The page that says what a form would do, and sends it again once that is confirmed."""

from collections.abc import Sequence

from flask import render_template, request

from arena.service.tournaments.milestones.changed_marks import ChangedMark
from arena_dashboard.repeated_forms import FIELD


def confirmation_page(
    question: str, changed_marks: Sequence[ChangedMark], back: str, sentences: Sequence[str] = ()
) -> str:
    fields = [(name, value) for name, value in request.form.items(multi=True) if name not in ("csrf_token", FIELD)]
    return render_template(
        "confirm.html", question=question, sentences=sentences, changed_marks=changed_marks, fields=fields, back=back
    )
