"""Making a contest, and changing its text, who may see and enter it, and whether it is archived."""

import re

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.competition.ladder import DEFAULT_TARGET
from arena.competition.pool import Pool
from arena.errors import InputError
from arena.game.rules import Rules
from arena.messages import Message
from arena.reasons import Code, Reason, typed_text
from arena.service import markdown, pools, staff_log
from arena.service.contests.requests import ContestChange
from arena.service.permissions import Actor, Right, access_to, require
from arena.service.staff_log import as_setting
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.progress import MAY_STILL_PLAY
from arena.service.tournaments.release import show_games
from arena.store.database import Locked, Store
from arena.store.models import DEFAULT_CONTEST_ID, ContestRow, PoolRow, TournamentRow
from arena.text import one_line, printable, quote

MAX_TITLE = 80
MAX_TEXT = 10_000
ANY_GAME = "any"


def new_contest(store: Store, actor: Actor, slug: str, choices: ContestChange) -> str:
    """Make a contest, and return its slug as it is stored. A public one lets any account enter."""
    require(actor, Right.ORGANISE)
    if not re.fullmatch("[a-z0-9][a-z0-9_-]{0,39}", stored := slug.strip().lower()):
        raise InputError(
            "bad slug {slug}: it goes into addresses, so give up to 40 characters from a-z, 0-9, - and _, with a "
            "letter or digit first. The title can be any text",
            slug=quote(slug),
        )
    with store.write(exclusive=True) as session:
        if session.scalar(select(ContestRow.id).where(ContestRow.slug == stored)):
            raise InputError("there is a contest called {stored} already", stored=stored)
        session.add(row := ContestRow(slug=stored, title=stored, public=False, self_enrol=bool(choices.public)))
        session.flush()
        _apply(session, row, choices)
        staff_log.record(session, access_to(session, actor, stored), Reason(Code.MADE_CONTEST, slug=stored))
    return stored


def change_contest(store: Store, actor: Actor, contest: str, changes: ContestChange) -> None:
    """Making a contest public shows everyone all that its members can see."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest, Right.OWN_CONTEST)
        if changed := _apply(session, access.contest, changes):
            words = (key if key == "text" else f"{key} → {as_setting(getattr(access.contest, key))}" for key in changed)
            staff_log.record(session, access, Reason(Code.CHANGED_CONTEST, changes=typed_text(", ".join(words))))


def checked_markdown(typed: str, what: str) -> str:
    text = printable(typed.replace("\r\n", "\n")).strip()
    if len(text) > MAX_TEXT:
        raise InputError(
            "{what} has up to {limit:,} characters, and this one has {count:,}",
            what=what,
            limit=MAX_TEXT,
            count=len(text),
        )
    if markdown.is_too_large(text):
        raise InputError(
            "{what} would make over {limit:,} characters of HTML: use smaller tables, or fewer links",
            what=what,
            limit=markdown.MAX_HTML,
        )
    return text


def _apply(session: Locked, row: ContestRow, changes: ContestChange) -> list[str]:
    """Return the names of what has changed."""
    values = changes.model_dump(exclude={"slug"}, exclude_none=True)
    if changes.title is not None:
        values["title"] = one_line(changes.title, Message("a title"), MAX_TITLE, required=False) or row.slug
    if changes.text is not None:
        values["text"] = checked_markdown(changes.text, Message("a contest's text"))
    if changes.rules == ANY_GAME:
        values |= {"rules": None, "players": None}
    elif changes.rules or changes.players:
        game = Rules.of(changes.rules, changes.players or (2 if changes.rules == "duel" else row.players or 2))
        values |= {"rules": game.name, "players": game.players}
    if row.id == DEFAULT_CONTEST_ID and (changes.public is False or changes.archived):
        raise InputError("the default contest is always public and open: make another contest for that")
    changed = [key for key, value in values.items() if getattr(row, key) != value]
    for key in changed:
        setattr(row, key, values[key])
    if row.game and not row.archived and {"rules", "players"} & set(changed):
        ladder = pools.ensure(session, Pool(row.game), row.id)
        ladder.ladder_target, ladder.ladder_rests_until = ladder.ladder_target or DEFAULT_TARGET, 0
        pools.mark_changed(session, ladder.id)
    if "public" in changed:
        _follow_the_members(session, row)
    if "archived" in changed and row.archived:
        _come_to_rest(session, row)
    return changed


def _follow_the_members(session: Locked, row: ContestRow) -> None:
    """While a contest is members-only, what its members see is in its rankings. That cannot be hidden again."""
    for_members = select(TournamentRow).join(PoolRow).where(PoolRow.contest_id == row.id)
    for tournament in session.scalars(for_members.where(TournamentRow.audience == "members")).all():
        if row.public:
            tournament.audience = "everyone"
        show_games(session, tournament)


def _come_to_rest(session: Session, row: ContestRow) -> None:
    own = select(TournamentRow).join(PoolRow).where(PoolRow.contest_id == row.id, MAY_STILL_PLAY)
    for tournament in session.scalars(own):
        if not format_of(tournament).is_final(session):
            raise InputError(
                "tournament {number} is not over: wait for it or cancel it, and then archive the contest",
                number=tournament.id,
            )
    session.execute(update(PoolRow).where(PoolRow.contest_id == row.id).values(ladder_target=None))
