"""Editing a scheduled tournament, and copying any."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.competition.audience import Audience, is_wider
from arena.competition.terms import ListedBot
from arena.competition.timetable import time_zone
from arena.errors import InputError
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.permissions import Actor, Right
from arena.service.staff_log import as_setting
from arena.service.tournaments.announce import TournamentRequest, carry_out, plan_of
from arena.service.tournaments.choices import PLAIN_TERMS, Choices, request_from, with_changes
from arena.service.tournaments.progress import open_tournament
from arena.store.database import Store
from arena.store.models import ExtensionRow, TournamentRow


def stored_choices(store: Store, actor: Actor, tournament_id: int) -> dict[str, Any]:
    with store.read() as session:
        return choices_of(open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)[0])


def changed_request(store: Store, actor: Actor, tournament_id: int, changes: Choices) -> TournamentRequest:
    """Return the tournament's request with these changes. Announcing it makes a copy, with a seed of its own."""
    with store.read() as session:
        return _changed_request(open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)[0], changes)


def edit(store: Store, actor: Actor, tournament_id: int, changes: Choices) -> None:
    """Change a tournament that has not started. It keeps its number and its seed, and without a time it starts now."""
    with store.write(exclusive=True) as session:
        row, access = open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        if row.state != "scheduled":
            raise InputError(
                "tournament {number} is {state}, and only a scheduled one can be edited: copy it",
                number=row.id,
                state=row.state,
            )
        before, plan = choices_of(row), plan_of(session, access, _changed_request(row, changes))
        if plan.terms.final_of == row.id:
            raise InputError("a tournament cannot be its own final")
        if is_wider(plan.audience, row.audience):
            access.require(Right.OWN_CONTEST)
        if is_wider(row.audience, plan.audience):
            _check_its_finals(session, row, plan.audience)
        if plan.terms.format != "milestone":
            session.execute(delete(ExtensionRow).where(ExtensionRow.tournament_id == row.id))
        carry_out(session, row, plan)
        if differences := _differences(before, choices_of(row)):
            staff_log.record(session, access, Reason(Code.EDITED_TOURNAMENT, number=row.id, changes=differences))


def _check_its_finals(session: Session, row: TournamentRow, audience: Audience) -> None:
    scheduled = select(TournamentRow).where(TournamentRow.state == "scheduled")
    for final in session.scalars(scheduled.where(TournamentRow.stored_terms["final_of"].as_integer() == row.id)):
        if is_wider(final.audience, audience):
            raise InputError(
                "the finalists of tournament {number}, whose audience is {audience}, would give away its results: "
                "give that no wider audience first",
                number=final.id,
                audience=final.audience,
            )


def _changed_request(row: TournamentRow, changes: Choices) -> TournamentRequest:
    if row.challenger_id:
        raise InputError("number {number} is a challenge, which cannot be edited or copied", number=row.id)
    request = request_from(with_changes(choices_of(row), changes), row.pool.contest.slug)
    # The operator's files, and second copies of a bot, can only be found again through the stored list.
    stored = {typed_name(listed): listed for listed in row.terms.listed if not listed.secret}
    bots, challengers = (
        [stored.get(str(name), name) for name in names] for names in (request.bots, request.challengers)
    )
    return replace(request, bots=bots, challengers=challengers)


def _differences(before: Choices, after: Choices) -> str:
    changed = (key for key in before if before[key] != after[key])
    return "; ".join(f"{key} {as_setting(before[key])} → {as_setting(after[key])}" for key in changed)


def choices_of(row: TournamentRow) -> dict[str, Any]:
    """Return what would announce the tournament again. Of one that has started, the times are left out."""
    terms, timetable, scheduled = row.terms, row.terms.timetable, row.state == "scheduled"

    def typed(seconds: float) -> str:
        return f"{datetime.fromtimestamp(seconds, time_zone(timetable.timezone)):%Y-%m-%d %H:%M:%S}".removesuffix(":00")

    return {
        **row.pool.pool.as_json(),
        **{key: getattr(terms, key) for key in ("name", "open", *PLAIN_TERMS)},
        "format": "round-robin" if terms.format == "gauntlet" else terms.format,
        "bots": [typed_name(listed) for listed in terms.listed if not listed.challenger],
        "challengers": [typed_name(listed) for listed in terms.listed if listed.challenger],
        "excluded": list(terms.excluded),
        "audience": "own" if terms.format == "milestone" and row.audience != "staff" else row.audience,
        "at": typed(row.starts_at) if timetable.repeat or (timetable.at and scheduled) else None,
        "deadline": typed(row.deadline) if terms.deadline and scheduled else None,
        "cron": None if timetable.repeat else timetable.cron,
        "repeat": timetable.repeat,
        "timezone": timetable.timezone,
    }


def typed_name(listed: ListedBot) -> str:
    return listed.bot if listed.secret else listed.name
