"""bot.toml: how a bot is built and run."""

import re
import shlex
import tomllib
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, Literal
from unicodedata import normalize

from arena.hosting.bundle import BundleError, Files
from arena.messages import Message
from arena.sdk.params import Declared, Param, ParamError, check_names
from arena.text import encoding_of, quote

MANIFEST = "bot.toml"
SETTINGS_FILE = "arena-params.json"
"""The file that is added to a bot's own to keep the values of BOT:size=0.7, so that they are stored with its code."""
MAX_MANIFEST_BYTES = 16 << 10

# The memory that tomllib takes grows with the square of the parts in a key such as a.b.c.
_MAX_DOTS_IN_A_LINE = 500
_TEXT_KEYS = ("run", "name", "build", "protocol")
_KEYS = (*_TEXT_KEYS, "params")
_PARAM_KEYS = ("default", "low", "high", "choices", "log")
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
    params: Declared = field(default_factory=dict)
    """The parameters that bot.toml declares. A Python bot has its own in its class."""


def manifest_of(files: Files) -> Manifest:
    """Read the bot's bot.toml, which a bot with only one Python file may leave out. Raises BundleError."""
    if MANIFEST in files:
        keys = _parse_toml(files[MANIFEST])
        params = _declared_params(keys.get("params", {}))
        manifest = replace(_manifest_from_keys(keys, files), params=params)
        if manifest.params and manifest.sdk_file:
            raise BundleError("a Python bot declares its parameters in its class, with Param, and not in bot.toml")
        return manifest
    python_files = [path for path in files if path.lower().endswith(".py")]
    misnamed = next((path for path in files if MANIFEST in path.lower()), None)
    if len(python_files) == 1 and not misnamed:
        return Manifest(sdk_file=python_files[0], starts_in_files=len(files.keys() - {SETTINGS_FILE}) > 1)
    if misnamed:
        advice = Message("{misnamed} must have just that name and place", misnamed=quote(misnamed))
    else:
        advice = Message('add one with a line like run = "bot.py"')
    raise BundleError("there is no bot.toml in the bot's top folder: {advice}", advice=advice)


def _parse_toml(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_MANIFEST_BYTES:
        raise BundleError("bot.toml is over the limit of {limit} KiB", limit=MAX_MANIFEST_BYTES >> 10)
    try:
        text = data.decode(encoding_of(data))
        text = normalize("NFC", re.sub("\r\n?", "\n", text))
        if any(line.count(".") > _MAX_DOTS_IN_A_LINE for line in text.split("\n")):
            raise BundleError(
                "a line of bot.toml has over {limit} dots: put a long command in a script", limit=_MAX_DOTS_IN_A_LINE
            )
        return tomllib.loads(text)
    except BundleError:
        raise
    except UnicodeError:
        raise BundleError("bot.toml is not UTF-8 text: save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise BundleError(
            'bot.toml is not valid TOML: {error}. A line looks like run = "bot.py"', error=error
        ) from None


def _manifest_from_keys(keys: dict[str, Any], files: Files) -> Manifest:
    for key in keys:
        if key not in _KEYS:
            near = get_close_matches(key.lower(), _KEYS, n=1)
            guess = Message(" Did you mean {near}?", near=near[0]) if near else ""
            raise BundleError(
                "bot.toml has the unknown key {key}.{guess} The keys are {choices}.",
                key=quote(key),
                guess=guess,
                choices=", ".join(_KEYS),
            )
    run, name, build, protocol = (_text_value(keys, key) for key in _TEXT_KEYS)
    if not run:
        raise BundleError('bot.toml needs a command to run, such as run = "bot.py" or run = "./bot"')
    if protocol.lower() == "stdio":
        command = f"python {shlex.quote(run)}" if _is_python_file(run, files) else run
        return Manifest(run=command, name=name, build=build, protocol="stdio")
    if protocol.lower() not in ("", "grpc"):
        raise BundleError(
            'the protocol in bot.toml must be "grpc" or "stdio", not {protocol}', protocol=quote(protocol)
        )
    return Manifest(run=run, sdk_file=_sdk_file(run, files, may_be_built=bool(build)), name=name, build=build)


def _declared_params(table: object) -> Declared:
    if not isinstance(table, dict):
        raise BundleError("params in bot.toml must be a table, which begins with the line [params]")
    declared = {}
    for name, entry in table.items():
        keys = entry if isinstance(entry, dict) else {"default": entry}
        try:
            if name in _TEXT_KEYS and isinstance(entry, str):
                raise ParamError("move its line above [params], which takes all the lines below it")
            if "default" not in keys or keys.keys() - set(_PARAM_KEYS) or not isinstance(keys.get("log", False), bool):
                raise ParamError("write it as { default = 0.6, low = 0, high = 2 }, with choices or log = true if any")
            declared[name] = Param(**keys)
            check_names(declared)
        except ParamError as error:
            raise BundleError(
                "the parameter {name} in bot.toml is wrong: {error}", name=quote(name), error=error
            ) from None
    return declared


def _text_value(keys: dict[str, Any], key: str) -> str:
    value = keys.get(key, "")
    if key in ("run", "build") and isinstance(value, list) and all(isinstance(word, str) for word in value):
        value = shlex.join(value)
    if not isinstance(value, str) or "\0" in value:
        raise BundleError("{key} in bot.toml must be text in quotes", key=key)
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
        raise BundleError("the run command in bot.toml is not complete: {error}", error=error) from None
    if program in (["python", "-m"], ["python3", "-m"]):
        path = f"{path.replace('.', '/')}.py"
        only_defines_a_bot = _USES_THE_SDK.search(source := files.get(path, b"")) and b"__main__" not in source
        return path if only_defines_a_bot else None
    if not path.lower().endswith(".py") or " ".join(program).removesuffix(" -u") not in ("", "python", "python3"):
        return None
    path = path.removeprefix("./")
    if path not in files and not may_be_built:
        raise BundleError("bot.toml runs {path}, but the bot has no such file", path=quote(path))
    return path if not program or _USES_THE_SDK.search(files.get(path, b"")) else None
