"""Finding what staff have typed about an account that is being erased. It is listed for them, and never changed."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import quote

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.reasons import Code, Named, Reason
from arena.service import staff_log
from arena.service.permissions import Access, Actor, Right, access_by_id
from arena.store.models import (
    DEFAULT_CONTEST_ID,
    AccountRow,
    BotRow,
    ContestRow,
    MemberRow,
    NoticeRow,
    ParticipantRow,
    PoolRow,
    StaffActRow,
    TeamRow,
    TokenRow,
    TournamentRow,
)

Place = Literal["contest", "notice", "tournament", "disqualification", "bar", "suspension", "invite", "log"]
CODES_WITH_NAMES = (Code.RENAMED, Code.SET_MEMBER)
"""The free text of such lines of the log is a former name or a real name, and no prose."""


@dataclass(frozen=True)
class Mention:
    contest: str
    place: Place
    which: str
    """The number of the notice, tournament or line, or the name of the bot or account."""
    text: str


def lines_with_names(session: Session, subjects: Collection[Named]) -> list[StaffActRow]:
    """Return the lines of the log that hold a former or a real name of these accounts, teams and bots."""
    account_ids = [subject.id for subject in subjects if subject.kind == "account"]
    wanted = StaffActRow.subject_id.in_(account_ids) | staff_log.with_code(Code.RENAMED)
    lines = [line for line in session.scalars(select(StaffActRow).where(wanted)) if line.act.code in CODES_WITH_NAMES]
    return [line for line in lines if line.subject_id in account_ids or line.act.parameters.get("what") in subjects]


def names_of(session: Session, accounts: Sequence[AccountRow], own_teams: Sequence[TeamRow]) -> set[str]:
    """Return the present, former and real names and the listed IDs of the accounts, and the names of their teams."""
    rows = [*accounts, *session.scalars(select(MemberRow).where(MemberRow.account_id.in_([a.id for a in accounts])))]
    names = {value for row in rows for value in (row.email, row.external_id) if value}
    names |= {account.name for account in accounts} | {
        name for team in own_teams for name in (team.name, team.shown_name)
    }
    for line in lines_with_names(
        session, [*(account.named for account in accounts), *(team.named for team in own_teams)]
    ):
        names.update(staff_log.free_text(line.act))
    return names


def mentions_of(session: Session, actor: Actor, names: Collection[str]) -> list[Mention]:
    """Return the typed texts that have one of these names, in the contests whose staff the actor is."""
    spellings = {spelling for name in names for spelling in (name, name.replace(" ", ""), quote(name))}
    # Only Latin letters make a name part of a longer word, since some scripts put no space around one.
    pattern = re.compile(f"(?<![a-z0-9])(?:{'|'.join(map(re.escape, spellings))})(?![a-z0-9])", re.IGNORECASE)

    found = []
    for contest_id in session.scalars(select(ContestRow.id).order_by(ContestRow.id)).all():
        if (access := access_by_id(session, actor, contest_id)) and access.may(Right.RUN_CONTEST):
            texts = [(place, str(which), str(text)) for place, which, text in _typed_texts(session, access)]
            found += [Mention(access.contest.slug, *each) for each in texts if pattern.search(each[2])]
    return found


def _typed_texts(session: Session, access: Access) -> Iterator[tuple[Place, object, str | Reason]]:
    contest = access.contest
    has_the_arenas = contest.id == DEFAULT_CONTEST_ID and access.may(Right.ORGANISE)
    yield from (("contest", contest.slug, text) for text in (contest.title, contest.text))

    tournaments = select(TournamentRow.id, TournamentRow.title).join(PoolRow).filter_by(contest_id=contest.id)
    for number, title in session.execute(tournaments):
        if title.code == Code.TEXT:
            yield "tournament", number, title
    reasons = select(TournamentRow.id, ParticipantRow.disqualified).join(ParticipantRow).join(PoolRow)
    at_home = AccountRow.home_contest_id == contest.id
    if has_the_arenas:
        at_home |= AccountRow.home_contest_id.is_(None)
    queries: dict[Place, Any] = {
        "notice": select(NoticeRow.id, NoticeRow.text).filter_by(contest_id=contest.id),
        "disqualification": reasons.where(PoolRow.contest_id == contest.id, ParticipantRow.disqualified_by_staff),
        "bar": select(BotRow.name, BotRow.barred).where(BotRow.contest_id == contest.id, BotRow.barred.is_not(None)),
        "suspension": select(AccountRow.name, AccountRow.suspended).where(at_home, AccountRow.suspended.is_not(None)),
    }
    if has_the_arenas:
        queries["invite"] = select(TokenRow.id, TokenRow.label).filter_by(kind="invite")
    for place, query in queries.items():
        yield from ((place, which, text) for which, text in session.execute(query))
    for line in session.scalars(staff_log.lines_of(access).order_by(StaffActRow.id)):
        yield from (("log", line.id, text) for text in staff_log.free_text(line.act))
