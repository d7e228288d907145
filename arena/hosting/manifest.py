"""bot.toml: how a bot is built and run."""

import codecs
import re
import shlex
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal
from unicodedata import normalize

from arena.hosting.bundle import BundleError, Files
from arena.text import quote

MANIFEST = "bot.toml"
MAX_MANIFEST_BYTES = 16 << 10

# The memory that tomllib takes grows with the square of the parts in a key such as a.b.c.
_MAX_DOTS_IN_A_LINE = 500
_KEYS = ("run", "name", "build", "protocol")
_USES_THE_SDK = re.compile(rb"from\s+arena\s+import\b|\barena\.Bot\b|\barena\.bots\b")


@dataclass(frozen=True)
class Manifest:
    run: str = ""
    """The shell command that runs the bot. It is not used if there is an `sdk_file`."""
    sdk_file: str | None = None
    """A Python file with a Bot class, which the SDK runs."""
    name: str = ""
    build: str = ""
    protocol: Literal["grpc", "stdio"] = "grpc"
    starts_in_files: bool = True
    """Whether the working directory is the bot's folder, and not its scratch folder."""


def manifest_of(files: Files) -> Manifest:
    """Read the bot's bot.toml, which a bot with only one Python file may leave out. Raises BundleError."""
    if MANIFEST in files:
        return _manifest_from_keys(_parse_toml(files[MANIFEST]), files)
    python_files = [path for path in files if path.lower().endswith(".py")]
    misnamed = next((path for path in files if MANIFEST in path.lower()), None)
    if len(python_files) == 1 and not misnamed:
        return Manifest(sdk_file=python_files[0], starts_in_files=len(files) > 1)
    if misnamed:
        advice = f"{quote(misnamed)} must have just that name and place"
    else:
        advice = 'add one with a line like run = "bot.py"'
    raise BundleError(f"there is no {MANIFEST} in the bot's top folder: {advice}")


def _parse_toml(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_MANIFEST_BYTES:
        raise BundleError(f"{MANIFEST} is over the limit of {MAX_MANIFEST_BYTES >> 10} KiB")
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
        text = normalize("NFC", re.sub("\r\n?", "\n", text))
        if any(line.count(".") > _MAX_DOTS_IN_A_LINE for line in text.split("\n")):
            raise BundleError(
                f"a line of {MANIFEST} has over {_MAX_DOTS_IN_A_LINE} dots: put a long command in a script"
            )
        return tomllib.loads(text)
    except BundleError:
        raise
    except UnicodeError:
        raise BundleError(f"{MANIFEST} is not UTF-8 text: save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise BundleError(f'{MANIFEST} is not valid TOML: {error}. A line looks like run = "bot.py"') from None


def _manifest_from_keys(keys: dict[str, Any], files: Files) -> Manifest:
    for key in keys:
        if key not in _KEYS:
            near = get_close_matches(key.lower(), _KEYS, n=1)
            guess = f" Did you mean {near[0]}?" if near else ""
            raise BundleError(f"{MANIFEST} has the unknown key {quote(key)}.{guess} The keys are {', '.join(_KEYS)}.")
    run, name, build, protocol = (_text_value(keys, key) for key in _KEYS)
    if not run:
        raise BundleError(f'{MANIFEST} needs a command to run, such as run = "bot.py" or run = "./bot"')
    if protocol.lower() == "stdio":
        command = f"python {shlex.quote(run)}" if _is_python_file(run, files) else run
        return Manifest(run=command, name=name, build=build, protocol="stdio")
    if protocol.lower() not in ("", "grpc"):
        raise BundleError(f'the protocol in {MANIFEST} must be "grpc" or "stdio", not {quote(protocol)}')
    return Manifest(run=run, sdk_file=_sdk_file(run, files, may_be_built=bool(build)), name=name, build=build)


def _text_value(keys: dict[str, Any], key: str) -> str:
    value = keys.get(key, "")
    if key in ("run", "build") and isinstance(value, list) and all(isinstance(word, str) for word in value):
        value = shlex.join(value)
    if not isinstance(value, str) or "\0" in value:
        raise BundleError(f"{key} in {MANIFEST} must be text in quotes")
    return value.strip()


def _is_python_file(path: str, files: Files) -> bool:
    return path.lower().endswith(".py") and path.removeprefix("./") in files


def _sdk_file(run: str, files: Files, may_be_built: bool) -> str | None:
    """Return the Python file that the SDK should run for this command, or None to run the command as it is.

    A file that only defines a Bot does nothing when Python runs it, so "python bot.py" and "python -m package.bot"
    also mean the SDK if the file imports it.
    """
    try:
        *program, path = [run] if _is_python_file(run, files) else shlex.split(run) or [""]
    except ValueError as error:
        raise BundleError(f"the run command in {MANIFEST} is not complete: {error}") from None
    if program in (["python", "-m"], ["python3", "-m"]):
        path = f"{path.replace('.', '/')}.py"
        only_defines_a_bot = _USES_THE_SDK.search(source := files.get(path, b"")) and b"__main__" not in source
        return path if only_defines_a_bot else None
    if not path.lower().endswith(".py") or " ".join(program).removesuffix(" -u") not in ("", "python", "python3"):
        return None
    path = path.removeprefix("./")
    if path not in files and not may_be_built:
        raise BundleError(f"{MANIFEST} runs {quote(path)}, but the bot has no such file")
    return path if not program or _USES_THE_SDK.search(files.get(path, b"")) else None
