"""Which team each contestant was in, and when. The marks follow from this history, with its corrections."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.store.models import AccountRow, MemberRow, TeamChangeRow, TeamRow

SETTLING_IN_SECONDS = 86400
"""If staff move a newcomer on within this time, their first team was a slip, and gives them no marks."""


class Stay(NamedTuple):
    """An account is in this team from some time on."""

    team_id: int
    since: float
    by_staff: bool


@dataclass(frozen=True)
class Roster:
    contestants: Mapping[int, str]
    """The present contestants' names, by their accounts' ids."""
    team_names: Mapping[int, str]
    stays: Mapping[int, Sequence[Stay]]
    """The teams of everyone who has ever been a member, in order, by their accounts' ids."""
    titles: Mapping[int, str]
    """The names under which teams are shown, for those that were given one."""

    @classmethod
    def read(cls, session: Session, contest_id: int, only_account: int | None = None) -> "Roster":
        members = select(AccountRow.id, AccountRow.name).join(MemberRow).where(MemberRow.contest_id == contest_id)
        contestants = members.where(MemberRow.role == "contestant", ~AccountRow.organiser)
        teams = session.execute(select(TeamRow.id, TeamRow.name, TeamRow.title).filter_by(contest_id=contest_id)).all()
        moves = select(TeamChangeRow.account_id, TeamChangeRow.team_id, TeamChangeRow.since, TeamChangeRow.by_staff)
        if only_account is not None:
            contestants = contestants.where(AccountRow.id == only_account)
            moves = moves.where(TeamChangeRow.account_id == only_account)
        rows = session.execute(moves.join(TeamRow).where(TeamRow.contest_id == contest_id).order_by(TeamChangeRow.id))
        names, titles = {team.id: team.name for team in teams}, {team.id: team.title for team in teams if team.title}
        empty = cls(dict(session.execute(contestants).all()), names, {}, titles)
        return empty.with_stays((row.account_id, Stay(row.team_id, row.since, row.by_staff)) for row in rows)

    def with_stays(self, moves: Iterable[tuple[int, Stay]]) -> "Roster":
        """Return the roster after these moves. One that is dated back replaces all that came from then on."""
        stays = defaultdict[int, Sequence[Stay]](tuple, self.stays)
        for account_id, new in moves:
            before = [stay for stay in stays[account_id] if stay.since < new.since]
            stays[account_id] = before if before and before[-1].team_id == new.team_id else [*before, new]
        return replace(self, stays=dict(stays))

    def title_of(self, team_id: int) -> str:
        return self.titles.get(team_id) or self.team_names[team_id]

    def without(self, account_ids: Collection[int]) -> "Roster":
        return replace(
            self, contestants={key: name for key, name in self.contestants.items() if key not in account_ids}
        )

    def only(self, account_ids: Collection[int]) -> "Roster":
        return self.without(self.contestants.keys() - set(account_ids))

    def team_at(self, account_id: int, deadline: float) -> int:
        """Return the team that a contestant was in at a deadline. Someone who came later gets their first team."""
        first, *later = self.stays[account_id]
        if first.since <= deadline:
            return [stay for stay in (first, *later) if stay.since <= deadline][-1].team_id
        team_id = first.team_id
        for stay in later:
            # Joining a team oneself does not count, or anyone could take its marks.
            if stay.by_staff and stay.since < first.since + SETTLING_IN_SECONDS:
                team_id = stay.team_id
        return team_id

    def teams_for_marks(
        self, deadline: float, extensions: Mapping[int, float], handed_in: Collection[int]
    ) -> dict[int, int]:
        """Return, by account id, the team whose result each contestant gets. That is their team at the deadline.

        If that is not among the teams that `handed_in` anything by then, staff can also move them into another while
        its extension runs.
        """
        teams = {}
        for account_id in self.contestants:
            usual, moved_into = self.team_at(account_id, deadline), None
            for stay in self.stays[account_id]:
                if stay.by_staff and deadline < stay.since <= extensions.get(stay.team_id, 0):
                    moved_into = stay.team_id
                elif moved_into and stay.since <= extensions[moved_into]:
                    moved_into = None
            teams[account_id] = moved_into if moved_into and usual not in handed_in else usual
        return teams
