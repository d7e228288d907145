"""A bot's files, wherever they came from: the limits on them, safe paths, and fixes for common packing mistakes."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from itertools import accumulate
from pathlib import Path

from arena.errors import InputError
from arena.reasons import Code, Reason
from arena.text import encoding_of, quote

MAX_PACKED_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 128 << 20
MAX_FILES = 5000
MAX_PATH_BYTES = 240

Files = Mapping[str, bytes]
"""The contents of a bot's files, by their relative paths."""

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".go", ".h", ".hpp", ".java", ".js", ".mjs", ".py", ".rs")


class BundleError(InputError):
    """Files that cannot be a bot."""


class FileCollector:
    """Gathers files, and refuses one that breaks a limit before it is read."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._folders: set[str] = set()
        self._bytes = 0

    def add(self, name: str, size: int, read: Callable[[int], bytes]) -> None:
        """Check the file's name and size, and only then call `read(size)` for its content."""
        path = safe_path(name)
        folders = folders_of(path)
        if path in self.files or path in self._folders or not folders.isdisjoint(self.files):
            raise BundleError(Reason(Code.PATH_USED_TWICE, path=quote(path)))
        check_size(len(self.files) + 1, self._bytes + size)
        self.files[path] = read(size)
        self._folders |= folders
        self._bytes += size


def folders_of(path: str) -> set[str]:
    """Return the folders that a path lies in: "a/b/c.py" gives "a" and "a/b"."""
    return set(accumulate(path.split("/")[:-1], lambda parent, name: f"{parent}/{name}"))


def check_size(files: int, unpacked_bytes: int) -> None:
    if files > MAX_FILES:
        raise BundleError(Reason(Code.TOO_MANY_FILES, limit=MAX_FILES))
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        raise BundleError(Reason(Code.FILES_TOO_LARGE, limit=MAX_UNPACKED_BYTES >> 20))


def check_packed_size(size: int) -> None:
    if size > MAX_PACKED_BYTES:
        raise BundleError("the bot is over the limit of {limit} MiB for one upload", limit=MAX_PACKED_BYTES >> 20)


def safe_path(name: str) -> str:
    """Return `name` as a relative path with forward slashes and composed accents. Raises BundleError if unsafe."""
    path = unicodedata.normalize("NFC", name[: 4 * MAX_PATH_BYTES]).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if re.match("/|[A-Za-z]:", path) or ".." in parts or not parts:
        raise BundleError(Reason(Code.PATH_LEADS_OUTSIDE, name=quote(name)))
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in path):
        raise BundleError(Reason(Code.PATH_UNPRINTABLE, name=quote(name)))
    if len(path.encode()) > MAX_PATH_BYTES or len(name) > 4 * MAX_PATH_BYTES:
        raise BundleError(Reason(Code.PATH_TOO_LONG, name=quote(name), limit=MAX_PATH_BYTES))
    return "/".join(parts)


def normalised(files: Files) -> dict[str, bytes]:
    """Return the files without any folder that wraps them all, and without what Windows editors add to programs."""
    while files and all("/" in path for path in files) and len({path.split("/")[0] for path in files}) == 1:
        files = {path.partition("/")[2]: content for path, content in files.items()}
    return {path: _normalised_text(path.lower(), content) for path, content in files.items()}


def _normalised_text(path: str, content: bytes) -> bytes:
    """Turn a program into UTF-8 without a byte order mark, and give a script Unix line endings."""
    encoding = encoding_of(content)
    is_script = path.endswith(".sh") or content[:8].decode(encoding, "replace").startswith("#!")
    if not is_script and not path.endswith(_SOURCE_SUFFIXES):
        return content
    try:
        # Compilers accept comments in any code page, so bytes that are not UTF-8 stay as they are.
        text = content.decode(encoding, "surrogateescape").encode("utf-8", "surrogateescape")
    except UnicodeError:
        return content  # It is no text, whatever its name says.
    # A script that holds a NUL has binary data appended to it, in which a CR must stay.
    return text.replace(b"\r\n", b"\n") if is_script and b"\0" not in text else text


def unpack(files: Files, folder: Path) -> None:
    """Write the files into a new folder.

    Anyone may read and run them, since the sandbox has a user of its own and archives often lose the executable bit.
    """
    folder.mkdir()
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    for entry in (folder, *folder.rglob("*")):
        entry.chmod(0o755)
