"""`arena contest`: contests with their members, notices and marks, for whoever has the arena's database."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from arena.cli import options as o
from arena.cli.corrections import announce_changed_marks
from arena.competition.timetable import format_time
from arena.errors import InputError
from arena.messages import counted
from arena.text import printable

if TYPE_CHECKING:
    from arena.service.contests.enrolment import ImportReport
    from arena.service.contests.requests import EnrolmentOptions
    from arena.settings import Settings

app = typer.Typer(help="Make contests, import class lists, and export marks.", no_args_is_help=True)

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The contest.")]
Account = Annotated[str, typer.Argument(metavar="ACCOUNT")]
Title = Annotated[str | None, typer.Option(metavar="TEXT")]
TextFile = Annotated[Path | None, typer.Option("--text", metavar="FILE", help="Its front page, in Markdown.")]
Public = Annotated[bool | None, typer.Option("--public/--members-only", help="Who can see it. At first: its members.")]
SelfEnrol = Annotated[
    bool | None,
    typer.Option("--self-enrol/--no-self-enrol", help="Whether any account may enter. At first: if public."),
]
TeamSize = Annotated[int | None, typer.Option(metavar="N", help="The largest team that people may form themselves.")]
Review = Annotated[
    bool | None, typer.Option("--review/--no-review", help="Whether the arena reviews its games. At first: it does.")
]
Lessons = Annotated[
    bool | None, typer.Option("--lessons/--no-lessons", help="Whether its workshop has lessons. At first: it has.")
]
GameRules = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Its game: duel, classic or any. Uploads enter only that, and get a rating."),
]
GamePlayers = Annotated[int | None, typer.Option(metavar="K", help="The seats of that game.")]
_MOST = 1000


@app.command()
def new(
    context: typer.Context,
    slug: Slug,
    title: Title = None,
    text: TextFile = None,
    public: Public = None,
    self_enrol: SelfEnrol = None,
    team_size: TeamSize = None,
    review: Review = None,
    lessons: Lessons = None,
    rules: GameRules = None,
    players: GamePlayers = None,
) -> None:
    """Make a contest."""
    from arena.cli.open_arena import open_arena
    from arena.service.contests.requests import ContestChange
    from arena.service.contests.settings import new_contest
    from arena.service.permissions import OPERATOR

    choices = ContestChange.read(o.given(context, ContestChange) | {"text": _text_of(text)})
    with open_arena(needs_broker=False) as (_, store):
        slug = new_contest(store, OPERATOR, slug, choices)
    print(f"Made the contest {slug}, which {'everyone' if public else 'only its members'} can see.")
    print(f"To enter people from a class list: arena contest import {slug} FILE")


@app.command("set")
def change(
    context: typer.Context,
    slug: Slug,
    title: Title = None,
    text: TextFile = None,
    public: Public = None,
    self_enrol: SelfEnrol = None,
    team_size: TeamSize = None,
    archived: Annotated[
        bool | None, typer.Option("--archived/--open", help="An archived one can only be read.")
    ] = None,
    review: Review = None,
    lessons: Lessons = None,
    rules: GameRules = None,
    players: GamePlayers = None,
) -> None:
    """Change a contest. Making it public shows everyone all that its members can see."""
    from arena.cli.open_arena import as_operator
    from arena.service.contests.requests import ContestChange
    from arena.service.contests.settings import change_contest

    changes = ContestChange.read(o.given(context, ContestChange) | {"text": _text_of(text)})
    with as_operator() as operator:
        change_contest(*operator, slug, changes)
    print("Saved.")


@app.command("list")
def list_all(as_json: o.Json = False) -> None:
    """List the contests."""
    from arena.cli.open_arena import as_operator
    from arena.service.contests.reports import page_of_contests
    from arena.service.paging import Page

    with as_operator() as operator:
        contests, _ = page_of_contests(*operator, Page(1, _MOST))
    keys = "slug", "title", "public", "self_enrol", "team_size", "archived", "review", "lessons", "rules", "players"
    if as_json:
        print(json.dumps({"contests": [{key: getattr(contest, key) for key in keys} for contest in contests]}))
    for contest in [] if as_json else contests:
        seen_by = "public" if contest.public else "members only"
        print(f"{contest.slug}: {contest.title} ({seen_by}{', archived' if contest.archived else ''})")


@app.command("import")
def import_list(
    context: typer.Context,
    slug: Slug,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or .xlsx, as your system exports it.")],
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of a CSV file that is not UTF-8.")] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option("--column", metavar="HEADING=MEANING", help="Such as Kennung=external_id. It is remembered."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    remove_missing: Annotated[
        bool, typer.Option("--remove-missing", help="Remove contestants who are not in it. Staff stay.")
    ] = False,
    new_links: Annotated[bool, typer.Option("--new-links", help="Also for those who have no password yet.")] = False,
    existing: Annotated[
        bool, typer.Option("--existing", help="Confirm that accounts which people registered are those in the list.")
    ] = False,
    as_json: o.Json = False,
) -> None:
    """Make accounts and teams from a class list, and invite them or print their links. It can be run again."""
    from arena.cli.open_arena import open_arena
    from arena.service.contests.enrolment import import_class_list
    from arena.service.contests.list_files import MAX_BYTES
    from arena.service.contests.requests import ImportOptions
    from arena.service.permissions import OPERATOR

    data, choices = _bytes_of(file, MAX_BYTES + 1), ImportOptions.read(o.given(context, ImportOptions))
    with open_arena(needs_broker=False, must_exist=True) as (settings, store):
        _enrol(partial(import_class_list, store, OPERATOR, slug, data), choices, settings, as_json)


@app.command()
def members(slug: Slug, as_json: o.Json = False) -> None:
    """List the members, with their real names, teams and roles."""
    from arena.cli.open_arena import as_operator
    from arena.service.contests import members as membership

    with as_operator() as operator:
        found = membership.members(*operator, slug)
    keys = "account", "name", "email", "external_id", "team", "team_title", "role"
    rows = [{key: getattr(member, key) for key in keys} for member in found]
    if as_json:
        print(json.dumps({"members": rows}))
    else:
        print(
            "\n".join("{account:<20}  {team_title:<20}  {role:<10}  {name}".format_map(row) for row in rows)
            or "No members."
        )


@app.command()
def add(
    context: typer.Context,
    slug: Slug,
    account: Account,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="The real name, which only staff see.")] = None,
    team: Annotated[str | None, typer.Option(metavar="NAME", help='"" makes a team of one.')] = None,
    email: Annotated[str | None, typer.Option(metavar="ADDRESS")] = None,
    external_id: Annotated[str | None, typer.Option(metavar="ID", help="The institution's.")] = None,
    role: Literal["owner", "assistant", "contestant"] | None = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="From when they count as a member of that team. Default: now.")
    ] = None,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Of --since, such as Europe/Berlin.")] = "UTC",
    dry_run: o.DryRun = False,
    as_json: o.Json = False,
) -> None:
    """Add or change one member, and make the account if there is none."""
    from arena.cli.open_arena import open_arena
    from arena.service.contests.enrolment import set_member
    from arena.service.contests.requests import MemberChange
    from arena.service.permissions import OPERATOR

    with open_arena(needs_broker=False, must_exist=True) as (settings, store):
        change = MemberChange.read(o.given(context, MemberChange))
        _enrol(partial(set_member, store, OPERATOR, slug, account), change, settings, as_json)


@app.command()
def remove(slug: Slug, account: Account, dry_run: o.DryRun = False) -> None:
    """Take an account out of a contest."""
    from arena.cli.open_arena import as_operator
    from arena.service.contests.members import remove_member

    with as_operator() as operator:
        foreseen = remove_member(*operator, slug, account, dry_run=True)
        for bot in foreseen.resting_bots:
            print(f"{bot} rests, since nobody is left in its team.")
        announce_changed_marks(foreseen.changed_marks, dry_run)
        if not dry_run:
            remove_member(*operator, slug, account)
    print(
        "Nothing was stored, as this is a dry run."
        if dry_run
        else "Removed. Adding them again brings their marks back."
    )


@app.command("hide-accounts")
def hide_accounts(slug: Slug) -> None:
    """Give neutral names to the teams that show an account from a class list."""
    from arena.cli.open_arena import as_operator
    from arena.service.moderation import renaming

    with as_operator() as operator:
        print(f"Teams that were renamed: {renaming.hide_accounts(*operator, slug):,}.")


@app.command()
def notice(
    slug: Slug,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="In Markdown.", show_default=False)] = None,
    delete: Annotated[int | None, typer.Option(metavar="N", help="Delete the notice with this number.")] = None,
) -> None:
    """Post a notice on the front page, or delete one. Then list them."""
    from arena.cli.open_arena import as_operator
    from arena.service.contests import notices
    from arena.service.paging import Page

    with as_operator() as operator:
        if text is not None:
            notices.post_notice(*operator, slug, text)
        if delete is not None:
            notices.delete_notice(*operator, slug, delete)
        for shown in notices.page_of_notices(*operator, slug, Page(1, _MOST))[0]:
            print(f"{shown.id:>4}  {format_time(shown.created_at)}  {shown.text.splitlines()[0]}")


@app.command()
def marks(
    slug: Slug,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .csv or .xlsx file. Default: CSV on stdout.")
    ] = None,
    gradebook: Annotated[
        Literal["moodle", "canvas"] | None, typer.Option("--for", help="As that system imports them, in CSV.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Export the marks, with a row for every contestant."""
    from arena.cli.open_arena import as_operator
    from arena.service.marks import gradebooks, sheet

    if out and (as_json or out.suffix.lower() not in (".csv", ".xlsx")):
        raise InputError("--out takes a file whose name ends in .csv or .xlsx, and does not go with --json")
    as_workbook = out is not None and out.suffix.lower() == ".xlsx"
    if gradebook and (as_json or as_workbook):
        raise InputError("--for writes CSV, and so does not go with --json or an .xlsx file")
    with as_operator() as operator:
        found = sheet.marks(*operator, slug)
    text = gradebooks.for_gradebook(found, gradebook) if gradebook else found.as_csv()
    if left_out := found.unknown_to_moodle if gradebook == "moodle" else []:
        print(f"These have no ID or address, and are left out: {', '.join(left_out)}", file=sys.stderr)
    if as_json:
        rows = [
            vars(member)
            | {
                "total": member.total,
                "results": [vars(result) | {"reason": str(result.reason)} for result in member.results],
            }
            for member in found.members
        ]
        print(json.dumps({"milestones": list(map(asdict, found.milestones)), "members": rows}))
    elif out is None:
        sys.stdout.buffer.write(text.encode())
    else:
        try:
            out.write_bytes(found.as_xlsx() if as_workbook else text.encode())
        except OSError as error:
            raise InputError(f"cannot write to {out}: {error.strerror}") from None
        whom = counted("1 contestant", "{count:,} contestants", len(found.members) - len(left_out))
        print(f"Wrote the marks of {whom} to {out}.")


@app.command()
def log(
    slug: Slug,
    page: Annotated[int, typer.Option(metavar="N", min=1, max=999_999)] = 1,
    strike_out: Annotated[
        int | None, typer.Option(metavar="N", help="First strike out the free text of this line, for good.")
    ] = None,
) -> None:
    """Show what staff have done, newest first. The default contest's log also has what concerns the whole arena."""
    from arena.cli.open_arena import as_operator
    from arena.service import staff_log
    from arena.service.paging import Page

    with as_operator() as operator:
        if strike_out is not None:
            staff_log.strike_out(*operator, strike_out, slug)
        acts, more = staff_log.page_of_acts(*operator, Page(page, _MOST), slug)
    for act in acts:
        print(f"{act.id:>5}  {format_time(act.at)}  {act.by or 'The operator'} {act.act}")
    if more:
        print(f"There is more: add --page {page + 1}")


def _enrol(
    enrol: "Callable[[Any], ImportReport]", options: "EnrolmentOptions", settings: "Settings", as_json: bool
) -> None:
    foreseen = enrol(options.model_copy(update={"dry_run": True}))
    if not (as_json and options.dry_run):
        announce_changed_marks(foreseen.changed_marks, options.dry_run)
    _print_import(foreseen if options.dry_run else enrol(options), settings, as_json)
    if options.dry_run:
        print("Nothing was stored, as this is a dry run.", file=sys.stderr)


def _print_import(report: "ImportReport", settings: "Settings", as_json: bool) -> None:
    from arena.service.accounts.tokens import INVITATION_DAYS

    address = o.dashboard_address(settings.public_url)
    links = [
        {"account": link.account, "name": link.name, "email": link.email, "link": f"{address}/reset/{link.token}"}
        for link in report.links
    ]
    if as_json:
        print(json.dumps(asdict(report) | {"links": links, "ignored_columns": report.ignored_columns}))
    else:
        print(*report.changes, f"Changes: {len(report.changes):,}. Unchanged: {report.unchanged:,}.", sep="\n")
        if report.not_listed:
            print(f"Not in the list, and kept: {', '.join(report.not_listed)}")
        if report.unconfirmed:
            print(f"People registered these themselves, so they need --existing: {', '.join(report.unconfirmed)}")
        for column in report.columns:
            if column.in_doubt and column.meaning != "ignore":
                print(printable(f'This is a guess, which you can change: --column "{column.heading}={column.meaning}"'))
        if report.ignored_columns:
            print(printable(f"These columns are not read: {', '.join(report.ignored_columns)}"))
        if links:
            print(f"\nEach link sets a password once, within {INVITATION_DAYS} days. They are shown only now.")
            print(*(f"{link['account']}  {link['link']}" for link in links), sep="\n")
    if links and not settings.public_url:
        print("If the arena is at another address, put that into the links, or set ARENA_PUBLIC_URL.", file=sys.stderr)


def _bytes_of(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _text_of(path: Path | None) -> str | None:
    from arena.service.contests.settings import MAX_TEXT

    if path is None:
        return None
    if len(data := _bytes_of(path, 4 * MAX_TEXT + 4)) == 4 * MAX_TEXT + 4:
        raise InputError(f"a contest's text has up to {MAX_TEXT:,} characters, and {path} has more")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
