"""Writing a new bot from one of the examples."""

import json
import shutil
from pathlib import Path

import arena
from arena.bots import MAX_BOT_NAME, REVISIONS
from arena.errors import InputError
from arena.text import quote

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
_ALIASES = {"py": "python", "js": "javascript", "node": "javascript", "c++": "cpp", "rs": "rust"}
_PROGRAMS = {"javascript": "node", "javascript-grpc": "npm", "cpp": "g++", "rust": "rustc", "java": "javac"}


def language_of(typed: str) -> str:
    """Return the key of STARTERS for a language as the user typed it, such as "JS". Raises InputError if unknown."""
    language = _ALIASES.get(typed.lower(), typed.lower())
    if language not in STARTERS:
        raise InputError(f"there is no example in {quote(typed)}: choose from {', '.join(STARTERS)}")
    return language


def new_bot(path: Path, language: str) -> Path:
    """Copy the language's example to `path`, and return the file to edit. Nothing is ever overwritten.

    The bot is a folder, or a single file if `path` ends in .py.
    """
    example, names = STARTERS[language]
    lone_file = path.suffix.lower() == ".py"
    name = path.stem if lone_file else path.resolve().name
    if lone_file and language != "python":
        raise InputError(f"a bot in {language} is a folder: leave out the .py")
    if not (name.isprintable() and 0 < len(name) <= MAX_BOT_NAME) or "\\" in name:
        raise InputError(f"bad bot name {quote(name)}: give 1 to {MAX_BOT_NAME} printable characters")
    if name in REVISIONS:
        raise InputError(f"{name} is a house bot: choose another name")
    targets = {names[0]: path} if lone_file else {file: path / file for file in names}
    try:
        if path.exists() and (lone_file or not path.is_dir() or any(path.iterdir())):
            raise InputError(f"{path} exists already: choose another name")
        for file, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            text = (_examples() / example / file).read_text(encoding="utf-8")
            target.write_text(text.replace(f'"{example}-example"', json.dumps(name, ensure_ascii=False)), "utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return targets[names[0]]


def starter_files() -> list[bytes]:
    """Return the contents of all the starters' files, which many authors hand in unchanged."""
    return [(_examples() / example / name).read_bytes() for example, names in STARTERS.values() for name in names]


def missing_program(language: str) -> str | None:
    """Return the program that a bot in this language needs if it is not installed, or else None."""
    program = _PROGRAMS.get(language)
    return program if program and not shutil.which(program) else None


def _examples() -> Path:
    """Return the folder of examples, which is inside the package in a wheel, and beside it in a clone."""
    package = Path(arena.__file__).parent
    return package / "examples" if (package / "examples").is_dir() else package.parent / "examples"
