"""What the query of an address in the API may hold."""

import re
from typing import Annotated, Any

from pydantic import Field

from arena.competition.pool import DEFAULT_CONTEST
from arena.service.games.bot_games import ResultFilter
from arena.service.requests import TYPED, Id, PoolChoice, RequestModel
from arena_dashboard.context import LAST_PAGE

_IN_A_CONTEST = re.compile(
    "(pools|rankings|ladders|bots|remote-bots|challenges).*|games(/recent)?|tournaments(/preview)?|account|trials"
)


class PageQuery(RequestModel):
    page: Annotated[int, Field(ge=1, le=LAST_PAGE), TYPED] = 1


class PoolQuery(PoolChoice):
    options: list[str] = Field(default=[], validation_alias="option")


class AccountsQuery(PageQuery):
    q: str = Field(default="", description="A part of the name.")


class BotsQuery(PageQuery):
    owner: str | None = None


class BotQuery(RequestModel):
    bot: str


class DryRunQuery(RequestModel):
    dry_run: bool = Field(default=False, description="Only says whose marks would change.")


class RequalificationQuery(BotQuery, DryRunQuery):
    pass


class HeadToHeadQuery(PoolQuery):
    bot: str | None = Field(
        default=None, description="Its results against all others. Default: those of the best 20 among themselves."
    )


class HistoryQuery(PoolQuery, PageQuery, BotQuery):
    pass


class ProfileQuery(HistoryQuery):
    version: Id | None = Field(default=None, description="Default: the one in the ranking.")


class _GameFilter(RequestModel):
    opponent: str | None = None
    result: ResultFilter | None = Field(
        default=None, description="Lost means not first, and below means below the opponent."
    )


class BotGamesQuery(ProfileQuery, _GameFilter):
    pass


class RecordsQuery(_GameFilter):
    limit: Annotated[int, Field(ge=1, le=1000), TYPED] = 100


class BotReviewQuery(PoolQuery):
    version: Id | None = Field(default=None, description="Default: the active one.")


class StandingsQuery(RequestModel):
    unplaced: bool = Field(default=False, description="Adds those without a standing, with a status and a reason.")


def describe_the_contest_parameter(document: Any) -> Any:
    """Add `?contest=SLUG` to the OpenAPI document, for all the routes that neither name a contest nor have a number."""
    schema = {"type": "string", "default": DEFAULT_CONTEST}
    parameter = {"in": "query", "name": "contest", "schema": schema, "description": "A contest's slug."}
    for path, operations in document["paths"].items():
        if _IN_A_CONTEST.fullmatch(path.removeprefix("/api/v1/")):
            for operation in operations.values():
                operation["parameters"] = [*operation.get("parameters", ()), parameter]
    return document
