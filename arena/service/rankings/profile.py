"""What a bot's rated games in one pool say about it: its standing, its style of play, and its opponents."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.game.clock_use import ClockUse
from arena.rating.style import Style
from arena.service.bots import versions
from arena.service.bots.lookup import any_bot
from arena.service.paging import Page
from arena.service.permissions import Actor, access_to
from arena.service.rankings.reports import VersionStanding
from arena.store.database import Locked, Store
from arena.store.models import PoolRow, RatingRow, StyleRow, VersionRow
from arena.store.packing import unpack_meetings


@dataclass(frozen=True)
class Opponent:
    bot: str
    version: int
    games: int
    wins: float
    """How often the profile's bot finished above this opponent."""


@dataclass(frozen=True)
class Profile:
    pool: Pool
    standing: VersionStanding
    style: Style | None
    opponents: list[Opponent]
    """One page of its opponents, beginning with those that it has met most."""
    more_opponents: bool


def bot_profile(
    store: Store,
    actor: Actor,
    name: str,
    pool: Pool | None,
    version: int | None,
    page: Page,
    contest: str = DEFAULT_CONTEST,
) -> Profile | None:
    """Return the profile of one version in one pool, or None if it is not rated there.

    Without a version, it is the one that a ranking lists. Without a pool, it is the first in which that is rated.
    """
    with store.read() as session:
        access = access_to(session, actor, contest)
        version_ids = select(VersionRow.id).where(VersionRow.bot_id == any_bot(session, access, name).id)
        listed_first = ~RatingRow.listed, RatingRow.version_id.desc(), RatingRow.pool_id
        own = select(RatingRow).join(PoolRow).where(PoolRow.contest_id == access.contest.id)
        own = own.where(RatingRow.version_id.in_(version_ids)).order_by(*listed_first)
        rated = session.scalars(own).all()
        pools = {number: session.get_one(PoolRow, number).pool for number in sorted({row.pool_id for row in rated})}
        wanted = (row for row in rated if pool in (None, pools[row.pool_id]) and version in (None, row.version.number))
        row = next(wanted, None)
        if row is None:
            return None
        style = session.get(StyleRow, (row.version_id, row.pool_id))
        opponents, more_opponents = _page_of_opponents(session, row, page)
        return Profile(
            pool=pools[row.pool_id],
            standing=replace(VersionStanding.of(row), **(style.clock_use._asdict() if style else {})),
            style=Style.of(style.counts) if style else None,
            opponents=opponents,
            more_opponents=more_opponents,
        )


def add_style_counts(
    session: Locked, pool_id: int, by_version: Mapping[int, Counter[str]], clocks: Mapping[int, ClockUse]
) -> None:
    """Add what was counted in rated matches to the versions' totals."""
    stored = select(StyleRow).where(StyleRow.pool_id == pool_id, StyleRow.version_id.in_(by_version))
    rows = {row.version_id: row for row in session.scalars(stored)}
    for version_id, counts in by_version.items():
        if counts:
            row = rows.get(version_id) or StyleRow(version_id=version_id, pool_id=pool_id, counts={})
            row.counts = dict(counts + Counter(row.counts))
            row.add_clock_use(clocks[version_id])
            session.add(row)


def _page_of_opponents(session: Session, row: RatingRow, page: Page) -> tuple[list[Opponent], bool]:
    met = unpack_meetings(row.meetings)
    shown, more = page.of(sorted(met, key=lambda version_id: -met[version_id].games))
    by_id = {version.id: version for version in versions.with_ids(session, shown)}
    opponents = [
        Opponent(bot=by_id[key].bot.name, version=by_id[key].number, games=met[key].games, wins=met[key].wins)
        for key in shown
    ]
    return opponents, more
