"""Reading a bot from a .py file, a zip or a folder, and packing one."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from arena.hosting.bot_names import without_copy_marks
from arena.hosting.bundle import (
    MAX_FILES,
    BundleError,
    FileCollector,
    Files,
    check_packed_size,
    check_size,
    folders_of,
    normalised,
    safe_path,
)
from arena.messages import Message
from arena.reasons import Code, Reason
from arena.text import quote

AGENTS_FILE = "AGENTS.md"
"""An author's notes for a coding agent. They are no part of the bot, so changing them makes no new version."""
_IGNORED_NAMES = frozenset(
    {
        *(".git", ".hg", ".svn", ".idea", ".vscode", ".venv", ".env", ".bin", "arena-data", AGENTS_FILE),
        *("__pycache__", ".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints"),
        *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
    }
)
# A folder that holds one of these is a virtual environment or a cache, whatever it is called.
_IGNORED_FOLDER_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta")
# Folders in a zip are checked only to this depth, or a zip with very deep paths would be slow to refuse.
_MAX_IGNORE_DEPTH = 12
_ZIP_SIGNATURE = b"PK\x03\x04"
_ZIP_ENTRY_SIGNATURE = b"PK\x01\x02"
_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800


def read_upload(filename: str, data: bytes) -> dict[str, bytes]:
    """Return the files of an uploaded zip or .py file, by path. Raises BundleError if they cannot be a bot."""
    check_packed_size(len(data))
    name = filename.replace("\\", "/").rpartition("/")[2]
    if not data:
        raise BundleError("{name} is empty", name=quote(name))
    if name.lower().endswith(".zip") or data.startswith(_ZIP_SIGNATURE):
        return normalised(_read_zip(name, data))
    if name.lower().endswith(".py.txt"):  # Notepad and some browsers add that, and Windows hides it.
        name = name[: -len(".txt")]
    if not name.lower().endswith(".py"):
        raise BundleError("{name} is not a bot: give a .py file, or a folder or zip with a bot.toml", name=quote(name))
    collector = FileCollector()
    collector.add(without_copy_marks(name[:-3]) + name[-3:], len(data), lambda _: data)
    return normalised(collector.files)


def read_path(path: Path) -> dict[str, bytes]:
    """Return the files of a local .py file, zip or folder, by path. Raises BundleError if they cannot be a bot."""
    try:
        if not path.is_dir():
            # Opening a pipe can block for ever, and a device may never end.
            status = path.stat()
            _require_plain_file(path.name, status.st_mode)
            check_packed_size(status.st_size)
            return read_upload(path.name, _read_file(path, status.st_size))
        collector = FileCollector()
        for file in _files_under(path, path):
            name, status = file.relative_to(path).as_posix(), file.lstat()
            _require_plain_file(name, status.st_mode)
            collector.add(name, status.st_size, partial(_read_file, file))
        return normalised(collector.files)
    except OSError as error:
        raise BundleError(
            "cannot read the bot {filename}: {strerror}", filename=error.filename or path, strerror=error.strerror
        ) from None


def notes_on_upload(data: bytes) -> list[Reason]:
    """Return a note if an upload that `read_upload` has accepted is a zip with names in a legacy code page.

    A zip does not say which code page that is, so such names are read as code page 437, which may be wrong.
    """
    if not data.startswith(_ZIP_SIGNATURE):
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unmarked = [entry for entry in archive.infolist() if not entry.flag_bits & _UTF8_FLAG]
    names = [entry.filename for entry in unmarked if not entry.filename.isascii() and not _as_utf8(entry.filename)]
    return [Reason(Code.ZIP_NAMES_GUESSED, name=quote(name)) for name in names[-1:]]


def notes_on_path(path: Path) -> list[Reason]:
    """Return the same notes for a local bot that `read_path` has accepted."""
    return [] if path.is_dir() else notes_on_upload(path.read_bytes())


def pack(files: Files) -> bytes:
    """Return the files as a zip."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in sorted(files.items()):
            archive.writestr(path, content)
    return packed.getvalue()


def _read_file(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def _files_under(folder: Path, top: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if _is_ignored(entry.name) or (
            entry.is_dir() and any((entry / mark).exists() for mark in _IGNORED_FOLDER_MARKERS)
        ):
            continue
        if entry.is_dir() and not entry.is_symlink():
            safe_path(entry.relative_to(top).as_posix())  # This refuses a long path, which bounds the recursion.
            yield from _files_under(entry, top)
        else:
            yield entry


def _is_ignored(name: str) -> bool:
    return name in _IGNORED_NAMES or name.startswith("._")


def _require_plain_file(name: str, mode: int) -> None:
    if stat.S_IFMT(mode) not in (0, stat.S_IFREG):
        what = Message("a link") if stat.S_ISLNK(mode) else Message("not a plain file")
        raise BundleError(
            "{name} is {what}, which a bot may not have: put the file itself there", name=quote(name), what=what
        )


def _read_zip(name: str, data: bytes) -> dict[str, bytes]:
    # Listing a million entries would take seconds, so they are first counted roughly. The factor leaves room for
    # ignored files, which do not count towards the limit.
    if data.count(_ZIP_ENTRY_SIGNATURE) > 20 * MAX_FILES:
        check_size(MAX_FILES + 1, 0)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = [(_entry_name(entry), entry) for entry in archive.infolist()]
            ignored_folders = {
                os.path.dirname(path) for path, _ in entries if os.path.basename(path) in _IGNORED_FOLDER_MARKERS
            } - {""}
            entries = [(path, entry) for path, entry in entries if _is_wanted(path, ignored_folders)]
            check_size(len(entries), sum(entry.file_size for _, entry in entries))
            collector = FileCollector()
            for path, entry in entries:
                _require_plain_file(path, entry.external_attr >> 16)
                collector.add(path, entry.file_size, partial(_read_entry, archive, entry))
            return collector.files
    except BundleError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, ValueError) as error:
        raise BundleError(
            "{name} is damaged or not a zip ({error}): make it again", name=quote(name), error=quote(str(error))
        ) from None


def _entry_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename if entry.flag_bits & _UTF8_FLAG else _as_utf8(entry.filename) or entry.filename
    return name.replace("\\", "/")


def _as_utf8(unmarked_name: str) -> str | None:
    """Return the name if it is valid UTF-8, which macOS writes without saying so."""
    try:
        return unmarked_name.encode("cp437").decode()
    except UnicodeError:
        return None


def _is_wanted(path: str, ignored_folders: Collection[str]) -> bool:
    """Return whether a zip's entry is a file that is neither ignored itself nor inside an ignored folder."""
    parts = path.split("/", _MAX_IGNORE_DEPTH)
    folders = folders_of("/".join([*parts[:-1], ""]))
    has_ignored_name = any(map(_is_ignored, [*parts[:-1], path.rpartition("/")[2]]))
    in_ignored_folder = any(folder in ignored_folders for folder in folders)
    return not (path.endswith("/") or has_ignored_name or in_ignored_folder)


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, size: int) -> bytes:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise BundleError("the zip has a password: make it again without one")
    # Only with these two methods does zipfile stop unpacking at the size that was asked for.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BundleError("the zip uses an unusual compression: make it again with the normal one (Deflate)")
    with archive.open(entry) as file:
        return file.read(size + 1)
