"""Which team a row of a class list means. One that is new is made, and not stored."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.service.teams.names import TakenNames, checked_title, name_made_from, normal_team_name
from arena.store.models import AccountRow, FormerNameRow, TeamRow


class ListedTeams:
    def __init__(self, session: Session, contest_id: int, names: TakenNames) -> None:
        self._contest_id, self._names = contest_id, names
        self.by_id = {team.id: team for team in session.scalars(select(TeamRow).filter_by(contest_id=contest_id))}
        former = select(FormerNameRow.name, FormerNameRow.team_id).filter_by(contest_id=contest_id, bot_id=None)
        self._former = {name: self.by_id[team_id] for name, team_id in session.execute(former)}
        self._by_name = {team.name: team for team in self.by_id.values()}
        self._by_title = {team.title.casefold(): team for team in self.by_id.values() if team.title}
        self._of_one = {team.account: team for team in self.by_id.values() if team.account}

    def find(self, typed: str) -> TeamRow | None:
        """Different titles can make the same name, so a title with signs does not lead to a team by its name."""
        by_title = self._by_title.get(" ".join(typed.split()).casefold())
        return by_title or self._by_name.get(normal_team_name(typed)) or self._former.get(name_made_from(typed))

    def called(self, typed: str, account: AccountRow) -> TeamRow:
        title = checked_title(typed)
        if (team := self.find(title)) is None:
            name = self._names.claim_one_like(name_made_from(title), self._contest_id)
            team = TeamRow(contest_id=self._contest_id, name=name, title=title)
            self._by_title[title.casefold()] = team
            if name == normal_team_name(title):
                self._by_name[name] = team
        if team.account not in (None, account):
            raise InputError("the team {name} is a team of one, so nobody else can be in it", name=team.name)
        return team

    def of_one(self, account: AccountRow, *, is_private: bool) -> TeamRow:
        if account not in self._of_one:
            name = self._names.claim_a_neutral_one(self._contest_id) if is_private else account.name
            team = TeamRow(contest_id=self._contest_id, name=name, account=account)
            self._by_name[name] = self._of_one[account] = team
        return self._of_one[account]
