"""Queueing reminders and word of results. Both follow from the tournaments, so nothing is lost in a restart."""

from collections.abc import Iterator

from sqlalchemy import SQLColumnExpression, select
from sqlalchemy.orm import Session

from arena.service.tournaments.formats import format_of
from arena.service.tournaments.milestones.readiness import Readiness
from arena.store.database import Store
from arena.store.models import AccountRow, ExtensionRow, MailRow, MemberRow, TournamentRow
from arena.store.now import Now, now

REMINDER_SECONDS = 86400
"""How long before a deadline its reminder goes out."""
NEWS_SECONDS = 2 * 86400
"""How long results are news. So an arena that gets mail in mid-term sends nothing about old ones."""


def queue_what_is_due(store: Store) -> None:
    with store.read() as session:
        due = [*_reminders(session), *_results(session)]
    if due:
        with store.write(exclusive=True) as locked:
            # Another scheduler may have been quicker, or an account may have been erased meanwhile.
            had = _had(locked, {mail.tournament_id or 0 for mail in due})
            erased = set(locked.scalars(select(AccountRow.id).where(AccountRow.erased)))
            locked.add_all(mail for mail in due if _key(mail) not in had and mail.account_id not in erased)


def _reminders(session: Session) -> Iterator[MailRow]:
    soon = now(session) + REMINDER_SECONDS
    extended = select(ExtensionRow.tournament_id).where(ExtensionRow.deadline.between(Now(), soon))
    is_ahead = (
        (TournamentRow.state == "scheduled") | (TournamentRow.early_deadline > Now()) | TournamentRow.id.in_(extended)
    )
    for row in session.scalars(select(TournamentRow).where(is_ahead, ~TournamentRow.struck)).all():
        if row.deadline > soon or not format_of(row).gives_marks:
            continue
        readiness, had = Readiness(session, row), _had(session, {row.id})
        teams, marking = readiness.with_nothing_valid(), readiness.marking
        for member in _contestants_with_addresses(session, row, AccountRow.wants_reminders):
            team_id = marking.team_of_account[member]
            mail = _mail(row, member, deadline=marking.deadline_of(team_id))
            if team_id in teams and marking.deadline_of(team_id) <= soon and _key(mail) not in had:
                yield mail


def _results(session: Session) -> Iterator[MailRow]:
    """A milestone's are news once they are final and a team may see its own. Any other's are when they are released."""
    lately = now(session) - NEWS_SECONDS
    is_recent = (TournamentRow.finished_at > lately) | (TournamentRow.released_at > lately)
    is_a_milestone = TournamentRow.stored_terms["format"].as_string() == "milestone"
    shown = select(TournamentRow).where(
        TournamentRow.state == "finished", TournamentRow.audience != "staff", ~TournamentRow.struck
    )
    for row in session.scalars(shown.where(is_recent, is_a_milestone | TournamentRow.released_at.is_not(None))).all():
        had = _had(session, {row.id})
        mails = [mail for key in _contestants_with_addresses(session, row) if _key(mail := _mail(row, key)) not in had]
        results = format_of(row).team_results(session) if mails else None
        for mail in mails:
            result = results.of_account(mail.account_id or 0) if results else None
            if result is None or result.status != "pending":
                yield mail


def _contestants_with_addresses(
    session: Session, row: TournamentRow, *conditions: SQLColumnExpression[bool]
) -> list[int]:
    members = (
        select(MemberRow.account_id).join(AccountRow).where(MemberRow.contest_id == row.pool.contest_id, *conditions)
    )
    return list(
        session.scalars(
            members.where(MemberRow.role == "contestant", ~AccountRow.organiser, MemberRow.email.is_not(None))
        )
    )


def _mail(row: TournamentRow, account_id: int, deadline: float | None = None) -> MailRow:
    kind = "results" if deadline is None else "reminder"
    return MailRow(
        kind=kind, account_id=account_id, contest_id=row.pool.contest_id, tournament_id=row.id, deadline=deadline
    )


def _key(mail: MailRow) -> tuple[object, ...]:
    return mail.tournament_id, mail.account_id, mail.deadline


def _had(session: Session, tournament_ids: set[int]) -> set[tuple[object, ...]]:
    keys = select(MailRow.tournament_id, MailRow.account_id, MailRow.deadline)
    return set(map(tuple, session.execute(keys.where(MailRow.tournament_id.in_(tournament_ids)))))
