"""`python -m arena_dashboard.archive FOLDER CONTEST LANGUAGE REPLAYS [GAME]...`, which `arena archive` becomes."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from arena.errors import ArenaError, InputError
from arena.service.contests.reports import contest_info
from arena.service.permissions import OPERATOR, Visitor
from arena.settings import load_settings
from arena.store.database import Store
from arena.text import quote
from arena_dashboard.app import create_app
from arena_dashboard.archive.contents import choose_contents
from arena_dashboard.archive.site import SiteWriter
from arena_dashboard.translations.catalogues import languages


def write_archive(folder: Path, slug: str, language: str, replays_each: int, named_games: Sequence[str]) -> str:
    """Write the whole archive or nothing, and return what to tell the operator."""
    if language not in languages():
        raise InputError(f"unknown language {quote(language)}: choose from {', '.join(languages())}")
    # Without Redis, these requests count towards no limit of the running arena's.
    settings = load_settings().model_copy(update={"redis_url": None})
    store = Store.open(settings)
    contest = contest_info(store, OPERATOR, slug)
    reader = Visitor(let_into=contest.slug)
    contents = choose_contents(store, reader, contest.slug, replays_each, named_games)
    try:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty: name a new folder, so that nothing is overwritten")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as unfinished:
            SiteWriter(create_app(settings, store, reader), contents, Path(unfinished), language).write()
            for file in list(Path(unfinished).iterdir()):
                file.rename(folder / file.name)
    except OSError as error:
        raise ArenaError(f"cannot write the archive in {folder}: {error.strerror}") from None
    report = (
        f"Wrote {folder / 'index.html'}. Tournaments: {len(contents.tournaments)}. Replays: {len(contents.replays)}."
    )
    if not contest.public:
        report += (
            "\nThe contest is for its members only, but whoever gets this folder sees its teams and their results."
        )
    return report


if __name__ == "__main__":
    try:
        print(write_archive(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]), sys.argv[5:]))
    except ArenaError as refusal:
        print(f"error: {refusal}", file=sys.stderr)
        sys.exit(2 if isinstance(refusal, InputError) else 1)
