"""Writing values into a bot's own files as the defaults of its parameters. All else in them stays as it is."""

import ast
import json
from pathlib import Path

import tomlkit

from arena.errors import InputError
from arena.game.param_values import ParamValues
from arena.hosting.bot_source import BotSource
from arena.hosting.manifest import MANIFEST, manifest_of
from arena.text import encoding_of


def files_with_defaults(source: BotSource, values: ParamValues) -> dict[Path, bytes]:
    """Return the new content of each file that declares some of these parameters. Raises InputError."""
    path = source.path
    if path is None or source.is_earlier_version or not (path.is_dir() or source.is_python_file):
        raise InputError("--write needs the bot's own file or folder, and not a zip or an earlier version")
    try:
        if manifest_of(source.files).params:
            manifest = min(path.rglob(MANIFEST), key=lambda found: len(found.parts))
            return {manifest: _toml_with_defaults(manifest.read_bytes(), values)}
        own = [file for file in path.rglob("*.py") if _is_part_of(source, file)] if path.is_dir() else [path]
        return _python_with_defaults({file: file.read_bytes() for file in own}, values)
    except UnicodeError:
        raise InputError("--write needs the file with the parameters in UTF-8") from None
    except (OSError, SyntaxError) as error:
        raise InputError(f"--write cannot read the bot: {error}") from None


def write_defaults(source: BotSource, values: ParamValues) -> list[Path]:
    """Write the values, and return the files that they are in."""
    files = files_with_defaults(source, values)
    for path, content in files.items():
        try:
            path.write_bytes(content)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
    return list(files)


def _is_part_of(source: BotSource, file: Path) -> bool:
    return any(f"/{file.as_posix()}".endswith(f"/{name}") for name in source.files)


def _toml_with_defaults(content: bytes, values: ParamValues) -> bytes:
    encoding = encoding_of(content)
    document = tomlkit.parse(content.decode(encoding))
    table = document.get("params", {})
    for name, value in values.items():
        if name not in table:
            raise InputError(f"--write cannot find the parameter {name} in {MANIFEST}")
        if isinstance(table[name], dict):
            table[name]["default"] = value
        else:
            table[name] = value
    return tomlkit.dumps(document).encode(encoding)


def _python_with_defaults(files: dict[Path, bytes], values: ParamValues) -> dict[Path, bytes]:
    found = [(path, *declaration) for path, content in files.items() for declaration in _declarations(content)]
    found = [(path, name, node) for path, name, node in found if name in values]
    for name in values:
        if [declared for _, declared, _ in found].count(name) != 1:
            raise InputError(
                f"--write needs exactly one line like `{name} = Param(...)` in the bot's own files. "
                "If it is in a module beside the bot, make them a folder with a bot.toml."
            )
    changed: dict[Path, bytes] = {}
    # Going backwards leaves the earlier positions as they were.
    for path, name, node in sorted(found, key=lambda entry: (-entry[2].lineno, -entry[2].col_offset)):
        content, value = changed.get(path, files[path]), values[name]
        encoding = encoding_of(content)
        body = content.decode(encoding).encode()  # The columns of `ast` count bytes of UTF-8.
        lines = body.splitlines(keepends=True)
        start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
        end = sum(map(len, lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)
        text = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
        changed[path] = (body[:start].decode() + text + body[end:].decode()).encode(encoding)
    return changed


def _declarations(content: bytes) -> list[tuple[str, ast.expr]]:
    """Return the name and the default's expression of each `name = Param(...)`."""
    declarations = []
    for node in ast.walk(ast.parse(content.decode(encoding_of(content)))):
        match node:
            case (
                ast.Assign(targets=[ast.Name(name)], value=ast.Call() as call)
                | ast.AnnAssign(target=ast.Name(name), value=ast.Call() as call)
            ) if ast.unparse(call.func).rpartition(".")[2] == "Param":
                defaults = [*call.args[:1], *(word.value for word in call.keywords if word.arg == "default")]
                declarations += [(name, default) for default in defaults]
    return declarations
