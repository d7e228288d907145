"""Which of a bot's files are its author's own code, and telling when two bots have the same."""

import hashlib
import re
from codecs import BOM_UTF8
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


def _up_to(end: bytes, *, within_a_line: bool = False) -> bytes:
    """Return the pattern for the rest of a string. It always matches, so no upload can make the search slow."""
    return rb"(?:\\.|(?!%b)%b)*+(?:%b)?" % (end, rb"[^\n]" if within_a_line else b".", end)


# A highlighter's lexers would take minutes over the largest uploads. These find strings only in order to leave the
# comment signs in them alone. A docstring counts as a comment.
_DOUBLE, _SINGLE = (quote + _up_to(quote, within_a_line=True) for quote in (b'"', b"'"))
_TRIPLE = b"|".join(quote + _up_to(quote) for quote in (b'"' * 3, b"'" * 3))
_C_COMMENT = rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
_LIKE_C = re.compile(rb"(?P<string>%b|'(?:\\.|[^'\n])')|%b" % (_DOUBLE, _C_COMMENT), re.DOTALL)
_LIKE_JAVASCRIPT = re.compile(rb"(?P<string>%b|%b|`%b)|%b" % (_DOUBLE, _SINGLE, _up_to(b"`"), _C_COMMENT), re.DOTALL)
_GOES_ON_WITH_A_STRING = rb"[(\[,=+\\]\s*+[a-zA-Z]{0,2}(?:%b)" % _TRIPLE
_PYTHON_STRING = b"|".join([_GOES_ON_WITH_A_STRING, _TRIPLE, _DOUBLE, _SINGLE])
_PYTHON = rb"^[ \t]*+[rRuU]?(?:%b)|(?P<string>%b)|#[^\n]*" % (_TRIPLE, _PYTHON_STRING)
_STRINGS_AND_COMMENTS = {
    "python": re.compile(_PYTHON, re.DOTALL | re.MULTILINE),
    "javascript": _LIKE_JAVASCRIPT,
    "typescript": _LIKE_JAVASCRIPT,
}


def language_of(path: str) -> str | None:
    """Return the language of a file of code, or None for any other file and for a library that was brought along."""
    parsed = PurePosixPath(path)
    return _LANGUAGES.get(parsed.suffix.lower()) if _VENDORED.isdisjoint(parsed.parts[:-1]) else None


def tidied_hash(path: str, content: bytes) -> bytes:
    """Return a hash that ignores comments, blank lines and spaces at the ends of lines. It is empty if that is all."""
    lines = content.removeprefix(BOM_UTF8).splitlines()
    if language := language_of(path):
        pattern = _STRINGS_AND_COMMENTS.get(language, _LIKE_C)
        lines = pattern.sub(rb"\g<string>", b"\n".join(lines)).splitlines()
    tidied = b"\n".join(filter(None, map(bytes.rstrip, lines)))
    return hashlib.sha256(tidied).digest() if tidied else b""


def fingerprint(files: Files) -> frozenset[bytes]:
    """Return what bots share if their code is the same, whatever they and their files are called."""
    code = [path for path in files if language_of(path)] or [path for path in files if path != "bot.toml"]
    return frozenset(filter(None, (tidied_hash(path, files[path]) for path in code)))
