"""The code that played in a tournament: as one zip for a plagiarism checker, and what stands out in it."""

import csv
import hashlib
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from arena.competition.timetable import format_time
from arena.hosting.bot_names import claim_name
from arena.hosting.bot_source import BotSource
from arena.hosting.bundle import Files
from arena.hosting.code_files import LANGUAGES, fingerprint, language_of, tidied_hash
from arena.hosting.manifest import MANIFEST
from arena.lab.starters import STARTERS, starter, starter_hashes
from arena.service.bots import versions
from arena.service.copies.reports import Likenesses, likenesses_in_tournament
from arena.service.permissions import Actor, Right
from arena.service.spreadsheets import as_csv
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.progress import open_tournament
from arena.store.database import Store

_HOUSE_BOT_IMPORT = re.compile(
    rb"""^[ \t]*(?:from|import)[ \t][^#\n]*?\barena\.bots\b  # from arena.bots.search import Search
    | ^[ \t]*from[ \t]+arena[ \t]+import[ \t]+(?:\([^)]{0,999}?|[^#\n]*?)\bbots\b  # from arena import bots
    | ["' ]arena\.bots\.\w+["']  # import_module("arena.bots.search"), or the command in a bot.toml
    """,
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class Findings(Likenesses):
    """What stands out in the entries' code, with what stands out in their play."""

    identical: list[list[str]] = field(default_factory=list)
    """Groups of different teams' bots whose code is the same, apart from comments, file names and white space."""
    import_house_bots: list[str] = field(default_factory=list)

    def sentences(self) -> list[str]:
        return [
            *(f"These have identical code: {', '.join(group)}." for group in self.identical),
            *(f"{bot} imports a house bot." for bot in self.import_house_bots),
            *super().sentences(),
        ]


class _Entry(NamedTuple):
    bot: str
    team: str
    version: int
    uploaded_at: float
    uploaded_by: str
    files: Files


def check_sources(store: Store, actor: Actor, tournament_id: int) -> Findings:
    checker = _Checker(likenesses_in_tournament(store, actor, tournament_id))
    for entry in _entries(store, actor, tournament_id):
        checker.add(entry)
    return checker.findings()


def write_sources(store: Store, actor: Actor, tournament_id: int, file: IO[bytes]) -> Findings:
    """Write a zip with a folder for each team. docs/course.md describes the other files in it."""
    checker = _Checker(likenesses_in_tournament(store, actor, tournament_id))
    hashes, listing, code = [], [], defaultdict[str, list[list[str]]](list)
    folders = {"SHA256SUMS", "entries.csv", "findings.txt", "info.csv", *(f"info-{name}.csv" for name in LANGUAGES)}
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
                if (language := language_of(path)) and tidied_hash(path, content) not in starter_hashes():
                    code[language].append([f"{folder}/{path}", folder])
        # Dolos compares one language at a time. Given the zip, it reads info.csv, which has the one of most teams.
        commonest = max(code.values(), key=lambda rows: len({label for _, label in rows}), default=[])
        for name, rows in {"info": commonest, **{f"info-{language}": rows for language, rows in code.items()}}.items():
            csv.writer(info := io.StringIO()).writerows([["filename", "label"], *rows])
            archive.writestr(f"{name}.csv", info.getvalue())  # It would take a byte order mark for part of a heading.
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
    def __init__(self, by_play: Likenesses) -> None:
        self._by_play, self._starters = by_play, set(by_play.unchanged_starters)
        self._same_code: dict[frozenset[bytes], dict[str, str]] = defaultdict(dict)
        self._importers: list[str] = []

    def add(self, entry: _Entry) -> None:
        code = [content for path, content in entry.files.items() if language_of(path)]
        manifest = entry.files.get(MANIFEST, b"")
        if any(b"arena" in content and _HOUSE_BOT_IMPORT.search(content) for content in (*code, manifest)):
            self._importers.append(entry.bot)
        if not (digests := fingerprint(entry.files)) <= starter_hashes():
            self._same_code[digests][entry.bot] = entry.team
        elif digests and not _is_trained_or_tuned(entry.files):
            self._starters.add(entry.bot)

    def findings(self) -> Findings:
        identical = [list(teams) for teams in self._same_code.values() if len(set(teams.values())) > 1]
        by_play: dict[str, Any] = vars(self._by_play) | {"unchanged_starters": sorted(self._starters)}
        return Findings(**by_play, identical=identical, import_house_bots=self._importers)


def _is_trained_or_tuned(files: Files) -> bool:
    """A starter's code with weights or with values of its own is no copy, and is not unchanged either."""
    if any(path != MANIFEST and not language_of(path) for path in files):
        return True
    usual = [BotSource(name, files=starter(name)).identity.params for name in STARTERS]
    return BotSource("", files=files).identity.params not in usual
