"""The commands that look after an arena: doctor, migrate, backup, restore, setup and reset-password."""

import json
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from arena.cli import options as o
from arena.errors import ArenaError

if TYPE_CHECKING:
    from arena.settings import Settings


def doctor(
    service: Annotated[
        Literal["worker", "scheduler", "gateway"] | None,
        typer.Option(help="Check only that this service is running on this machine, as a health check."),
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Check the database, broker, sandbox and toolchains, and say how to mend each.

    Exits 1 if a check fails.
    """
    from arena.service.admin.doctor import examine, examine_service

    findings = []
    for finding in [examine_service(service)] if service else examine():
        findings.append(finding)
        if not as_json:
            print(f"{finding.state:<8} {finding.check:<10} {finding.detail}", flush=True)
            if finding.fix:
                print(f"{'':<19} {finding.fix}")
    if as_json:
        print(json.dumps({"findings": list(map(asdict, findings))}))
    raise typer.Exit(1 if any(finding.state == "failed" for finding in findings) else 0)


def migrate() -> None:
    """Bring the database up to date with this version, as each service also does."""
    from arena.cli.open_arena import open_arena
    from arena.store.schema import revisions

    with open_arena(needs_broker=False) as (_, store):
        print(f"The database {store} has the schema {revisions()[-1]}.")


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write, or - for standard output.")],
) -> None:
    """Save the whole arena, even while it runs."""
    from arena.service.admin.backup import back_up
    from arena.service.admin.preflight import check_arena_exists
    from arena.service.permissions import OPERATOR
    from arena.settings import load_settings
    from arena.store.database import Store

    settings = load_settings()
    check_arena_exists(settings)
    # The database is not migrated first, so that a new version can save it before the upgrade.
    with closing(Store(settings)) as store:
        contents = back_up(store, OPERATOR, file)
    print(f"Saved {contents}. The backup holds secrets, so keep it private.", file=sys.stderr)


def restore(file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup, or - for standard input.")]) -> None:
    """Load a backup into an empty arena, on SQLite or PostgreSQL."""
    from arena.service.admin.backup import restore_from
    from arena.service.permissions import OPERATOR
    from arena.settings import load_settings
    from arena.store.database import Store

    with closing(Store(load_settings())) as store:
        contents, paused = restore_from(store, OPERATOR, file)
    print(f"Restored {contents} into {store}. Any scheduled tournament has a new seed.")
    for number in paused:
        print(
            f"Tournament {number} is paused. Unless its seed has been published since: arena organise resume {number}"
        )


def setup() -> None:
    """Print the one-time link that makes the arena's organiser."""
    from arena.cli.open_arena import open_arena
    from arena.service.accounts.registration import new_setup_token
    from arena.service.permissions import OPERATOR

    with open_arena(needs_broker=False, must_exist=True) as (settings, store):
        token = new_setup_token(store, OPERATOR)
    if token is None:
        raise ArenaError("this arena has an organiser. For a lost password: arena reset-password ACCOUNT")
    _print_link(settings, f"/setup/{token}")


def reset_password(name: Annotated[str, typer.Argument(metavar="ACCOUNT")]) -> None:
    """Print a link that sets a new password, for a locked-out organiser."""
    from arena.cli.open_arena import open_arena
    from arena.service.accounts.logins import new_reset_token
    from arena.service.permissions import OPERATOR

    with open_arena(needs_broker=False, must_exist=True) as (settings, store):
        token = new_reset_token(store, OPERATOR, name)
    _print_link(settings, f"/reset/{token}")


def _print_link(settings: "Settings", path: str) -> None:
    print(o.dashboard_address(settings.public_url) + path, flush=True)
    if not settings.public_url:
        print("If the arena is at another address, put that into the link, or set ARENA_PUBLIC_URL.", file=sys.stderr)
