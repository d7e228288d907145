"""The public surface, one fact a line. `python -m tests.release.surface` records what is new."""

import dataclasses
import inspect
import tempfile
from contextlib import closing
from pathlib import Path

import typer

import arena
import arena.rl
from arena.bots import REVISIONS
from arena.cli.main import app as commands
from arena.sdk.loader import load_bot
from arena.service.admin.metrics import read_metrics
from arena.service.permissions import OPERATOR
from arena.settings import Settings
from arena.store.database import Store
from arena_dashboard.app import create_app

RELEASED = Path(__file__).parents[1] / "data" / "released"
SURFACE = RELEASED / "surface.txt"

_INTERNAL = {"Game.facts", "Game.events", "Game.events_seen", "Game.victim", "Game.draws_left"}
_INTERNAL |= {"Event.seen_by", "Event.told", "Param.read", "Record.public", "service_name", "sandbox_problem"}


def surface():
    with tempfile.TemporaryDirectory() as data, closing(Store.open(settings := Settings(data=Path(data)))) as store:
        site = create_app(settings, store)
        return {
            *_python(),
            *_command("arena", typer.main.get_command(commands)),
            *_api(site.test_client().get("/api/v1/openapi.json").json),
            *(f"page {rule}" for rule in site.url_map.iter_rules() if _is_page(rule)),
            *(f"metric {family.name} {family.type}" for family in read_metrics(store, OPERATOR).collect()),
            *(f"setting ARENA_{name.upper()}" for name in Settings.model_fields.keys() - _INTERNAL),
        }


def _is_page(rule):
    if rule.endpoint.startswith(("workshop_scripts.", "guides.editor_library")):
        return False  # Only the workshop's own page asks these.
    return "GET" in rule.methods and not rule.rule.startswith(("/api/", "/static", "/chart.js"))


def _python():
    game = arena.position(["1", "2"])
    examples = {"Game": game, "View": game.view(0), "Bot": arena.Bot()}
    yield f"python arena.rl: {len(arena.rl.ACTIONS)} actions, observations {dict(arena.rl.OBSERVATION)}"
    yield from (f"python arena.bots.{name}.{load_bot(f'arena.bots.{name}').__name__}" for name in REVISIONS)
    for module in (arena, arena.rl):
        for name in module.__all__:
            value, full = getattr(module, name), f"{module.__name__}.{name}"
            yield f"python {full}"
            if inspect.isfunction(value) or name in ("Game", "Param", "Rules", "VectorEnv"):
                yield from _parameters(full, value)
            if inspect.isclass(value):
                members = {*vars(value), *(vars(examples[name]) if name in examples else ())}
                for member in (m for m in members if not m.startswith("_") and f"{name}.{m}" not in _INTERNAL):
                    yield f"python {full}.{member}"
                    if callable(function := getattr(value, member, None)):
                        yield from _parameters(f"{full}.{member}", function)


def _parameters(name, function):
    for index, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else index
        default = "" if parameter.default in (parameter.empty, dataclasses.MISSING) else f"={parameter.default!r}"
        yield f"python {name}({place}: {parameter.name}{default})"


def _command(name, command):
    yield f"command {name}"
    for parameter in command.params:
        default = "required" if parameter.required else f"default {parameter.default}"
        yield f"command {name} {parameter.opts[0] if parameter.opts[0][0] == '-' else parameter.metavar}, {default}"
    for word, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", inner)


def _api(document):
    def fields(schema, path="", or_null=""):
        """By path and not by schema, whose names are internal."""
        if "$ref" in schema:
            yield from fields(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], path)
        for part in schema.get("allOf", ()):
            yield from fields(part, path)
        for part in (choices := schema.get("anyOf", ())):
            yield from fields(part, path, "|null" if {"type": "null"} in choices else "")
        if "items" in schema:
            yield from fields(schema["items"], f"{path}[]")
        elif "properties" in schema:
            for key, inner in schema["properties"].items():
                yield from fields(inner, f"{path}.{key}")
        elif path and (kind := schema.get("type")) not in (None, "null"):
            yield f"{path} {kind}{or_null}"

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"http {method.upper()} {path}"
            yield from (f"{route} ?{p['name']}" for p in operation.get("parameters", ()) if p["in"] == "query")
            bodies = {code: answer for code, answer in operation["responses"].items() if code.startswith("2")}
            yield from (f"{route} {code}" for code in bodies)
            for label, body in (bodies | {"takes": operation.get("requestBody", {})}).items():
                for content in body.get("content", {}).values():
                    yield from (f"{route} {label} {field}" for field in fields(content.get("schema", {})))


def recorded():
    return set(SURFACE.read_text().splitlines())


if __name__ == "__main__":
    SURFACE.write_text("".join(f"{line}\n" for line in sorted(recorded() | surface())))
