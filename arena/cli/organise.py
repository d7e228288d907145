"""`arena organise`: the organiser's controls, for whoever has the arena's database."""

import re
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from arena.cli import corrections, moderation, tournament_changes
from arena.cli import options as o
from arena.competition.ladder import DEFAULT_TARGET
from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError
from arena.referee.clock import DEFAULT_CLOCK

if TYPE_CHECKING:
    from arena.service.tournaments.lifecycle import Action

app = typer.Typer(
    help="Steer and export tournaments, switch ladders, and look after accounts and bots.", no_args_is_help=True
)
app.add_typer(tournament_changes.app)
app.add_typer(corrections.app)
app.add_typer(moderation.app)


_PAGE_SIZE = 50
_HELP_FOR_ACTIONS: "dict[Action, str]" = {
    "pause": "Start no more of a tournament's matches.",
    "resume": "Go on with a paused tournament.",
    "retry": "Play a tournament's failed matches again.",
    "finish": "Let a stalled tournament go on without its failed matches.",
    "cancel": "End a tournament now, or stop one from recurring.",
}


@app.command("list")
def list_all(
    page: Annotated[int, typer.Option(metavar="N", min=1, max=999_999)] = 1, contest: o.Contest = DEFAULT_CONTEST
) -> None:
    """List the tournaments, newest first, the ladders and the quarantine."""
    from arena.cli.open_arena import open_arena
    from arena.competition.timetable import format_time
    from arena.service.games.quarantine import quarantined_versions
    from arena.service.ladders.switching import all_ladders
    from arena.service.paging import Page
    from arena.service.permissions import OPERATOR
    from arena.service.tournaments.reports import page_of_tournaments

    with open_arena(needs_broker=False, must_exist=True) as (_, store):
        (summaries, more), ladders = (
            page_of_tournaments(store, OPERATOR, Page(page, _PAGE_SIZE), contest),
            all_ladders(store, OPERATOR, contest),
        )
        held = quarantined_versions(store, OPERATOR)
    for s in summaries:
        due = format_time(s.starts_at, s.terms.timetable.timezone)
        progress = due if s.state == "scheduled" else f"{s.games_played:,} of {s.games_scheduled:,} games"
        audience = "" if s.audience == "everyone" else f", audience {s.audience}"
        print(f"{s.id:>4}  {s.state:<9}  {s.name} ({s.pool}{audience}): {progress}")
    if more or not summaries:
        print(f"There are more: add --page {page + 1}" if more else "There are no tournaments here.")
    for ladder in ladders:
        print(
            f"Ladder ({ladder.pool}), to {ladder.target} Elo either way: {'playing' if ladder.playing else 'at rest'}"
        )
    for version in (version for version in held if version.contest == contest.strip().lower()):
        why = f"as {version.cannot_run}" if version.cannot_run else f"after {version.matches} failed matches"
        print(f"Quarantined: {version.bot}, version {version.version}, {why}")


def _add_action(action: "Action", explanation: str) -> None:
    @app.command(action, help=explanation)
    def act(number: o.TournamentNumber) -> None:
        from arena.cli.open_arena import open_arena
        from arena.reasons import Code, Reason
        from arena.service.paging import Page
        from arena.service.permissions import OPERATOR
        from arena.service.tournaments.control import control
        from arena.service.tournaments.reports import report

        with open_arena(needs_broker=False, must_exist=True) as (_, store):
            control(store, OPERATOR, number, action)
            after = report(store, OPERATOR, number, Page(1, 1))
            print(f"Tournament {number} is {after.state}.")
            if action == "cancel" and after.next_id:
                print(f"It had started, so its series goes on. To end that: arena organise cancel {after.next_id}")
            if after.waiting_for == Reason(Code.AWAITS_WORKER):
                print(f"No worker is running. To play it: arena tournament --resume {number}")


for _action, _explanation in _HELP_FOR_ACTIONS.items():
    _add_action(_action, _explanation)


@app.command()
def disqualify(
    number: o.TournamentNumber,
    bot: Annotated[str, typer.Argument(metavar="NAME", help="As in the standings.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Everyone will see it.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how many games it would strike out.")] = False,
) -> None:
    """Take a bot and all its tables out of a tournament. Only in a milestone can that be undone."""
    from arena.cli.open_arena import open_arena
    from arena.cli.output.tournament import print_report
    from arena.service.permissions import OPERATOR
    from arena.service.tournaments import disqualification, reports

    with open_arena(needs_broker=False, must_exist=True) as (_, store):
        consequences = disqualification.preview_disqualification(store, OPERATOR, number, bot)
        print(consequences, file=sys.stdout if dry_run else sys.stderr)
        corrections.announce_changed_marks(consequences.changed_marks, dry_run)
        if dry_run:
            return
        disqualification.disqualify(store, OPERATOR, number, bot, reason)
        print_report(reports.report(store, OPERATOR, number), as_json=False, details=False)


@app.command()
def release(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A quarantined bot, or with --audience a tournament's ID.")
    ],
    audience: o.Audience = None,
    rounds: Annotated[int | None, typer.Option(metavar="N", help="Only the first N rounds of a knockout.")] = None,
    contest: o.Contest = DEFAULT_CONTEST,
) -> None:
    """Release a tournament's results to a wider audience, or a bot from quarantine."""
    from arena.cli.open_arena import as_operator
    from arena.service.copies.reports import likenesses_in_tournament
    from arena.service.games import quarantine
    from arena.service.tournaments import release as audiences
    from arena.service.tournaments.requests import Release

    with as_operator() as operator:
        if audience is None and rounds is None:
            try:
                quarantine.release_from_quarantine(*operator, name, contest)
            except InputError as error:
                hint = ". To release a tournament, add --audience" if name.isdecimal() else ""
                raise InputError(f"{error}{hint}") from None
            print(f"{name} is released. To play what it missed: arena organise retry ID")
        elif re.fullmatch("[0-9]{1,9}", name):
            wanted = Release.read({"audience": audience or "everyone", "rounds": rounds})
            found = likenesses_in_tournament(*operator, int(name))
            for sentence in found.sentences():
                print(sentence, file=sys.stderr)
            if (found.alike or not found.finished) and sys.stdin.isatty():
                typer.confirm("Release it all the same?", abort=True, err=True)
            audiences.release(*operator, int(name), wanted.audience, wanted.rounds)
            part = f", up to round {rounds}" if rounds else ""
            print(f"Tournament {name} is released to {wanted.audience}{part}.")
        else:
            raise InputError("--audience and --rounds are for a tournament: give its number")


@app.command()
def export(
    number: o.TournamentNumber,
    kind: Annotated[
        Literal["csv", "json", "records", "sources"],
        typer.Option("--format", help="The standings, the games as records, or the bots' code as a zip."),
    ] = "csv",
    unplaced: Annotated[
        bool, typer.Option("--unplaced", help="In the CSV, add those without a standing, and why.")
    ] = False,
) -> None:
    """Write a tournament's standings, games or sources to standard output."""
    from arena.cli.open_arena import as_operator
    from arena.cli.output.tournament import print_report
    from arena.service.marks.sources import write_sources
    from arena.service.tournaments.export import export_games, results_csv
    from arena.service.tournaments.reports import report

    with as_operator() as operator:
        stored = report(*operator, number)
        if kind == "json":
            print_report(stored, as_json=True, details=True)
        elif kind == "sources":
            if sys.stdout.isatty():
                raise InputError("a zip is binary: redirect the output, as with > sources.zip")
            for finding in write_sources(*operator, number, sys.stdout.buffer).sentences():
                print(finding, file=sys.stderr)
        else:
            lines = [results_csv(stored, with_unplaced=unplaced)] if kind == "csv" else export_games(*operator, number)
            sys.stdout.buffer.writelines(line.encode() for line in lines)


@app.command()
def ladder(
    switch: Annotated[Literal["on", "off"], typer.Argument(metavar="on|off")],
    players: o.Players = 2,
    rules: o.RuleSet = None,
    option: o.Options = None,
    clock: o.Clock = DEFAULT_CLOCK,
    target: Annotated[
        int, typer.Option(metavar="ELO", help="Play until every interval is this close.")
    ] = DEFAULT_TARGET,
    contest: o.Contest = DEFAULT_CONTEST,
) -> None:
    """Switch a pool's standing ladder on or off."""
    from arena.cli.open_arena import open_arena
    from arena.service.ladders.requests import LadderChange
    from arena.service.ladders.switching import switch_ladder
    from arena.service.permissions import OPERATOR

    pool = o.pool_from(rules, players, option, clock)
    wanted = LadderChange.read(pool.as_json() | {"target": target if switch == "on" else None})
    with open_arena(needs_broker=False, must_exist=True) as (_, store):
        switch_ladder(store, OPERATOR, pool, wanted.target, contest)
    hint = " It plays while `arena up` runs." if switch == "on" else ""
    print(f"The ladder ({pool}) is {switch}.{hint}")
