"""The qualifier: the earlier tournament from which a final takes its bots."""

from sqlalchemy.orm import Session

from arena.competition.terms import Terms
from arena.errors import InputError
from arena.reasons import Code, Reason
from arena.service.tournaments.participants import best_first
from arena.store.models import ParticipantRow, TournamentRow


def qualifier_of(session: Session, terms: Terms) -> TournamentRow | None:
    return session.get_one(TournamentRow, terms.final_of) if terms.final_of else None


def best_of_qualifier(session: Session, terms: Terms) -> list[ParticipantRow]:
    """Return the bots that have a place in a finished qualifier, best first.

    Where there are challengers, the others were only their opponents. If any team's bot is among the rest, the house
    bots are left out, so that they take nobody's place in the final.
    """
    qualifier = qualifier_of(session, terms)
    if qualifier is None or qualifier.state != "finished":
        return []
    everyone = session.scalars(best_first(qualifier.id)).all()
    competing = [row for row in everyone if row.challenger] or everyone
    placed = [row for row in competing if row.rank and not row.disqualified]
    return [row for row in placed if row.version.bot.owner_id] or placed


def require_finished_qualifier(session: Session, terms: Terms) -> None:
    if (qualifier := qualifier_of(session, terms)) and qualifier.state != "finished":
        raise InputError(Reason(Code.FINAL_WITHOUT_QUALIFIER, number=qualifier.id, state=qualifier.state))
