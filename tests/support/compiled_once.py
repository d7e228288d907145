"""Each test has an app and a database engine of its own. They share what both would otherwise compile again."""

from sqlalchemy import Engine, event
from werkzeug.routing import Rule


class StatementsByDatabase(dict):
    """SQLAlchemy's key for a compiled statement begins with the engine's own dialect. Here only its name counts."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, statement):
        super().__setitem__((key[0].name, *key[1:]), statement)


_statements = StatementsByDatabase()
_builders = {}
_compile_builder = Rule._compile_builder


@event.listens_for(Engine, "engine_connect")
def _share_statements(connection):
    connection.execution_options(compiled_cache=_statements)


def _shared_builder(rule, append_unknown=True):
    """Werkzeug writes and compiles two functions for each route, which is most of the time of making an app."""
    key = rule.rule, repr(rule.defaults), append_unknown
    if key not in _builders:
        _builders[key] = _compile_builder(rule, append_unknown)
    return _builders[key]


Rule._compile_builder = _shared_builder
