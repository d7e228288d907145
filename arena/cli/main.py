"""The entry point: the list of commands, and how errors are shown."""

import io
import os
import signal
import sys
from typing import Annotated

import typer

from arena.cli import (
    backup,
    challenge,
    check,
    connect,
    dashboard,
    debug,
    games,
    gateway,
    login,
    match,
    migrate,
    new,
    organise,
    rate,
    reset_password,
    restore,
    scheduler,
    setup,
    submit,
    verify,
    worker,
)
from arena.cli import competitions as tournament
from arena.cli import entering as status
from arena.cli import maintenance as doctor
from arena.cli import reading_records as replay
from arena.cli import running as up
from arena.cli import writing_bots as compare
from arena.errors import ArenaError, InputError

app = typer.Typer(
    help="Bot tournaments and Elo rankings for the card game Abluxxen and its Duel.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    new.new,
    match.match,
    tournament.tournament,
    compare.compare,
    up.up,
    verify.verify,
    rate.rate,
    replay.replay,
    debug.debug,
    check.check,
    login.login,
    submit.submit,
    status.status,
    connect.connect,
    challenge.challenge,
    games.games,
    dashboard.dashboard,
    gateway.gateway,
    scheduler.scheduler,
    worker.worker,
    migrate.migrate,
    doctor.doctor,
    backup.backup,
    restore.restore,
    setup.setup,
    reset_password.reset_password,
):
    app.command(short_help=(command.__doc__ or "").partition("\n")[0])(command)
app.add_typer(organise.app, name="organise")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"arena {version('abluxxen-arena')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")] = False,
) -> None:
    pass


def main() -> None:
    # Either signal unwinds the command, so that it stops what it started.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A bot's name may not fit the terminal's encoding.
    # Fits are small, and a maths library's threads would take cores from the games.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="arena")
    except ArenaError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
