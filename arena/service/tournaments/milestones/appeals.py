"""Answering an appeal: showing one team its games, and overriding a mark. They work as those of corrections.py do."""

from dataclasses import replace

from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.messages import Message
from arena.reasons import Code, Named, Reason, typed_text
from arena.service.permissions import Access, Actor
from arena.service.teams.membership import named_team, team_meant_by
from arena.service.teams.names import normal_name
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.milestones.changed_marks import ChangedMark
from arena.service.tournaments.milestones.corrections import correct
from arena.service.tournaments.milestones.marking import Facts, Marking
from arena.service.tournaments.team_results import Override
from arena.store.database import Store
from arena.store.models import TournamentRow
from arena.store.now import now
from arena.text import one_line

MAX_REASON = 200


def show_games(
    store: Store, actor: Actor, tournament_id: int, team: str, *, dry_run: bool = False
) -> list[ChangedMark]:
    """Let a team see its own games, for good. It then knows the deals, so no deadline moves past this moment."""

    def correction(session: Session, access: Access, row: TournamentRow, facts: Facts) -> tuple[Facts, Reason]:
        found = named_team(session, access, team_meant_by(session, access, team))
        if not format_of(row).is_final(session):
            raise InputError(
                "all teams get the same deals, so a milestone's games stay secret until it has been played and its "
                "last extension has ended"
            )
        if row.audience == "staff":
            raise InputError("its results have not been released: let each team see its own first")
        if found.id not in Marking(session, row, facts, only_teams=[]).seated:
            raise InputError("the team {team} has no games in it", team=found.name)
        act = Reason(Code.SHOWED_GAMES, team=found.named, number=row.id)
        return replace(facts, showings={found.id: now(session), **facts.showings}), act

    return correct(store, actor, tournament_id, correction, dry_run)


def override(
    store: Store, actor: Actor, tournament_id: int, who: str, points: float, reason: str, *, dry_run: bool = False
) -> list[ChangedMark]:
    """Give one contestant these points, or all who get their mark with a team. They are told the reason."""

    def correction(session: Session, access: Access, row: TournamentRow, facts: Facts) -> tuple[Facts, Reason]:
        accounts, why = _meant(session, access, row, facts, who), one_line(reason, Message("a reason"), MAX_REASON)
        if not 0 <= points <= row.terms.points:
            raise InputError("give 0 to {most:g} points, which is what this milestone has", most=row.terms.points)
        given = {
            account.id: Override(None if points == row.terms.points else round(points, 2), why) for account in accounts
        }
        act = Reason(Code.OVERRODE_MARK, accounts=accounts, number=row.id, points=points, why=typed_text(why))
        return replace(facts, overrides={**facts.overrides, **given}), act

    return correct(store, actor, tournament_id, correction, dry_run)


def withdraw_override(
    store: Store, actor: Actor, tournament_id: int, who: str, *, dry_run: bool = False
) -> list[ChangedMark]:
    def correction(session: Session, access: Access, row: TournamentRow, facts: Facts) -> tuple[Facts, Reason]:
        accounts = _meant(session, access, row, facts, who)
        ids = {account.id for account in accounts}
        overrides = {key: each for key, each in facts.overrides.items() if key not in ids}
        return replace(facts, overrides=overrides), Reason(Code.WITHDREW_OVERRIDE, accounts=accounts, number=row.id)

    return correct(store, actor, tournament_id, correction, dry_run)


def _meant(session: Session, access: Access, row: TournamentRow, facts: Facts, typed: str) -> tuple[Named, ...]:
    contestants = facts.roster.contestants
    ids = [key for key, name in contestants.items() if name == normal_name(typed)]
    if not ids:
        team, marking = named_team(session, access, typed), Marking(session, row, facts, only_teams=[])
        if not (ids := [key for key, team_id in marking.team_of_account.items() if team_id == team.id]):
            raise InputError("nobody gets this mark with the team {team}", team=team.name)
    return tuple(Named("account", key, name=contestants[key]) for key in sorted(ids))
