"""The command `arena tournament`. The other command for competitions, `arena organise`, is in organise.py."""

import json
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from arena.cli import options as o
from arena.competition.pool import DEFAULT_CONTEST
from arena.competition.round_robin import round_robin_size
from arena.competition.terms import DEFAULT_DEALS, Terms
from arena.competition.timetable import format_time
from arena.errors import InputError, NotFoundError
from arena.referee.clock import DEFAULT_CLOCK

if TYPE_CHECKING:
    from arena.service.tournaments.announce import Preview, RequestedBot

_GOES_WITH_RESUME = {"resume", "out", "as_json", "details", "contest"}


def tournament(
    context: typer.Context,
    bots: o.AnyBots = None,
    players: o.Players = 2,
    rules: o.RuleSet = None,
    option: o.Options = None,
    deals: o.Deals = DEFAULT_DEALS,
    seed: o.Seed = None,
    clock: o.Clock = DEFAULT_CLOCK,
    out: o.Out = None,
    as_json: o.Json = False,
    details: o.Details = False,
    name: Annotated[str, typer.Option(metavar="TEXT", help="Its title.", show_default=False)] = "",
    gauntlet: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT", help="Only this bot plays the others, who do not meet each other. Repeatable."),
    ] = None,
    settle: Annotated[
        int | None, typer.Option(metavar="K", help="Then play on until the first K places are sure.")
    ] = None,
    max_games: Annotated[
        int | None, typer.Option(metavar="N", help="With --settle, the most games that it may have in all.")
    ] = None,
    open_entry: Annotated[bool, typer.Option("--open", help="Add every submitted bot that is ready.")] = False,
    bots_per_account: Annotated[int, typer.Option(metavar="N", help="How many one account may enter.")] = 1,
    no_remote: Annotated[bool, typer.Option("--no-remote", help="Exclude remote bots.")] = False,
    wait_minutes: Annotated[
        int, typer.Option(metavar="M", help="How long to wait for offline bots once all else is played.")
    ] = Terms.wait_minutes,
    forfeit_limit: Annotated[
        float, typer.Option(metavar="SHARE", help="Disqualify a bot that is absent for more of its games.")
    ] = Terms.forfeit_limit,
    at: Annotated[str | None, typer.Option(metavar="TIME", help='Start later, as in "2030-01-31 18:00".')] = None,
    cron: Annotated[str | None, typer.Option(metavar="LINE", help='Recur, as in "0 18 * * fri".')] = None,
    repeat: Annotated[Literal["daily", "weekly"] | None, typer.Option(help="Recur, from --at on.")] = None,
    deadline: Annotated[
        str | None, typer.Option(metavar="TIME", help="For uploads, if that is before the start.")
    ] = None,
    exclude: o.Excluded = None,
    audience: o.Audience = None,
    pass_mark: o.PassMark = None,
    points: Annotated[float, typer.Option(metavar="N", help="What passing a milestone is worth.")] = Terms.points,
    practice: Annotated[bool, typer.Option("--practice", help="Let teams try a milestone on other deals.")] = False,
    final_of: Annotated[int | None, typer.Option(metavar="ID", help="Take the best bots of that tournament.")] = None,
    finalists: Annotated[int | None, typer.Option(metavar="N", help="With --final-of, how many.")] = None,
    knockout: Annotated[bool, typer.Option("--knockout", help="With --final-of, play a seeded knockout.")] = False,
    contest: o.Contest = DEFAULT_CONTEST,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Of the times, such as Europe/Berlin.")] = "UTC",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show its size and time, and store nothing.")] = False,
    resume: Annotated[int | None, typer.Option(metavar="ID", help="Play the rest of a stored tournament.")] = None,
) -> None:
    """Play a stored round-robin, gauntlet, milestone or final on the arena's workers.

    A BOT may also be a submitted one, as OWNER/NAME or OWNER/NAME@3. If no workers are running, some are started for
    the occasion.
    """
    from arena.cli.open_arena import open_arena
    from arena.cli.output.game_log import game_log
    from arena.cli.output.tournament import follow
    from arena.hosting.bot_source import BotSource
    from arena.service.admin.status import scheduler_is_running
    from arena.service.permissions import OPERATOR
    from arena.service.tournaments.announce import announce, preview
    from arena.service.tournaments.choices import TournamentChoices

    if resume is not None:
        _resume(context, resume, out, as_json, details)
        return
    bots, challengers = bots or [], gauntlet or []
    pool = o.pool_from(rules, players, option, clock)
    o.check_seed(seed)
    if out and (at or cron):
        raise InputError("--out is for a tournament that starts now: use `arena organise export` afterwards")
    spelled_otherwise = {
        "format": "knockout" if knockout else None,
        "bots": bots,
        "challengers": challengers,
        "open": open_entry,
        "remote": not no_remote,
        "excluded": exclude or [],
    }
    choices = TournamentChoices.read(o.given(context, TournamentChoices) | pool.as_json() | spelled_otherwise)
    request = choices.request(contest)
    bots, terms = [bot for bot in bots if bot not in challengers], request.terms
    requested = _prepare_bots(
        [*challengers, *bots], None if challengers or terms.open or final_of else terms, players, contest
    )
    request = replace(request, bots=requested[len(challengers) :], challengers=requested[: len(challengers)], seed=seed)
    with open_arena(dry_run=dry_run) as (settings, store):
        print(f"Using the arena in {store if settings.database_url else settings.data.absolute()}", file=sys.stderr)
        expected = preview(store, OPERATOR, request, settings.workers)
        print(
            "\n".join(_describe(expected, timezone, dry_run)),
            file=sys.stdout if dry_run and not as_json else sys.stderr,
        )
        with game_log(None if dry_run else out) as log:
            number = None if dry_run else announce(store, OPERATOR, request)
            if number and not expected.starts:
                follow(
                    settings,
                    store,
                    number,
                    log,
                    as_json,
                    details,
                    [bot for bot in requested if isinstance(bot, BotSource)],
                )
            elif as_json:
                notes = [str(note) for note in expected.forecast.notes]
                print(
                    json.dumps(
                        {
                            "tournament": number,
                            "starts": expected.starts,
                            "deadline": expected.deadline,
                            **vars(expected.forecast),
                            "notes": notes,
                        }
                    )
                )
            elif number:
                print(f"Tournament {number} is scheduled. To call it off: arena organise cancel {number}")
        if number and expected.starts and not scheduler_is_running(store, OPERATOR):
            print("No scheduler is running. It starts only while `arena up` does.", file=sys.stderr)


def _resume(context: typer.Context, number: int, out: Path | None, as_json: bool, details: bool) -> None:
    from arena.cli.open_arena import open_arena
    from arena.cli.output.game_log import game_log
    from arena.cli.output.tournament import follow
    from arena.service.permissions import OPERATOR
    from arena.service.tournaments.control import control
    from arena.service.tournaments.reports import summary

    for parameter in context.command.params:
        if o.was_typed(context, parameter.name or "") and parameter.name not in _GOES_WITH_RESUME:
            raise InputError(f"a tournament keeps its terms, so --resume does not go with {parameter.opts[0]}")
    with open_arena(must_exist=True) as (settings, store), game_log(out) as log:
        stored = summary(store, OPERATOR, number)
        if stored.state == "scheduled":
            raise InputError(f"tournament {number} has not started: it is due at {format_time(stored.starts_at)}")
        if stored.failed_matches and not stored.finished:
            control(store, OPERATOR, number, "retry")
        if stored.state == "paused":
            control(store, OPERATOR, number, "resume")
        follow(settings, store, number, log, as_json, details)


def archive(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder for the site.")],
    contest: o.Contest = DEFAULT_CONTEST,
    replays: Annotated[
        int, typer.Option(metavar="N", min=0, max=250, help="Replays of each tournament, from its best tables.")
    ] = 3,
    game: Annotated[
        list[str] | None, typer.Option(metavar="GAME", help="Another replay, by its address. May be repeated.")
    ] = None,
    language: Annotated[str, typer.Option(metavar="L", help="The language of index.html, such as ja.")] = "en",
) -> None:
    """Write a contest's released results, with some replays, as a static site."""
    from arena.cli.running import replace_this_process
    from arena.service.admin.preflight import check_arena_exists
    from arena.settings import load_settings

    check_arena_exists(load_settings())
    replace_this_process("arena_dashboard.archive", str(folder), contest, language, str(replays), *game or ())


def _prepare_bots(arguments: list[str], round_robin: Terms | None, seats: int, contest: str) -> "list[RequestedBot]":
    from arena.cli.bot_arguments import named_bots
    from arena.lab.build_and_check import build_and_check

    local = [argument for argument in arguments if not _names_a_submitted_bot(argument)]
    try:
        sources = named_bots(local, contest)
    except NotFoundError as error:
        raise NotFoundError(f"{error} Name a submitted bot in full, as OWNER/NAME.") from None
    if round_robin:
        round_robin_size(len(arguments), seats, round_robin.deals)  # Refuses an impossible size before any build.
    ready = iter(build_and_check(sources, for_workers=True))
    return [next(ready) if argument in local else argument for argument in arguments]


def _describe(expected: "Preview", timezone: str, with_bots: bool) -> list[str]:
    starts = ", ".join(format_time(start, timezone) for start in expected.starts)
    bots = [f"The bots: {', '.join(expected.forecast.bots)}"] if with_bots else []
    when = [f"It starts at {starts}{', and so on' if len(expected.starts) > 1 else ''}."] if starts else []
    return [
        f"{'With the bots that are ready now: ' if starts else ''}{expected.forecast}.",
        *expected.forecast.caveats(),
        *([expected.win_rule] if expected.forecast.max_games else []),
        *bots,
        *map(str, expected.forecast.notes),
        *when,
        *([f"The deadline is {format_time(expected.deadline, timezone)}."] if expected.deadline else []),
    ]


def _names_a_submitted_bot(argument: str) -> bool:
    from arena.cli.bot_arguments import split_settings

    owner, path = argument.partition("/")[0], argument.partition("@")[0]
    looks_like_it = re.fullmatch(r"[^\W_][^/\s]*/[^/]+", argument) and not path.endswith((".py", ".zip"))
    is_local = os.path.exists(argument) or os.path.exists(path) or split_settings(argument)[1]
    return bool(looks_like_it) and owner == owner.lower() and not is_local
