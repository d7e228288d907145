"""Writing a new bot from one of the examples."""

import json
import shutil
from pathlib import Path

from arena.bots import MAX_BOT_NAME, REVISIONS
from arena.errors import InputError
from arena.hosting.archive import AGENTS_FILE
from arena.lab.starters import PROGRAMS, STARTERS, starter
from arena.text import quote

_ALIASES = {"py": "python", "js": "javascript", "node": "javascript", "c++": "cpp", "rs": "rust"}


def language_of(typed: str) -> str:
    """Return the key of STARTERS for a language as the user typed it, such as "JS". Raises InputError if unknown."""
    language = _ALIASES.get(typed.lower(), typed.lower())
    if language not in STARTERS:
        raise InputError(f"there is no example in {quote(typed)}: choose from {', '.join(STARTERS)}")
    return language


def new_bot(path: Path, language: str) -> Path:
    """Copy the language's example to `path`, and return the file to edit. Nothing is ever overwritten.

    The bot is a folder with notes for a coding agent, or a single file if `path` ends in .py.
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
            text = starter(language)[file].decode()
            target.write_text(text.replace(f'"{example}-example"', json.dumps(name, ensure_ascii=False)), "utf-8")
        if not lone_file:
            notes = Path(__file__).with_name("notes_for_agents.md").read_text("utf-8")
            (path / AGENTS_FILE).write_text(notes.format(file=names[0]), "utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return targets[names[0]]


def missing_program(language: str) -> str | None:
    """Return the program that a bot in this language needs if it is not installed, or else None."""
    program = PROGRAMS.get(language)
    return program if program and not shutil.which(program) else None
