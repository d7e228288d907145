"""Taking a bot out of a tournament, with all the tables at which it sits."""

from dataclasses import dataclass
from unicodedata import normalize

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.messages import Message
from arena.reasons import Code, Reason, typed_text
from arena.service import pools, staff_log
from arena.service.games import tables
from arena.service.permissions import Access, Actor, Right
from arena.service.rankings import totals
from arena.service.teams.membership import team_meant_by
from arena.service.tournaments import progress
from arena.service.tournaments.control import conclude_those_played_out
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.milestones.changed_marks import ChangedMark, changed_by_facts
from arena.service.tournaments.milestones.marking import Facts
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.schedule import audience_of_games
from arena.store.database import Locked, Store
from arena.store.models import MatchRow, ParticipantRow, TableParticipantRow, TableRow, TournamentRow
from arena.text import did_you_mean, quote

MAX_REASON = 200


@dataclass(frozen=True)
class Consequences:
    """What disqualifying a bot would do to its tournament, as that stands now."""

    bot: str
    games_struck: int
    games_stored: int
    games_cancelled: int
    changed_marks: list[ChangedMark]
    can_be_undone: bool

    def __str__(self) -> str:
        cancelled = (
            Message(", and cancels {games_cancelled:,} that are not played yet", games_cancelled=self.games_cancelled)
            if self.games_cancelled
            else ""
        )
        return Message(
            "Disqualifying {bot} strikes out {games_struck:,} of the {games_stored:,} games that count{cancelled}.",
            bot=self.bot,
            games_struck=self.games_struck,
            games_stored=self.games_stored,
            cancelled=cancelled,
        )


def preview_disqualification(store: Store, actor: Actor, tournament_id: int, name: str) -> Consequences:
    with store.read() as session:
        row, access = progress.open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        participant, changed_marks = participant_named(session, access, row, name), []
        format_of(row).check_disqualification(session, participant)
        if format_of(row).gives_marks:
            facts = Facts.read(session, row)
            disqualified = facts.with_disqualification(participant.key, typed_text(""))
            changed_marks = changed_by_facts(session, row, facts, disqualified)
        own, seats = tables.of_tournament(row.id, participant.key), row.pool.players
        return Consequences(
            bot=participant.name,
            games_struck=seats * progress.deals_stored(session, own),
            games_stored=row.games_stored,
            games_cancelled=seats * progress.deals_left(session, own),
            changed_marks=changed_marks,
            can_be_undone=format_of(row).gives_marks,
        )


def disqualify(store: Store, actor: Actor, tournament_id: int, name: str, reason: str) -> None:
    """Take a bot's tables out of the tournament and out of the pool's ranking.

    This is possible after the tournament's end too, since cheating may come to light late.
    """
    with store.write(exclusive=True) as session:
        row, access = progress.open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        reason = " ".join(reason.split())
        if not (0 < len(reason) <= MAX_REASON and reason.isprintable()):
            raise InputError(
                "give a reason of up to {limit} printable characters: everyone will see it", limit=MAX_REASON
            )
        participant, why = participant_named(session, access, row, name), typed_text(reason)
        format_of(row).check_disqualification(session, participant)
        participant.disqualified_by_staff = True
        staff_log.record(session, access, Reason(Code.DISQUALIFIED, bot=participant.named, number=row.id, why=why))
        _take_out_of_the_ranking(session, row, participant)
        remove_participant(session, row, participant, why)
    conclude_those_played_out(store, [row.id])


def remove_participant(session: Locked, row: TournamentRow, participant: ParticipantRow, reason: Reason) -> None:
    """Void all of its tables, since at three or more seats it has shaped the others' results against each other too."""
    participant.disqualified = reason
    tables.void(session, tables.of_tournament(row.id, participant.key))
    totals.reset(session, row)
    progress.recount(session, row)
    progress.go_on_unless_failed(session, row)


def participant_named(session: Session, access: Access, row: TournamentRow, name: str) -> ParticipantRow:
    everyone = {bot.name: bot for bot in participants_by_number(session, row.id)}
    if participant := everyone.get(normalize("NFC", name)):
        return participant
    raise InputError(
        "no bot called {name} plays in tournament {number}{guess}",
        name=quote(name),
        number=row.id,
        guess=did_you_mean(team_meant_by(session, access, name), everyone),
    )


def _take_out_of_the_ranking(session: Locked, row: TournamentRow, participant: ParticipantRow) -> None:
    seated = select(TableParticipantRow.table_id).join(TableRow)
    own = seated.where(TableRow.tournament_id == row.id, TableParticipantRow.key == participant.key)
    if audience_of_games(row) != "everyone":
        return
    session.execute(update(MatchRow).where(MatchRow.table_id.in_(own)).values(rated=False))
    totals.reset(session, row.pool)
    pools.mark_changed(session, row.pool_id)
