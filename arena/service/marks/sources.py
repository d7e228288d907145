"""The code that played in a tournament: as one zip for a plagiarism checker, and what stands out in it."""

import csv
import hashlib
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from arena.competition.timetable import format_time
from arena.hosting.bot_names import claim_name
from arena.hosting.bundle import Files
from arena.service.bots import versions
from arena.service.permissions import Actor, Right
from arena.service.spreadsheets import as_csv
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.progress import open_tournament
from arena.store.database import Store

_CODE_SUFFIXES = {".py", ".c", ".cc", ".cpp", ".h", ".hpp", ".js", ".mjs", ".ts", ".java", ".kt", ".go", ".rs", ".cs"}
_HOUSE_BOT_IMPORT = re.compile(
    rb"""^[ \t]*(?:from|import)[ \t][^#\n]*?\barena\.bots\b  # from arena.bots.search import Search
    | ^[ \t]*from[ \t]+arena[ \t]+import[ \t]+(?:\([^)]{0,999}?|[^#\n]*?)\bbots\b  # from arena import bots
    | ["' ]arena\.bots\.\w+["']  # import_module("arena.bots.search"), or the command in a bot.toml
    """,
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class Findings:
    """Both are hints for a person to look at, and neither is a proof."""

    identical: list[list[str]]
    """Groups of different teams' bots whose code is the same, apart from file names and white space at line ends."""
    import_house_bots: list[str]

    def sentences(self) -> list[str]:
        return [
            *(f"These have identical code: {', '.join(group)}." for group in self.identical),
            *(f"{bot} imports a house bot." for bot in self.import_house_bots),
        ]


class _Entry(NamedTuple):
    bot: str
    team: str
    version: int
    uploaded_at: float
    uploaded_by: str
    files: Files


def check_sources(store: Store, actor: Actor, tournament_id: int) -> Findings:
    checker = _Checker()
    for entry in _entries(store, actor, tournament_id):
        checker.add(entry)
    return checker.findings()


def write_sources(store: Store, actor: Actor, tournament_id: int, file: IO[bytes]) -> Findings:
    """Write a zip with a folder for each team. docs/course.md describes the other files in it."""
    checker, hashes, listing, code = _Checker(), [], [], [["filename", "label"]]
    folders = {"SHA256SUMS", "entries.csv", "findings.txt", "info.csv"}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry in _entries(store, actor, tournament_id):
            checker.add(entry)
            folder = claim_name(entry.team, folders)
            listing.append(
                [folder, entry.bot, entry.version, format_time(entry.uploaded_at), entry.uploaded_by, len(entry.files)]
            )
            for path, content in sorted(entry.files.items()):
                archive.writestr(f"{folder}/{path}", content)
                hashes.append(f"{hashlib.sha256(content).hexdigest()}  {folder}/{path}\n")
                if _is_code(path):
                    code.append([f"{folder}/{path}", folder])
        # Dolos compares the files that info.csv lists, and would take a byte order mark for a part of a heading.
        csv.writer(info := io.StringIO()).writerows(code)
        archive.writestr("info.csv", info.getvalue())
        archive.writestr("SHA256SUMS", "".join(hashes))
        archive.writestr(
            "entries.csv", as_csv(["folder", "bot", "version", "uploaded_at", "uploaded_by", "files"], listing)
        )
        archive.writestr("findings.txt", "".join(f"{line}\n" for line in checker.findings().sentences()))
    return checker.findings()


def _entries(store: Store, actor: Actor, tournament_id: int) -> Iterator[_Entry]:
    """Yield the contestants' pinned versions one at a time, since all together may not fit into memory."""
    with store.read(patient=True) as session:
        row, _ = open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        for participant in sorted(participants_by_number(session, row.id), key=lambda bot: bot.name):
            version, bot = participant.version, participant.version.bot
            if bot.owner and bot.kind == "contestant":
                yield _Entry(
                    bot=participant.name,
                    team=bot.owner.name,
                    version=version.number,
                    uploaded_at=version.created_at,
                    uploaded_by=version.uploader.name if version.uploader else "",
                    files=versions.source_of(session, version, bot.name).files,
                )


class _Checker:
    def __init__(self) -> None:
        self._alike: dict[frozenset[bytes], dict[str, str]] = defaultdict(dict)
        self._importers: list[str] = []

    def add(self, entry: _Entry) -> None:
        code = [content for path, content in entry.files.items() if _is_code(path)]
        manifest = entry.files.get("bot.toml", b"")
        if any(b"arena" in content and _HOUSE_BOT_IMPORT.search(content) for content in (*code, manifest)):
            self._importers.append(entry.bot)
        code = code or [content for path, content in entry.files.items() if path != "bot.toml"]
        tidied = (b"\n".join(filter(None, map(bytes.rstrip, content.splitlines()))) for content in code)
        if digests := frozenset(hashlib.sha256(content).digest() for content in tidied if content):
            self._alike[digests][entry.bot] = entry.team

    def findings(self) -> Findings:
        identical = [list(teams) for teams in self._alike.values() if len(set(teams.values())) > 1]
        return Findings(identical, self._importers)


def _is_code(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _CODE_SUFFIXES
