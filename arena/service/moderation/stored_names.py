"""Changing bots' names in all the places that store them: tables, tournaments, records, verdicts and notes.

A record must hold its names, since it is downloaded as it is stored. So a renaming rewrites a team's games, and takes
time in proportion to them. Everything here needs an exclusive transaction.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cache

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session, undefer

from arena.competition.terms import MAX_TOURNAMENT_NAME
from arena.game.records import Record
from arena.game.replay import redacted_for
from arena.reasons import Reason
from arena.service.games import tables
from arena.service.games.records import chunk_lines, compress_chunk
from arena.service.jobs import leases
from arena.store.models import (
    BotRow,
    ChunkRow,
    JobRow,
    MatchRow,
    ParticipantRow,
    PoolRow,
    StrikeRow,
    TableParticipantRow,
    TeamRow,
    TokenRow,
    TournamentRow,
    ValidationRow,
    VersionRow,
)
from arena.store.parking import pack_progress, unpack_progress

Reword = Callable[[str], str]

# Thai and Lao; kana and Chinese characters; Korean, whose particles join a name.
_UNSPACED_SCRIPTS = "\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af"


def replacing(new_names: Mapping[str, str]) -> Reword:
    """Return a function that replaces these names wherever a text has them whole. The longest that fits counts."""
    if not new_names:
        return str
    pattern = re.compile(whole_names(new_names))
    return lambda text: pattern.sub(lambda found: new_names[found[0]], text)


def whole_names(names: Collection[str], *, in_prose: bool = False) -> str:
    """Return a pattern for any of these names, unless it is part of a longer name or follows another owner's.

    With `in_prose`, a script that puts no space around a name, such as Japanese, does not make it a longer one.
    """
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    letter = f"(?![{_UNSPACED_SCRIPTS}])[{_letters()}]" if in_prose else f"[{_letters()}]"
    start = rf"(?:(?<!{letter}|[/-])(?<!{letter}\.)|(?<=/bots/)|(?<=/accounts/))"
    return rf"{start}(?:{choices})(?!-|\.?{letter})"


@cache
def _letters() -> str:
    """Names may hold combining marks, such as Devanagari's vowels, which `re` does not count as parts of words."""
    return r"\w" + "".join(mark for mark in map(chr, range(0x20000)) if unicodedata.category(mark)[0] == "M")


def rename_bots(session: Session, team: TeamRow, new_names: Mapping[BotRow, str], *, silence: bool = False) -> None:
    """Rename some of a team's bots. With `silence`, their notes and the details of their faults are removed too."""
    # The team's other bots map to themselves, or renaming "ada/my" would also change "ada/my bot".
    siblings = session.scalars(select(BotRow).where(BotRow.owner_id == team.id)).all()
    reword = replacing({bot.name: new_names.get(bot, bot.name) for bot in siblings})
    version_ids = select(VersionRow.id).where(VersionRow.bot_id.in_([bot.id for bot in new_names]))
    seats = session.scalars(select(TableParticipantRow).where(TableParticipantRow.version_id.in_(version_ids))).all()
    silenced = {(seat.table_id, seat.name) for seat in seats} if silence else set()

    table_ids = select(TableParticipantRow.table_id).where(TableParticipantRow.version_id.in_(version_ids))
    # A worker that is playing them has the old names, and would store those.
    leases.put_back(session, tables.job_ids(table_ids))
    leases.put_back(session, select(ValidationRow.job_id).where(ValidationRow.version_id.in_(version_ids)))
    _rewrite_games(session, table_ids, reword, silenced)
    for seat in seats:
        seat.name = reword(seat.name)
    _rewrite_findings(session, version_ids, table_ids, reword)
    rewrite_tournaments(session, select(PoolRow.id).where(PoolRow.contest_id == team.contest_id), reword, reword)
    for bot, name in new_names.items():
        bot.name = name
        session.execute(update(TokenRow).where(TokenRow.bot_id == bot.id).values(label=name))
    session.flush()


def rewrite_tournaments(session: Session, pool_ids: Select[int], in_bots: Reword, in_texts: Reword) -> None:
    """Apply `in_bots` to the names of the bots in these pools' tournaments, and `in_texts` to what is said of them."""
    own = TournamentRow.pool_id.in_(pool_ids)
    for row in session.scalars(select(TournamentRow).where(own)).all():
        terms = row.stored_terms
        listed = [{**bot, "name": in_bots(bot["name"]), "bot": in_bots(bot["bot"])} for bot in terms["listed"]]
        excluded = {"excluded": list(map(in_bots, terms["excluded"]))} if "excluded" in terms else {}
        row.stored_terms = {
            **terms,
            "name": in_texts(terms["name"])[:MAX_TOURNAMENT_NAME],
            "listed": listed,
            **excluded,
        }
        row.name, row.notes = (
            in_texts(row.name),
            [note.changed(lambda part: in_texts(part) if isinstance(part, str) else part) for note in row.notes],
        )
        row.in_doubt = row.in_doubt and [list(map(in_bots, group)) for group in row.in_doubt]
    names = select(ParticipantRow.tournament_id, ParticipantRow.name, ParticipantRow.disqualified).join(TournamentRow)
    for tournament_id, name, why in session.execute(names.where(own)).all():
        changes = {"name": in_bots(name), "disqualified": reworded(why, in_texts)}
        if list(changes.values()) != [name, why]:
            participant = update(ParticipantRow).filter_by(tournament_id=tournament_id, name=name)
            session.execute(participant.values(**changes).execution_options(synchronize_session=False))


def reworded(reason: Reason | None, reword: Reword) -> Reason | None:
    return reason.changed(lambda part: reword(part) if isinstance(part, str) else part) if reason else None


def _rewrite_games(
    session: Session, table_ids: Select[int], reword: Reword, silenced: Collection[tuple[int, str]]
) -> None:
    def rewritten(table_id: int, record: Record) -> Record:
        others = [seat for seat, name in enumerate(record.names) if (table_id, name) not in silenced]
        return replace(redacted_for(record, others) if silenced else record, bots=tuple(map(reword, record.names)))

    def rewritten_line(table_id: int, line: str) -> str:
        keys = json.loads(line)  # This is many times quicker than reading it as a record.
        if silenced and (keys["faults"] or "notes" in keys or "params" in keys):
            return rewritten(table_id, Record.from_json(line)).to_json()
        return json.dumps(keys | {"bots": list(map(reword, keys["bots"]))}, separators=(",", ":"))

    chunks = select(ChunkRow.id, MatchRow.table_id).join(MatchRow).where(MatchRow.table_id.in_(table_ids))
    for chunk_id, table_id in session.execute(chunks).all():
        lines = chunk_lines(session.scalars(select(ChunkRow.data).where(ChunkRow.id == chunk_id)).one())
        data = compress_chunk([rewritten_line(table_id, line) for line in lines])
        session.execute(update(ChunkRow).where(ChunkRow.id == chunk_id).values(data=data))

    parked = select(MatchRow).where(MatchRow.table_id.in_(table_ids), MatchRow.progress.is_not(None))
    for match in session.scalars(parked.options(undefer(MatchRow.progress))).all():
        progress = unpack_progress(match.progress or b"")
        for games in (progress.finished, progress.parked):
            games.update({key: rewritten(match.table_id, record) for key, record in games.items()})
        # The caller has called off a silenced bot's matches, and their progress also holds what it has printed.
        match.progress = None if silenced else pack_progress(progress)


def _rewrite_findings(session: Session, version_ids: Select[int], table_ids: Select[int], reword: Reword) -> None:
    for row in session.scalars(select(ValidationRow).where(ValidationRow.version_id.in_(version_ids))):
        row.summary, row.position = reworded(row.summary, reword), reword(row.position)
        row.notes = [
            note.changed(lambda part: reword(part) if isinstance(part, str) else part) for note in row.notes or ()
        ]
        if row.record:
            record = Record.from_json(row.record)
            row.record = replace(record, bots=tuple(map(reword, record.names))).to_json()
    for strike in session.scalars(select(StrikeRow).where(StrikeRow.version_id.in_(version_ids))):
        strike.reason = strike.reason.changed(lambda part: reword(part) if isinstance(part, str) else part)
    for job in session.scalars(
        select(JobRow).where(JobRow.id.in_(tables.job_ids(table_ids)), JobRow.error.is_not(None))
    ):
        job.error = reworded(job.error, reword)
