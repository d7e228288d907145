"""Editing a scheduled tournament, and copying any."""

from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.competition.audience import Audience, is_wider
from arena.competition.terms import ListedBot
from arena.competition.timetable import as_typed
from arena.errors import InputError
from arena.reasons import Code, Parameter, Reason, typed_text
from arena.service import staff_log
from arena.service.permissions import Actor, Right
from arena.service.staff_log import as_setting
from arena.service.tournaments.announce import TournamentRequest, carry_out, prepare, title_of
from arena.service.tournaments.choices import PLAIN_TERMS, Choices, TournamentChoices, request_from, with_changes
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.progress import open_tournament
from arena.store.database import Store
from arena.store.models import ExtensionRow, OverrideRow, TournamentRow
from arena.store.names import bot_of_key, names_of_keys

_LISTS_OF_BOTS = ("bots", "challengers", "excluded")
_ALWAYS_OPEN = {"name", "points", "practice"}


def stored_choices(store: Store, actor: Actor, tournament_id: int) -> dict[str, Any]:
    with store.read() as session:
        return _with_names(
            session, _stored_choices(open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)[0])
        )


def changed_request(store: Store, actor: Actor, tournament_id: int, changes: Choices) -> TournamentRequest:
    """Return the tournament's request with these changes."""
    with store.read() as session:
        return _changed_request(session, open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)[0], changes)


def copied_request(store: Store, actor: Actor, tournament_id: int, changes: Choices) -> TournamentRequest:
    """Return the request for a copy, which gets a seed of its own, and no deadline unless it is given one."""
    return changed_request(store, actor, tournament_id, {"deadline": None, **changes})


def edit(store: Store, actor: Actor, tournament_id: int, changes: Choices) -> None:
    """Change a tournament that has not started. It keeps its number and its seed, and without a time it starts now.

    Of one that has started, only the name can change, and a milestone's points and practice.
    """
    if changes and changes.keys() <= _ALWAYS_OPEN:
        _amend(store, actor, tournament_id, changes)
        return
    with store.write(exclusive=True) as session:
        row, access = open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        if row.state != "scheduled":
            raise InputError(
                "tournament {number} is {state}, and only a scheduled one can be edited: copy it",
                number=row.id,
                state=row.state,
            )
        before, plan = _stored_choices(row), prepare(session, access, _changed_request(session, row, changes))
        if plan.draft.terms.final_of == row.id:
            raise InputError("a tournament cannot be its own final")
        if is_wider(plan.draft.audience, row.audience):
            access.require(Right.OWN_CONTEST)
        if is_wider(row.audience, plan.draft.audience):
            _check_its_finals(session, row, plan.draft.audience)
        if not format_of(plan.draft).gives_marks:
            for model in (ExtensionRow, OverrideRow):
                session.execute(delete(model).filter_by(tournament_id=row.id))
        carry_out(session, row, plan)
        if differences := _differences(before, _stored_choices(row)):
            staff_log.record(session, access, Reason(Code.EDITED_TOURNAMENT, number=row.id, changes=differences))


def _amend(store: Store, actor: Actor, tournament_id: int, changes: Choices) -> None:
    """Change terms on which no game depends. An empty name is that of the format."""
    wanted = TournamentChoices.read({key: value for key, value in changes.items() if value is not None})
    new_terms = wanted.model_copy(update={"name": wanted.name.strip()}).model_dump(include=set(changes))
    with store.write(exclusive=True) as session:
        row, access = open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        _refuse_a_challenge(row)
        before, terms = _stored_choices(row), replace(row.terms, **new_terms)
        if changes.keys() != {"name"}:
            access.require_not_archived()
            format_of(row).completed(terms)
        row.terms = terms
        if differences := _differences(before, _stored_choices(row)):
            row.title = title_of(row) if terms.name != before["name"] else row.title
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


def _refuse_a_challenge(row: TournamentRow) -> None:
    if row.challenger_id:
        raise InputError("number {number} is a challenge, which cannot be edited or copied", number=row.id)


def _changed_request(session: Session, row: TournamentRow, changes: Choices) -> TournamentRequest:
    _refuse_a_challenge(row)
    choices = _with_names(session, _stored_choices(row))
    request = request_from(with_changes(choices, changes), row.pool.contest.slug)
    # The operator's files, and second copies of a bot, can only be found again through the stored list.
    names = names_of_keys(session, [listed.name for listed in row.terms.listed])
    stored = {names[listed.name]: listed for listed in row.terms.listed if not listed.secret}
    bots, challengers = ([stored.get(str(name), name) for name in each] for each in (request.bots, request.challengers))
    return replace(request, bots=bots, challengers=challengers)


def _differences(before: Choices, after: Choices) -> tuple[Reason, ...]:
    return tuple(
        Reason(Code.CHANGED_SETTING, key=key, old=_for_the_log(key, before[key]), new=_for_the_log(key, after[key]))
        for key in before
        if before[key] != after[key]
    )


def _for_the_log(key: str, value: Any) -> Parameter:
    if key in _LISTS_OF_BOTS:
        return tuple(map(bot_of_key, value))
    return typed_text(value) if key == "name" and value else as_setting(value)


def _with_names(session: Session, choices: Choices) -> dict[str, Any]:
    names = names_of_keys(session, [key for each in _LISTS_OF_BOTS for key in choices[each]])
    return {**choices, **{each: [names[key] for key in choices[each]] for each in _LISTS_OF_BOTS}}


def _stored_choices(row: TournamentRow) -> dict[str, Any]:
    """Return what would announce the tournament again, with keys for its bots. Once it has started, it has no times."""
    terms, timetable, scheduled = row.terms, row.terms.timetable, row.state == "scheduled"

    typed = partial(as_typed, timezone=timetable.timezone)
    return {
        **row.pool.pool.as_json(),
        **{key: getattr(terms, key) for key in ("name", "open", *PLAIN_TERMS)},
        "format": "round-robin" if any(listed.challenger for listed in terms.listed) else terms.format,
        "bots": [_typed_key(listed) for listed in terms.listed if not listed.challenger],
        "challengers": [_typed_key(listed) for listed in terms.listed if listed.challenger],
        "excluded": list(terms.excluded),
        "audience": "own" if format_of(row).shares_deals and is_wider(row.audience, "own") else row.audience,
        "at": typed(row.starts_at) if timetable.repeat or (timetable.at and scheduled) else None,
        "deadline": typed(row.deadline) if terms.deadline and scheduled else None,
        "cron": None if timetable.repeat else timetable.cron,
        "repeat": timetable.repeat,
        "timezone": timetable.timezone,
    }


def _typed_key(listed: ListedBot) -> str:
    return listed.bot if listed.secret else listed.name
