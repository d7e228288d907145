"""`arena rate`."""

import sys
from typing import Annotated

import typer

from arena.cli import options as o
from arena.game.rules import Rules


def rate(
    file: o.Records,
    rules: Annotated[str | None, typer.Option(metavar="NAME", help="Only games of this rule set.")] = None,
    players: Annotated[int | None, typer.Option(metavar="K", help="Only games with this many seats.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only games with just these options, or none. Repeatable.")
    ] = None,
    as_json: o.Json = False,
    details: o.Details = False,
) -> None:
    """Rate the bots in a file of records. Exits 1 if some lines had to be left out."""
    from arena.cli.output.standings import print_standings
    from arena.lab.rate import rate_file

    options = set(option or ()) - {"none"}
    Rules.of(rules or "classic", players or 2, options)  # Names a misspelt filter, which would match nothing.
    left_out = 0

    def wanted(game: Rules) -> bool:
        return (
            rules in (None, game.name)
            and players in (None, game.players)
            and (not option or options == set(game.options))
        )

    def leave_out(problem: str) -> None:
        nonlocal left_out
        left_out += 1
        print(f"left out {problem}", file=sys.stderr)

    rated, games, results = rate_file(file, wanted, leave_out)
    print_standings(str(rated), games, results, as_json, details)
    raise typer.Exit(1 if left_out else 0)
