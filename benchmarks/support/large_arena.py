"""An arena with many bots and games, made far faster than by playing them.

Results are simulated, and stored as workers store them. Every chunk has the moves of the same real games.
"""

import bz2
import json
from collections import Counter
from collections.abc import Sequence

import numpy as np
from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from arena.bots.greedy import Greedy
from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.competition.terms import Terms
from arena.game.rules import Rules
from arena.hosting.bot_source import BotSource
from arena.hosting.in_process import InProcessBot
from arena.lab.validate import Verdict
from arena.native.game import NativeGame
from arena.rating.style import count_style
from arena.reasons import Code, Reason
from arena.referee.deals import Dealer
from arena.referee.match import Referee
from arena.service import pools
from arena.service.accounts.logins import find_account
from arena.service.bots import versions as stored_versions
from arena.service.games import tables
from arena.service.permissions import OPERATOR, access_to
from arena.service.submissions.validation import request_validation, store_verdict
from arena.service.teams.membership import enrol
from arena.service.tournaments import lifecycle, progress
from arena.service.tournaments.announce import TournamentRequest, create
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.standings import refit_pools_and_tournaments
from arena.store.database import Locked, Store
from arena.store.models import (
    AccountRow,
    BotRow,
    ChunkRow,
    GameRow,
    JobRow,
    MatchRow,
    StyleRow,
    TableRow,
    TournamentRow,
    VersionRow,
)
from arena.store.now import now
from arena.store.packing import pack_sums
from benchmarks.support.simulation import simulated_match

POOL = Pool(Rules("duel", 2))
DEALS = 50


def fill(store: Store, bot_count: int, games: int, in_tournament: int, contest: str = DEFAULT_CONTEST) -> None:
    """Give a contest a round-robin of its first few bots. Its other games are a ladder's."""
    rng = np.random.default_rng(1)
    with store.write(exclusive=True) as session:
        access = access_to(session, OPERATOR, contest)
        pool_id = pools.ensure(session, POOL, access.contest.id).id
        versions = [_submitted(session, access.contest.id, number) for number in range(bot_count)]
        cup = create(
            session,
            access,
            TournamentRequest(POOL, Terms(DEALS, "Cup"), [v.bot.name for v in versions[:in_tournament]]),
        )
        pairs = (rng.choice(bot_count, 2, replace=False) for _ in range((games - cup.games) // (2 * DEALS)))
        seats = [[(versions[n].bot.key, versions[n]) for n in pair] for pair in pairs]
        tables.create(session, "ladder", seats, DEALS, pool_id=pool_id, secret="bench", rated=True)
        _play(session, versions, pool_id, rng)
        _finish(session, cup)
        pools.mark_changed(session)
    refit_pools_and_tournaments(store, at_once=True)


def add_milestones(store: Store, count: int) -> list[int]:
    """Play this many milestones of all the default contest's bots against greedy, and return their numbers."""
    with store.write(exclusive=True) as session:
        access, terms = access_to(session, OPERATOR, DEFAULT_CONTEST), Terms(DEALS, format="milestone", pass_mark=0.5)
        rows = [create(session, access, TournamentRequest(POOL, terms, ["greedy"])) for _ in range(count)]
        seated = participants_by_number(session, rows[0].id)
        _play(session, [bot.version for bot in seated], None, np.random.default_rng(2))
        for row in rows:
            _finish(session, row)
    refit_pools_and_tournaments(store, at_once=True)
    return [row.id for row in rows]


def _finish(session: Session, row: TournamentRow) -> None:
    progress.recount(session, row)
    lifecycle.report_event(session, row, "played_out")


def _submitted(session: Locked, contest_id: int, number: int) -> VersionRow:
    account = find_account(session, f"team{number}") or AccountRow(
        name=f"team{number}", password_hash="", organiser=False
    )
    session.add(account)
    session.flush()
    owner = enrol(session, contest_id, account).team
    version = stored_versions.add(
        session,
        BotRow(name=f"{owner.name}/bot", owner=owner, contest_id=contest_id),
        BotSource("bot", files={"b.py": b""}),
    )
    validation = request_validation(session, version, version.bot.entered_games)
    validation.job.state = "done"
    store_verdict(session, validation, Verdict(True, Reason(Code.TEXT, text="")))
    return version


def _play(session: Session, versions: Sequence[VersionRow], pool_id: int | None, rng: np.random.Generator) -> None:
    """Store games for all tables that have none. Without a `pool_id`, they count for no style."""
    elos = {version.id: rng.normal(0, 200) for version in versions}
    players = [InProcessBot(name, Greedy) for name in ("FIRST", "SECOND")]
    with Referee(Dealer(POOL.rules, "bench", 0), players, None) as referee:
        records = [record for deal in referee.play(range(DEALS)) for record in deal]
    text, style = "\n".join(record.to_json() for record in records), Counter[str]()
    for record in records:
        count_style(NativeGame(record.rules, record.deck, record.moves).summaries()[0], style)
    session.add_all(StyleRow(version_id=version.id, pool_id=pool_id, counts=style) for version in versions if pool_id)
    unplayed = session.scalars(select(TableRow.id).where(TableRow.deals_unplanned > 0)).all()
    shared_chunk, began = bz2.compress(text.encode()), now(session)
    for number, table in enumerate(tables.with_participants(session, unplayed).values(), 1):
        names, ids = zip(*((row.key, row.version_id) for row in table.participants), strict=True)
        job = {"kind": table.kind, "priority": 0, "needs_sandbox": False, "state": "done"}
        played = {"games_played": 2 * DEALS, "seconds": 1, "worked_at": began + number}
        job_id = session.scalars(insert(JobRow).returning(JobRow.id), [job | played]).one()
        match = {"job_id": job_id, "table_id": table.id, "tournament_id": table.tournament_id, "rated": table.rated}
        deals = {
            "first_deal": 0,
            "serial": number,
            "deals": DEALS,
            "sums": pack_sums(
                ids, simulated_match(names, {key: elos[id_] for key, id_ in zip(names, ids, strict=True)}, DEALS, rng)
            ),
        }
        match_id = session.scalars(insert(MatchRow).returning(MatchRow.id), [match | deals]).one()
        # Only the first is replayed, and so needs its own bots' keys.
        named = text.replace('"FIRST"', json.dumps(names[0])).replace('"SECOND"', json.dumps(names[1]))
        data = bz2.compress(named.encode()) if number == 1 else shared_chunk
        chunk = {"match_id": match_id, "codec": "jsonl+bz2", "data": data}
        chunk_id = session.scalars(insert(ChunkRow).returning(ChunkRow.id), [chunk]).one()
        row = {"table_id": table.id, "chunk_id": chunk_id, "forfeited": 0}
        index = [
            row | {"deal": n // 2, "rotation": n % 2, "places": ("12", "21")[n % 3 == 0]} for n in range(2 * DEALS)
        ]
        session.connection().execute(insert(GameRow), index)
    session.execute(update(TableRow).values(deals_unplanned=0))
