"""Arguments and flags that several commands share."""

import shlex
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.bots import REVISIONS
from arena.competition import audience as audiences
from arena.competition.pool import Pool
from arena.competition.terms import MAX_TABLE_DEALS
from arena.errors import InputError
from arena.game.rules import OPTIONS, Rules
from arena.referee.clock import parse_clock

if TYPE_CHECKING:
    from arena.service.requests import RequestModel

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
USUAL_GRPC_PORT = 50051

_BOTS = typer.Argument(
    metavar="BOT...",
    help=f"A .py file, a folder or zip with a bot.toml, or a house bot: {', '.join(REVISIONS)}. "
    "Add :size=0.7,depth=3 for parameters, @3 for a stored version, or @HEAD~1 for one in git.",
    show_default=False,
)
Bots = Annotated[list[str], _BOTS]
AnyBots = Annotated[list[str] | None, _BOTS]
Players = Annotated[int, typer.Option(metavar="K", help="Seats at each table, 2 to 5.")]
RuleSet = Annotated[
    str | None,
    typer.Option("--rules", metavar="NAME", help="classic or duel. Default: duel at two seats, else classic."),
]
Options = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME", help=f"An option of the classic rules: {', '.join(OPTIONS)}. Repeatable."),
]
Deals = Annotated[
    int,
    typer.Option(
        metavar="N", min=1, max=MAX_TABLE_DEALS, help="Deals at each table. Each is played once from every seat."
    ),
]
Seed = Annotated[str | None, typer.Option(metavar="S", help="Any text. The same seed gives the same deals.")]
Clock = Annotated[str, typer.Option(metavar="B+I", help="Each bot's bank and increment in seconds, or none.")]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the games to this file as records.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON. Anything else goes to stderr.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what it would do, and whose marks would change.")]
Details = Annotated[
    bool, typer.Option("--details", help="Also show win rates, scores, times and head-to-head results.")
]
Records = Annotated[Path, typer.Argument(metavar="FILE", help="A file of records, or - for standard input.")]
GameNumber = Annotated[int, typer.Option("--game", metavar="N", min=1, help="Which game of the file, from 1.")]
Host = Annotated[str, typer.Option(metavar="H", help="The address to listen on.")]
Port = Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="The dashboard's port; 0 picks a free one.")]
GrpcPort = Annotated[
    int | None,
    typer.Option(
        metavar="P", min=0, max=65535, help=f"The gateway's port. Default: {USUAL_GRPC_PORT}, or any free one."
    ),
]

OwnBot = Annotated[str, typer.Argument(metavar="BOT", help="A .py file, or a folder or zip with a bot.toml.")]
BotName = Annotated[str | None, typer.Option("--name", metavar="NAME", help="The bot's name, if not that of its file.")]
EnteredRules = Annotated[
    list[str] | None,
    typer.Option("--rules", metavar="NAME", help="A rule set that it enters. Repeatable. At first: all."),
]
EnteredPlayers = Annotated[
    list[int] | None,
    typer.Option("--players", metavar="K", help="A table size that it enters. Repeatable. At first: all."),
]
Server = Annotated[
    str | None,
    typer.Option(metavar="URL", envvar="ARENA_SERVER", help="The arena's address. Default: the last login's."),
]
Token = Annotated[
    str | None, typer.Option(metavar="TOKEN", envvar="ARENA_TOKEN", help="A token to use in place of a saved login.")
]
Insecure = Annotated[bool, typer.Option("--insecure", help="Allow secrets to leave this machine unencrypted.")]
TlsCa = Annotated[
    Path | None,
    typer.Option(metavar="FILE", envvar="ARENA_TLS_CA", exists=True, dir_okay=False, help="Certificates to trust."),
]
Contest = Annotated[str, typer.Option(metavar="SLUG", help="The contest.")]
OwnContest = Annotated[str | None, typer.Option(metavar="SLUG", help="The contest. Default: the one that you are in.")]
VersionsContest = Annotated[str, typer.Option(metavar="SLUG", help="The contest in which NAME@3 is looked up.")]
Audience = Annotated[
    audiences.Audience | None, typer.Option(help="Who sees the results. Default: everyone, or own in a milestone.")
]
PassMark = Annotated[
    float | None, typer.Option(metavar="SHARE", help="Make it a milestone against the bots, with this share to win.")
]
Excluded = Annotated[
    list[str] | None, typer.Option(metavar="OWNER/NAME", help="Leave this bot out of an open one. Repeatable.")
]
TournamentNumber = Annotated[int, typer.Argument(metavar="ID", help="The tournament's number.")]


def given(context: typer.Context, model: "type[RequestModel]") -> dict[str, Any]:
    """Return the command's parameters that have a value, and the name of one of the model's fields."""
    values = context.params
    return {key: values[key] for key in model.model_fields if values.get(key) not in (None, (), [])}


def was_typed(context: typer.Context, parameter: str) -> bool:
    source = context.get_parameter_source(parameter)
    return source is not None and source.name == "COMMANDLINE"


def pool_from(rules: str | None, players: int, options: Sequence[str] | None, clock: str) -> Pool:
    if options and rules is None and players == 2:
        raise InputError("options are for the classic rules, and two bots play duel: add --rules classic")
    return Pool(Rules.of(rules, players, options or ()), parse_clock(clock))


def dashboard_address(public_url: str | None) -> str:
    """Return the start of a link to the dashboard. Without ARENA_PUBLIC_URL, it is only a guess."""
    return public_url or f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"


def check_seed(seed: str | None) -> None:
    if seed is not None and not (seed.isprintable() and 0 < len(seed) <= 1000):
        raise InputError("bad --seed: give 1 to 1,000 printable characters")


def unused_file(stem: str, suffix: str) -> Path:
    """Return a file to write when the user has named none, so that nothing of theirs is replaced."""
    paths = (Path(f"{stem}-{number}{suffix}" if number > 1 else stem + suffix) for number in count(1))
    return next(path for path in paths if not path.exists())


def shell_path(path: Path | str) -> str:
    """Return the path as it must be typed in a shell command."""
    return shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))
