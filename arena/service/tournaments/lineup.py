"""Who would play in a tournament if it started now. admission.py has the rules."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import select, tuple_
from sqlalchemy.orm import Session

from arena.reasons import Code, Reason
from arena.service.bots import versions
from arena.service.bots.lookup import bots_with_keys
from arena.service.tournaments.admission import Admission, Door
from arena.store.models import ParticipantRow, VersionRow


@dataclass(frozen=True)
class Lineup:
    admissions: list[Admission]

    @property
    def players(self) -> list[tuple[Admission, VersionRow]]:
        """Those that play, with the challengers first."""
        playing = [(each, each.plays) for each in self.admissions if each.plays]
        return sorted(playing, key=lambda player: not player[0].challenger)

    @property
    def participants(self) -> list[ParticipantRow]:
        """New rows for the players, which are not stored."""
        return [
            ParticipantRow(key=each.key, version=version, challenger=each.challenger, number=number, games=0)
            for number, (each, version) in enumerate(self.players)
        ]

    @property
    def challengers(self) -> int:
        return sum(each.challenger for each, _ in self.players)

    @property
    def refused(self) -> list[Reason]:
        """Why bots that the terms list cannot play."""
        return [each.note for each in self.admissions if each.note and each.listed]

    @property
    def notes(self) -> list[Reason]:
        return [each.note for each in self.admissions if each.note]


def listed_bots(session: Session, door: Door, contest_id: int) -> Iterator[Admission]:
    bots = bots_with_keys(session, [listed.bot for listed in door.terms.listed], contest_id)
    chosen = {
        listed: (bot.id, listed.version or bot.active_version or 0)
        for listed in door.terms.listed
        if (bot := bots.get(listed.bot))
    }
    wanted = select(VersionRow).where(tuple_(VersionRow.bot_id, VersionRow.number).in_(set(chosen.values())))
    stored = {(row.bot_id, row.number): row for row in session.scalars(wanted)}
    for listed in door.terms.listed:
        bot, version = bots.get(listed.bot), stored.get(chosen.get(listed, (0, 0)))
        if bot is None or (version is None and bot.owner_id is None):
            version = versions.unsaved(listed.bot)
            bot = version.bot
        yield door.admit_listed(listed, bot, version)


def finalists(door: Door, best_first: list[ParticipantRow]) -> Iterator[Admission]:
    """They play the versions that qualified. If one cannot, the next best takes its place."""
    teams: list[int | None] = []
    for qualifier in best_first:
        if len(teams) == door.terms.finalists:
            return
        bot = qualifier.version.bot
        objection = door.objection(bot, qualifier.version)
        if objection is None and bot.competing_team_id and bot.competing_team_id in teams:
            objection = Reason(Code.ONE_FINALIST_A_TEAM)
        if objection is None:
            teams.append(bot.competing_team_id)
        yield Admission(qualifier.key, bot, qualifier.version, objection)
