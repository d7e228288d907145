"""Fetching NAME@3: from the arena that the user is logged in to, or else from the one whose database is here."""

import os
from dataclasses import replace
from pathlib import Path

from arena.cli.client import client_for, team_name
from arena.errors import InputError, NotFoundError
from arena.hosting.archive import read_upload
from arena.hosting.bot_source import BotSource
from arena.hosting.bundle import unpack
from arena.hosting.sandbox.setup import choose_sandbox
from arena.hosting.scratch import lasting_folder
from arena.remote.api_client import bot_path
from arena.remote.credentials import saved_logins
from arena.settings import load_settings


def stored_version(name: str, number: int, contest: str) -> BotSource:
    """Return a version of a bot in an arena. Raises InputError."""
    server, token, ca = (os.environ.get(f"ARENA_{key}") or None for key in ("SERVER", "TOKEN", "TLS_CA"))
    try:
        if server or saved_logins():
            client = client_for(server, token, False, Path(ca) if ca else None, contest)
            team = team_name(client)
            full_name = name if "/" in name else f"{team}/{name}"
            packed = client.download(f"{bot_path(full_name)}/versions/{number}/source")
            source = BotSource(name, files=read_upload("bot.zip", packed))
            trusted = full_name.partition("/")[0].lower() == team
        else:
            source, trusted = _from_the_database(name, number, contest)
    except (InputError, NotFoundError) as error:
        raise InputError(f"cannot get version {number} of {name}: {error}") from None
    folder = lasting_folder() / "bot"
    unpack(source.files, folder)
    source = replace(
        source, name=f"{name}@{number}", own_name=name.rpartition("/")[2], path=folder, is_earlier_version=True
    )
    if trusted:
        return source
    sandbox, problem = choose_sandbox(load_settings())
    if problem:
        raise InputError(f"{source.name} is somebody else's code, which runs only in a sandbox. To get one, {problem}")
    return replace(source, sandbox=sandbox)


def _from_the_database(name: str, number: int, contest: str) -> tuple[BotSource, bool]:
    from arena.cli.open_arena import as_operator
    from arena.service.admin.preflight import arena_exists
    from arena.service.submissions.reports import stored_source

    if not arena_exists(load_settings()):
        raise InputError("there is no arena here. Log in to one with: arena login URL")
    with as_operator() as (store, operator):
        return stored_source(store, operator, name, number, contest)
