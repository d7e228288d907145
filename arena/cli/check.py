"""`arena check`."""

import sys

import typer

from arena.cli import options as o
from arena.competition.entered_games import EnteredGames


def check(bot: o.OwnBot, rules: o.EnteredRules = None, players: o.EnteredPlayers = None) -> None:
    """Build and test a bot here, as an arena does after an upload."""
    from arena.cli.client import own_bot
    from arena.cli.verdict import print_verdict
    from arena.hosting.sandbox.setup import sandbox_from, sandbox_problem
    from arena.lab.validate import validate
    from arena.settings import load_settings

    source, entry = own_bot(bot), EnteredGames().changed(rules or None, players or None)
    sandbox = sandbox_from(load_settings())
    if problem := sandbox_problem(sandbox):
        print(f"Testing without a sandbox, so without its limits. To get one, {problem}", file=sys.stderr)
    # Fixed deals, so that a fault comes again until it is mended.
    verdict = validate(source, entry, None if problem else sandbox, "check")
    print_verdict(
        f"{source.name} {'passed' if verdict.passed else 'failed'}.", vars(verdict), source, passed=verdict.passed
    )
    raise typer.Exit(0 if verdict.passed else 1)
