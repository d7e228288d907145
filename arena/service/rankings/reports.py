"""Reading the rankings of pools, as the latest fit stored them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from unicodedata import normalize

from sqlalchemy import Select, exists, or_, select
from sqlalchemy.orm import Session, contains_eager, undefer

from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.competition.terms import SECRET_NAME
from arena.errors import NotFoundError
from arena.rating.standing import PROVISIONAL_MARGIN, SURE, Meetings, Standing
from arena.service import pools
from arena.service.jobs import leases
from arena.service.paging import Page, paged
from arena.service.permissions import Access, Actor, access_to
from arena.store.database import Store
from arena.store.models import (
    BotRow,
    JobRow,
    MatchRow,
    ParticipantRow,
    PoolRow,
    RatingRow,
    TableRow,
    TournamentRow,
    VersionRow,
)
from arena.store.packing import unpack_meetings
from arena.text import did_you_mean, quote

CROSS_TABLE_BOTS = 20
"""How many of the best bots a table of head-to-head results shows."""

Order = Literal["elo", "bot", "games", "trend"]

_ELO = RatingRow.stored_rating["elo"].as_float()
_SORT_COLUMNS: dict[Order, Any] = {
    "elo": -RatingRow.rank,
    "bot": BotRow.name,
    "games": RatingRow.games,
    "trend": RatingRow.trend,
}


@dataclass(frozen=True)
class VersionStanding(Standing):
    """A standing in a pool or a tournament, with the stored version that has it."""

    rank: int | None
    trend: float | None
    arena_name: str
    """The bot's own name. In a tournament, `bot` may differ from it, for instance by a #2."""
    version: int
    house: bool
    staff: bool
    owner: str | None
    remote: bool
    online: bool
    being_measured: bool = False
    """Whether a ranking lists it without a rank, since it has too few games."""

    @property
    def provisional(self) -> bool:
        return not self.comparable or self.high - self.low > 2 * PROVISIONAL_MARGIN

    @property
    def too_close_to_call(self) -> bool:
        """For the first bot, whether it is less than sure to be the best."""
        return self.chance_best is not None and self.chance_best < SURE

    @classmethod
    def of(cls, row: RatingRow | ParticipantRow) -> "VersionStanding":
        bot = row.version.bot
        secret = bot.kind == "secret"
        return cls(
            **vars(row.rating),
            **(row.clock_use._asdict() if isinstance(row, ParticipantRow) else {}),
            bot=row.name if isinstance(row, ParticipantRow) else bot.name,
            rank=row.rank,
            trend=row.trend if isinstance(row, RatingRow) else None,
            arena_name=SECRET_NAME if secret else bot.name,
            version=row.version.number,
            house=bot.house,
            staff=bot.kind != "contestant",
            owner=bot.owner.name if bot.owner and not secret else None,
            remote=bot.remote,
            online=bot.online,
            being_measured=isinstance(row, RatingRow) and row.listed and row.rank is None,
        )


@dataclass(frozen=True)
class Ranking:
    pool: Pool
    games: int = 0
    standings: list[VersionStanding] = field(default_factory=list)
    more: bool = False
    """Whether another page of standings follows."""
    ladder_target: int | None = None
    ladder_playing: bool = False


def ranking(
    store: Store,
    actor: Actor,
    pool: Pool,
    page: Page | None = None,
    search: str = "",
    order: Order = "elo",
    descending: bool = True,
    contest: str = DEFAULT_CONTEST,
) -> Ranking:
    """Return one page of a pool's ranking, or all of it. It is empty for a pool in which nothing has been played."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        row = pools.find(session, pool, access.contest.id)
        if row is None or not search.strip().isprintable():
            return Ranking(pool)
        listed = _listed_ratings(row.id, search.strip(), order, descending)
        return _ranking(row, *paged(session, listed, page), pools_with_a_playing_ladder(session))


def all_rankings(store: Store, actor: Actor, best: int, contest: str = DEFAULT_CONTEST) -> list[Ranking]:
    """Return the ranking of each pool that has one, with only its `best` few standings."""
    with store.read() as session:
        rows = _pools_with_rankings(session, access_to(session, actor, contest))
        top = select(RatingRow).where(RatingRow.pool_id.in_([row.id for row in rows]), RatingRow.listed)
        top = top.where(RatingRow.rank.is_(None) | (RatingRow.rank <= best + 1))
        ratings = session.scalars(top.order_by(RatingRow.rank.nulls_last(), _ELO.desc(), RatingRow.version_id)).all()
        playing = pools_with_a_playing_ladder(session)
        return [
            _ranking(row, *Page(1, best).of([each for each in ratings if each.pool_id == row.id]), playing)
            for row in rows
        ]


def ranked_pools(store: Store, actor: Actor, contest: str = DEFAULT_CONTEST) -> list[Pool]:
    with store.read() as session:
        access = access_to(session, actor, contest)
        return [row.pool for row in _pools_with_rankings(session, access)]


def head_to_head(
    store: Store, actor: Actor, pool: Pool, bot: str | None = None, contest: str = DEFAULT_CONTEST
) -> dict[tuple[str, str], Meetings]:
    """Return results between the versions in a ranking: of one bot with all others, or among the best few."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        row = pools.find(session, pool, access.contest.id)
        best = _listed_ratings(row.id if row else 0).limit(CROSS_TABLE_BOTS if bot is None else None)
        listed = session.scalars(best if bot else best.options(undefer(RatingRow.meetings))).all()
        wanted = [rating for rating in listed if bot is None or rating.version.bot.name == normalize("NFC", bot)]
        if bot is not None and not wanted:
            guess = did_you_mean(bot, (rating.version.bot.name for rating in listed))
            raise NotFoundError("this ranking has no bot called {bot}{guess}", bot=quote(bot), guess=guess)
        names = {rating.version_id: rating.version.bot.name for rating in listed}
        return {
            (names[rating.version_id], names[opponent_id]): meetings
            for rating in wanted
            for opponent_id, meetings in unpack_meetings(rating.meetings, list(names)).items()
        }


def pools_with_a_playing_ladder(session: Session) -> set[int]:
    """Return the ids of the pools in which a match of the ladder is under way."""
    under_way = select(TableRow.pool_id).select_from(JobRow).join(MatchRow).join(TableRow)
    return set(session.scalars(under_way.where(JobRow.kind == "ladder", leases.UNDER_WAY)))


def _pools_with_rankings(session: Session, access: Access) -> Sequence[PoolRow]:
    """Return the pools that have rated games, or are about to get some from a ladder or a tournament."""
    playing = exists().where(TournamentRow.pool_id == PoolRow.id, TournamentRow.state == "running", TournamentRow.rated)
    playing = playing.where(TournamentRow.audience == "everyone")
    shown = (PoolRow.games_fitted > 0) | PoolRow.ladder_target.is_not(None) | playing
    return session.scalars(
        select(PoolRow).where(PoolRow.contest_id == access.contest.id, shown).order_by(PoolRow.players, PoolRow.id)
    ).all()


def _ranking(pool: PoolRow, rows: Sequence[RatingRow], more: bool, playing: set[int]) -> Ranking:
    return Ranking(
        pool=pool.pool,
        games=pool.games_fitted,
        standings=[VersionStanding.of(row) for row in rows],
        more=more,
        ladder_target=pool.ladder_target,
        ladder_playing=pool.ladder_target is not None and pool.id in playing,
    )


def _listed_ratings(pool_id: int, search: str = "", order: Order = "elo", descending: bool = True) -> Select[RatingRow]:
    rows = select(RatingRow).where(RatingRow.pool_id == pool_id, RatingRow.listed)
    if search or order == "bot":
        spellings = {normalize(form, search) for form in ("NFC", "NFKC")}  # Japanese keyboards type full-width letters.
        rows = (
            rows.join(VersionRow)
            .join(BotRow)
            .where(or_(*(BotRow.name.icontains(each, autoescape=True) for each in spellings)))
        )
        rows = rows.options(contains_eager(RatingRow.version).contains_eager(VersionRow.bot))
    key = _SORT_COLUMNS[order].desc() if descending else _SORT_COLUMNS[order].asc()
    without_a_rank = _ELO.asc() if (order, descending) == ("elo", False) else _ELO.desc()
    return rows.order_by(key.nulls_last(), RatingRow.rank.nulls_last(), without_a_rank, RatingRow.version_id)
