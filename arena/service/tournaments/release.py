"""Releasing a tournament's results to a wider audience: all at once, or a knockout round by round."""

from collections import Counter, defaultdict

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.competition.audience import Audience, is_wider
from arena.errors import InputError
from arena.reasons import Code, Reason
from arena.service import pools, staff_log
from arena.service.permissions import Actor, Right
from arena.service.rankings import totals
from arena.service.rankings.profile import add_style_counts
from arena.service.tournaments import progress
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.schedule import audience_of_games
from arena.service.tournaments.standings import refit_pools_and_tournaments
from arena.store.database import Locked, Store
from arena.store.models import MatchRow, TableParticipantRow, TableRow, TournamentRow
from arena.store.now import now


def release(store: Store, actor: Actor, tournament_id: int, audience: Audience, rounds: int | None = None) -> None:
    """Widen the audience. With `rounds`, only a finished knockout's first so many are released, and to everyone.

    Releasing what is released already changes nothing.
    """
    with store.write(exclusive=True) as session:
        row, access = progress.open_tournament(session, actor, tournament_id, Right.OWN_CONTEST)
        if row.challenger_id:
            raise InputError("number {number} is a challenge, which has no audience to widen", number=row.id)
        if rounds is not None:
            _check_rounds(row, audience, rounds)
        if is_wider(row.audience, audience):
            raise InputError(
                "its audience is {audience}, and an audience only widens: what was seen stays seen",
                audience=row.audience,
            )
        if audience == row.audience:
            return
        if rounds is not None and rounds < len(row.bracket):
            if rounds > row.rounds_released:
                _release_rounds(session, row, rounds)
                staff_log.record(session, access, Reason(Code.RELEASED_ROUNDS, number=row.id, rounds=rounds))
            return
        if format_of(row).shares_deals and is_wider(audience, "own"):
            _check_that_the_deals_are_spent(session, row)
        row.audience, row.released_at = audience, now(session)
        show_games(session, row)
        staff_log.record(session, access, Reason(Code.RELEASED, number=row.id, audience=audience))
    refit_pools_and_tournaments(store, at_once=True)


def show_games(session: Locked, row: TournamentRow) -> None:
    """Give the tables their tournament's present audience. Once that is everyone, their games join the ranking."""
    audience, own = audience_of_games(row), TableRow.tournament_id == row.id
    widened = update(TableRow).where(own, TableRow.audience != "everyone").values(audience=audience)
    any_widened = session.scalars(widened.returning(TableRow.id)).all()
    if audience == "everyone" and row.rated and (any_widened or row.rounds_released):
        _rate(session, row)
    if audience == "everyone":
        row.rounds_released = 0


def _check_rounds(row: TournamentRow, audience: Audience, rounds: int) -> None:
    if not row.bracket or row.state != "finished":
        raise InputError("only a knockout that has finished is released round by round")
    if audience != "everyone":
        raise InputError("single rounds are released to everyone who can see the contest")
    if not 1 <= rounds <= len(row.bracket):
        raise InputError("it has the rounds 1 to {count}, and no round {rounds}", count=len(row.bracket), rounds=rounds)


def _release_rounds(session: Session, row: TournamentRow, rounds: int) -> None:
    numbers = [pairing.table for pairings in row.bracket[:rounds] for pairing in pairings]
    own = update(TableRow).where(TableRow.tournament_id == row.id, TableRow.number.in_(numbers))
    session.execute(own.values(audience="everyone"))
    row.rounds_released = rounds


def _check_that_the_deals_are_spent(session: Session, row: TournamentRow) -> None:
    if not format_of(row).is_final(session):
        raise InputError(
            "all teams get the same deals, so a milestone's games stay secret until it has been played and its last "
            "extension has ended"
        )


def _rate(session: Locked, row: TournamentRow) -> None:
    """As in a tournament that was never hidden, the tables of a bot that staff have disqualified stay out."""
    participants = participants_by_number(session, row.id)
    struck = [bot.key for bot in participants if bot.disqualified_by_staff]
    fair = TableRow.tournament_id == row.id, ~TableRow.participants.any(TableParticipantRow.key.in_(struck))
    session.execute(update(TableRow).where(*fair).values(rated=True).execution_options(synchronize_session=False))
    rated = update(MatchRow).where(MatchRow.table_id.in_(select(TableRow.id).where(*fair))).values(rated=True)
    session.execute(rated.execution_options(synchronize_session=False))
    styles = defaultdict[int, Counter[str]](Counter)
    for bot in participants:
        styles[bot.version_id] += Counter(bot.styles)
        bot.styles = None
    add_style_counts(session, row.pool_id, styles, {bot.version_id: bot.clock_use for bot in participants})
    totals.reset(session, row.pool)
    pools.mark_changed(session, row.pool_id)
