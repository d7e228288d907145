"""The bots that authors begin from, as whole folders and as the one file that the workshop's editor holds."""

from functools import cache
from pathlib import Path
from typing import Literal, get_args

import arena
from arena.hosting.bundle import Files, normalised
from arena.hosting.code_files import tidied_hash
from arena.hosting.manifest import MANIFEST, SETTINGS_FILE

# For each language, this has the example's folder and its files. The first file is the one for the author to edit.
STARTERS = {
    "python": ("python", ["bot.py", "test_bot.py", "bot.toml"]),
    "javascript": ("javascript-stdio", ["bot.js", "bot.toml"]),
    "javascript-grpc": ("javascript", ["bot.js", "bot.toml", "bot.proto", "package.json"]),
    "cpp": ("cpp", ["bot.cpp", "abluxxen.hpp", "protocol.hpp", "json.hpp", "bot.toml"]),
    "rust": ("rust", ["bot.rs", "json.rs", "bot.toml"]),
    "java": ("java", ["Bot.java", "Json.java", "bot.toml"]),
    "learning": ("learning", ["network.py", "train.py", "bot.py", "bot.toml"]),
}
PROGRAMS = {"javascript": "node", "javascript-grpc": "npm", "cpp": "g++", "rust": "rustc", "java": "javac"}
"""What each starter needs besides Python."""

Language = Literal["python", "javascript", "cpp", "rust", "java"]
"""The starters that run as they are without a network, and so can be edited in the workshop."""
LANGUAGES: tuple[Language, ...] = get_args(Language)


@cache
def starter(name: str) -> Files:
    example, files = STARTERS[name]
    return {file: (_examples() / example / file).read_bytes() for file in files}


@cache
def starter_hashes() -> frozenset[bytes]:
    """Return the `tidied_hash` of each of the starters' files, which many authors hand in unchanged."""
    files = [("bot.py", first_text("python").encode()), *(file for name in STARTERS for file in starter(name).items())]
    return frozenset(tidied_hash(path, content) for path, content in files)


def main_file(language: Language) -> str:
    return STARTERS[language][1][0]


def first_text(language: Language) -> str:
    """Return what the editor opens on. In Python that is a plainer bot, which the lessons build on."""
    if language == "python":
        return (_examples() / "first" / "bot.py").read_text(encoding="utf-8")
    return starter(language)[main_file(language)].decode()


def files_around(language: Language, text: bytes) -> Files:
    """Return the bot that has this as its main file, and the starter's other files."""
    others = {} if language == "python" else starter(language)
    return {**others, **normalised({main_file(language): text})}


def only_own_file(files: Files) -> tuple[Language, bytes] | None:
    """Return a bot's language and its one file of code, or None if it has more than that and a starter's files."""
    for language in LANGUAGES:
        main = main_file(language)
        given = {content for name, content in starter(language).items() if name != main}
        own = [path for path in files if path not in (MANIFEST, SETTINGS_FILE) and files[path] not in given]
        if len(own) == 1 and Path(own[0]).suffix.lower() == Path(main).suffix:
            return language, files[own[0]]
    return None


def _examples() -> Path:
    """Return the folder of examples, which is inside the package in a wheel, and beside it in a clone."""
    package = Path(arena.__file__).parent
    return package / "examples" if (package / "examples").is_dir() else package.parent / "examples"
