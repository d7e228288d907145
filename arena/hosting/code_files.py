"""Which of a bot's files are its author's own code, and telling when two bots have the same."""

import hashlib
from pathlib import PurePosixPath

from arena.hosting.bundle import Files

_SUFFIXES = {
    "c": ".c",
    "cpp": ".cc .cpp .h .hpp",
    "c-sharp": ".cs",
    "go": ".go",
    "java": ".java",
    "javascript": ".js .mjs .cjs",
    "kotlin": ".kt",
    "python": ".py",
    "rust": ".rs",
    "typescript": ".ts",
}
LANGUAGES = tuple(_SUFFIXES)
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_VENDORED = {"node_modules", "vendor", "vendored", "third_party", "site-packages", "target"}


def language_of(path: str) -> str | None:
    """Return the language of a file of code, or None for any other file and for a library that was brought along."""
    parsed = PurePosixPath(path)
    return _LANGUAGES.get(parsed.suffix.lower()) if _VENDORED.isdisjoint(parsed.parts[:-1]) else None


def tidied_hash(content: bytes) -> bytes:
    """Return a hash that ignores blank lines and spaces at the ends of lines. A blank file has an empty one."""
    tidied = b"\n".join(filter(None, map(bytes.rstrip, content.splitlines())))
    return hashlib.sha256(tidied).digest() if tidied else b""


def fingerprint(files: Files) -> frozenset[bytes]:
    """Return what bots share if their code is the same, whatever they and their files are called."""
    code = [content for path, content in files.items() if language_of(path)]
    code = code or [content for path, content in files.items() if path != "bot.toml"]
    return frozenset(filter(None, map(tidied_hash, code)))
