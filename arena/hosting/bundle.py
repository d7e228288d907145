"""A bot's files, wherever they came from: the limits, the safe paths and the repairs."""

import codecs
import re
import unicodedata
from collections.abc import Callable, Mapping
from itertools import accumulate
from pathlib import Path

from arena.errors import InputError
from arena.text import quote

MAX_PACKED_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 128 << 20
MAX_FILES = 5000
MAX_PATH_BYTES = 240

Files = Mapping[str, bytes]

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".go", ".h", ".hpp", ".java", ".js", ".mjs", ".py", ".rs")


class BundleError(InputError):
    """Files that cannot be a bot."""


class Collector:
    """Gathers files, and refuses one that breaks a limit before it is read."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._folders: set[str] = set()
        self._bytes = 0

    def add(self, name: str, size: int, read: Callable[[int], bytes]) -> None:
        path = safe_path(name)
        folders = folders_of(path)
        if path in self.files or path in self._folders or not folders.isdisjoint(self.files):
            raise BundleError(f"the name {quote(path)} is used twice")
        check_size(len(self.files) + 1, self._bytes + size)
        self.files[path] = read(size)
        self._folders |= folders
        self._bytes += size


def folders_of(path: str) -> set[str]:
    return set(accumulate(path.split("/")[:-1], lambda parent, name: f"{parent}/{name}"))


def check_size(files: int, unpacked_bytes: int) -> None:
    if files > MAX_FILES:
        raise BundleError(f"the bot has more than {MAX_FILES:,} files, which is the limit")
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        raise BundleError(f"the bot's files are over the limit of {MAX_UNPACKED_BYTES >> 20} MiB unpacked")


def check_packed_size(size: int) -> None:
    if size > MAX_PACKED_BYTES:
        raise BundleError(f"the bot is over the limit of {MAX_PACKED_BYTES >> 20} MiB for one upload")


def safe_path(name: str) -> str:
    """The relative path that `name` means, with forward slashes and composed accents."""
    path = unicodedata.normalize("NFC", name[: 4 * MAX_PATH_BYTES]).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if re.match("/|[A-Za-z]:", path) or ".." in parts or not parts:
        raise BundleError(f"the path {quote(name)} leads outside the bot's folder")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in path):
        raise BundleError(f"the path {quote(name)} has characters that cannot be shown: rename it")
    if len(path.encode()) > MAX_PATH_BYTES or len(name) > 4 * MAX_PATH_BYTES:
        raise BundleError(f"the path {quote(name)} is over the limit of {MAX_PATH_BYTES} bytes")
    return "/".join(parts)


def repaired(files: Files) -> dict[str, bytes]:
    """Without a folder that wraps everything, and without what editors on Windows add to programs."""
    while files and all("/" in path for path in files) and len({path.split("/")[0] for path in files}) == 1:
        files = {path.partition("/")[2]: content for path, content in files.items()}
    return {path: _repaired_text(path.lower(), content) for path, content in files.items()}


def _repaired_text(path: str, content: bytes) -> bytes:
    text = content.removeprefix(codecs.BOM_UTF8)
    is_script = path.endswith(".sh") or text.startswith(b"#!")
    if not is_script and not path.endswith(_SOURCE_SUFFIXES):
        return content
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", "replace").encode()
    # A script with a NUL carries an archive behind it, where a CR is data.
    return text.replace(b"\r\n", b"\n") if is_script and b"\0" not in text else text


def unpack(files: Files, folder: Path) -> None:
    """Archives often lose the run bit, so every file gets it. The sandbox's user must be able to read all."""
    folder.mkdir()
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    for entry in (folder, *folder.rglob("*")):
        entry.chmod(0o755)
