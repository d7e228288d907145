"""What a bot's games say about it, in one pool."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.rating.style import Style
from arena.service.bots import versions as bots
from arena.service.paging import Page
from arena.service.rankings import ratings
from arena.service.rankings.reports import VersionStanding
from arena.service.submissions.ownership import any_bot
from arena.store.database import Store
from arena.store.models import PoolRow, RatingRow
from arena.store.packing import unpack_meetings


@dataclass(frozen=True)
class Opponent:
    bot: str
    version: int
    games: int
    wins: float


@dataclass(frozen=True)
class Profile:
    pool: Pool
    pools: list[Pool]
    """All those in which the bot is rated."""
    standing: VersionStanding
    style: Style | None
    opponents: list[Opponent]
    """Those that it has met most come first."""
    more_opponents: bool


def bot_profile(store: Store, name: str, pool: Pool | None, version: int | None, page: Page) -> Profile | None:
    """By default of the version that a ranking shows, in its first pool. None if it has no such rating."""
    with store.read() as session:
        rated = ratings.of_bot(session, any_bot(session, name).id)
        pools = {number: session.get_one(PoolRow, number).pool for number in sorted({row.pool_id for row in rated})}
        fitting = (row for row in rated if pool in (None, pools[row.pool_id]) and version in (None, row.version.number))
        row = next(fitting, None)
        if row is None:
            return None
        counts = ratings.style_counts(session, row)
        style = None if counts is None else Style.of(counts)
        return Profile(
            pools[row.pool_id], list(pools.values()), VersionStanding.of(row), style, *_opponents(session, row, page)
        )


def _opponents(session: Session, row: RatingRow, page: Page) -> tuple[list[Opponent], bool]:
    (limit, offset), met = page.window, unpack_meetings(row.meetings)
    shown, more = page.cut(sorted(met, key=lambda version_id: -met[version_id].games)[offset : offset + limit])
    versions = {version.id: version for version in bots.versions_with_ids(session, shown)}
    return [Opponent(versions[key].bot.name, versions[key].number, *met[key]) for key in shown], more
