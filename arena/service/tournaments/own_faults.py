"""Telling a team why its bot forfeited games that it may not see.

A bot writes its own traceback, and could hide the cards in it while others still have to play those deals. So none of
its text is shown. The traceback is made anew from one line of the team's own files, and a built-in error's name.
"""

import builtins
import re
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.game.records import Fault
from arena.reasons import Code, Reason
from arena.service.games.records import records_of
from arena.service.tournaments.team_results import TeamResult
from arena.store.models import (
    BotRow,
    FileRow,
    GameRow,
    ParticipantRow,
    TableParticipantRow,
    TableRow,
    TournamentRow,
    VersionRow,
)
from arena.text import printable

_FRAME = re.compile(r'File "(?:[^"]*/bot/|\./)?([^"]+)", line ([0-9]{1,6})')
_ERRORS = {name for name, kind in vars(builtins).items() if isinstance(kind, type) and issubclass(kind, BaseException)}
_LONGEST_LINE = 200
_KINDS = {
    "illegal": Code.FIRST_WAS_ILLEGAL,
    "error": Code.FIRST_WAS_AN_ERROR,
    "crash": Code.FIRST_WAS_A_CRASH,
    "timeout": Code.FIRST_WAS_A_TIMEOUT,
    "absent": Code.FIRST_WAS_AN_ABSENCE,
}


def first_fault(session: Session, tournament_id: int, version_id: int) -> Reason | None:
    """Describe the version's first fault in the tournament, if it has had one."""
    seats = select(TableParticipantRow).join(TableRow).where(TableRow.tournament_id == tournament_id, ~TableRow.void)
    seats = seats.where(TableParticipantRow.version_id == version_id, TableParticipantRow.forfeits > 0)
    if (seat := session.scalar(seats.order_by(TableRow.id).limit(1))) is None:
        return None
    forfeited = select(GameRow).where(GameRow.table_id == seat.table_id)
    forfeited = forfeited.where(GameRow.forfeited.bitwise_and(1 << seat.position) != 0)
    (record,) = records_of(session, session.scalars(forfeited.order_by(GameRow.deal, GameRow.rotation).limit(1)).all())
    fault = next(fault for fault in record.faults if record.names[fault.seat] == seat.name)
    kind, traceback = Reason(_KINDS[fault.kind]), _traceback(session, version_id, fault)
    return Reason(Code.WITH_NOTE, verdict=kind, note=traceback) if traceback else kind


def _traceback(session: Session, version_id: int, fault: Fault) -> str:
    text = fault.reason if fault.kind == "error" else fault.output
    own = select(FileRow.path).filter_by(version_id=version_id, built=False)
    paths = set(session.scalars(own))
    frames = [(path, int(number)) for path, number in _FRAME.findall(text) if path in paths]
    lines = []
    for path, number in frames[-1:]:
        source = session.get_one(FileRow, (version_id, False, path)).content.decode(errors="replace").split("\n")
        if 0 < number <= len(source):
            lines += [f'File "{path}", line {number}', f"    {printable(source[number - 1].strip()[:_LONGEST_LINE])}"]
    errors = [name for name in re.findall(r"^\w+", text, re.MULTILINE) if name in _ERRORS]
    return "\n".join([*lines, *errors[-1:]])


def with_its_fault(session: Session, row: TournamentRow, team_id: int, result: TeamResult) -> TeamResult:
    seated = select(ParticipantRow).join(VersionRow).join(BotRow).where(ParticipantRow.tournament_id == row.id)
    own = session.scalars(seated.where(BotRow.owner_id == team_id, VersionRow.number == result.version)).all()
    version_id = next((bot.version_id for bot in own if bot.name == result.bot), None)
    return replace(result, fault=first_fault(session, row.id, version_id)) if version_id else result
