"""The manual's tables of commands and of routes. `python -m tests.support.reference_tables` rewrites them."""

import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import typer

from arena.cli.main import app as commands
from arena.settings import Settings
from arena.store.database import Store
from arena_dashboard.app import create_app

DOCS = Path(__file__).parents[2] / "docs"
MARK = "<!-- The rest of this page is written by `python -m tests.support.reference_tables`. -->\n"


def command_tables():
    """Return a table for each heading of `arena --help`, and for each command that has commands of its own."""
    rows = defaultdict(list)
    for name, command in typer.main.get_command(commands).commands.items():
        if hasattr(command, "commands"):
            for word, inner in command.commands.items():
                rows[f"arena {name}"].append(_command_row(f"arena {name} {word}", inner))
        else:
            rows[command.rich_help_panel].append(_command_row(f"arena {name}", command))
    return _tables(("Command", "Does", "Flags"), rows)


def _command_row(name, command):
    arguments, flags = [], []
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            arguments.append(_argument(parameter))
        elif parameter.required:
            arguments += [parameter.opts[0], parameter.metavar]
        else:
            flags.append(f"`{_flag(parameter)}`")
    summary = command.help.partition("\n\n")[0]
    return f"`{' '.join([name, *arguments])}`", " ".join(summary.split()), " ".join(flags)


def _argument(parameter):
    word = (parameter.metavar or parameter.name.upper()).strip("[]")
    return word if parameter.required else f"[{word}]"


def _flag(parameter):
    if parameter.is_flag or parameter.default in (None, ""):
        return "/".join([parameter.opts[0], *parameter.secondary_opts])
    return f"{parameter.opts[0]}={parameter.default}"


def route_tables():
    """Return a table for each tag of the OpenAPI document."""
    with tempfile.TemporaryDirectory() as data, closing(Store.open(settings := Settings(data=Path(data)))) as store:
        document = create_app(settings, store).test_client().get("/api/v1/openapi.json").json
    rows = {tag["name"]: [] for tag in document["tags"]}
    for path, operations in sorted(document["paths"].items()):
        for method, operation in sorted(operations.items()):
            route = f"`{method.upper()} {path}`" + (" †" if operation.get("security") else "")
            rows[operation["tags"][0]].append((route, operation["summary"]))
    return _tables(("Route", "Returns or does"), rows)


def _tables(columns, rows_by_heading):
    lines = []
    for heading, rows in rows_by_heading.items():
        lines += ["", f"### {heading}", "", _line(columns), "|---" * len(columns) + "|", *map(_line, rows)]
    return "\n".join(lines) + "\n"


def _line(cells):
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


TABLES = {"commands.md": command_tables, "http.md": route_tables}


def up_to_date(page):
    """Return the page's text, with its tables as the code has them now."""
    prose, mark, _ = (DOCS / page).read_text().partition(MARK)
    if not mark:
        raise ValueError(f"docs/{page} lacks the line after which its tables go: {MARK}")
    return prose + MARK + TABLES[page]()


if __name__ == "__main__":
    for page in TABLES:
        (DOCS / page).write_text(up_to_date(page))
