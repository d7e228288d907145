"""Finding the names of an account that is being erased in what others have typed, and in the staff log."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from sqlalchemy import ColumnElement, select, true, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from arena.reasons import Code, Reason
from arena.service.moderation.stored_names import Reword, rewrite_tournaments, whole_names
from arena.store.models import (
    AccountRow,
    BotRow,
    ContestRow,
    JobRow,
    MemberRow,
    NoticeRow,
    PoolRow,
    StaffActRow,
    TeamChangeRow,
    TeamRow,
    TokenRow,
)


class _Names(NamedTuple):
    forgotten: set[str]
    kept: set[str]
    """Other people's names that have one of the forgotten ones in them."""


NamesByContest = Mapping[int | None, _Names]
"""The names to forget in each contest, by its id. Under None are those for what belongs to the whole arena."""


def names_by_contest(
    session: Session, account: AccountRow, own_teams: Sequence[TeamRow], *, everywhere: bool
) -> NamesByContest:
    """Return the account's present and earlier names, its real names and its own teams', where each stands for it.

    A team's name and a real name mean something else in other contests. So may the account's own name, which is looked
    for outside its contests only with `everywhere`: otherwise an owner could rewrite any word in any contest.
    """
    log = select(StaffActRow.contest_id, StaffActRow.subject_id, StaffActRow.act).order_by(StaffActRow.id.desc())
    handles, names = {account.name}, defaultdict[int | None, set[str]](set)
    for team in own_teams:
        names[team.contest_id].add(team.name)
    for contest_id, subject_id, act in session.execute(log):
        if subject_id == account.id and act.code == Code.RENAMED:
            handles.add(str(act.parameters["old"]))
        elif subject_id == account.id and act.code == Code.SET_MEMBER:
            real_name = str(act.parameters["real_name"])
            names[contest_id] |= {real_name, real_name.replace(" ", "")}
        elif not subject_id and act.code == Code.RENAMED and act.parameters["new"] in names.get(contest_id, ()):
            names[contest_id].add(str(act.parameters["old"]))
    own_contests = select(TeamRow.contest_id).join(TeamChangeRow).where(TeamChangeRow.account_id == account.id)
    reach = [None, *session.scalars(select(ContestRow.id))] if everywhere else session.scalars(own_contests).all()
    return {
        contest_id: _unless_taken(session, contest_id, handles | names[contest_id], account, own_teams)
        for contest_id in reach
    }


def erase_mentions(session: Session, account: AccountRow, names: NamesByContest) -> None:
    """Put the account's pseudonym in place of these in titles, notices, reasons and the log."""
    for line in session.scalars(select(StaffActRow).where(StaffActRow.subject_id == account.id)):
        if line.act.code == Code.SET_MEMBER:  # Its real name goes even if another member has the same.
            line.act = Reason(Code.SET_MEMBER, **{**line.act.parameters, "real_name": ""})
    for contest_id, names_there in names.items():
        forget = _forgetting(names_there, account.name)
        _reword(session, StaffActRow.act, StaffActRow.contest_id == contest_id, forget)
        if contest_id is None:
            for column in (AccountRow.suspended, TokenRow.label, JobRow.error):
                _reword(session, column, true(), forget)
            continue
        rewrite_tournaments(session, select(PoolRow.id).filter_by(contest_id=contest_id), in_bots=str, in_texts=forget)
        _reword(session, ContestRow.title, ContestRow.id == contest_id, forget)
        _reword(session, ContestRow.text, ContestRow.id == contest_id, forget)
        _reword(session, NoticeRow.text, NoticeRow.contest_id == contest_id, forget)
        _reword(session, BotRow.barred, BotRow.contest_id == contest_id, forget)
        _reword(session, AccountRow.suspended, AccountRow.home_contest_id == contest_id, forget)


def _unless_taken(
    session: Session, contest_id: int | None, names: set[str], account: AccountRow, own_teams: Sequence[TeamRow]
) -> _Names:
    """Leave out the names that someone else has now, as after a renaming, or when two students are called alike."""
    others = [
        select(AccountRow.name).where(AccountRow.id != account.id),
        select(TeamRow.name).where(
            TeamRow.contest_id == contest_id, TeamRow.id.not_in([team.id for team in own_teams])
        ),
        select(MemberRow.real_name).where(MemberRow.contest_id == contest_id, MemberRow.account_id != account.id),
    ]
    taken = {name.lower() for query in others for name in session.scalars(query)} - {account.name}
    forgotten = {name for name in names if name and name.lower() not in taken}
    return _Names(forgotten, {other for other in taken if any(name.lower() in other for name in forgotten)})


def _forgetting(names: _Names, pseudonym: str) -> Reword:
    """Return a function that replaces these names in any letter case and in links, with any bot's name after one."""
    any_name = whole_names({*names.forgotten, *map(quote, names.forgotten), *names.kept}, in_prose=True)
    pattern = re.compile(rf"({any_name})(?:/[^\s,:;)?、。]+)?", re.IGNORECASE)
    return lambda text: pattern.sub(lambda found: found[0] if found[1].lower() in names.kept else pseudonym, text)


def _reword(session: Session, column: InstrumentedAttribute[Any], where: ColumnElement[bool], forget: Reword) -> None:
    """Apply `forget` to a column of texts or of reasons."""
    for row_id, value in session.execute(select(column.class_.id, column).where(where, column.is_not(None))).all():
        if (
            changed := value.changed(lambda part: forget(part) if isinstance(part, str) else part)
            if isinstance(value, Reason)
            else forget(value)
        ) != value:
            session.execute(update(column.class_).filter_by(id=row_id).values({column: changed}))
