"""Which migrations a database has had, and applying the rest."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from arena.errors import ArenaError

# Importing Alembic takes a quarter of a second, and most starts have nothing to migrate.
if TYPE_CHECKING:
    from alembic.config import Config


class NewerSchemaError(ArenaError):
    def __init__(self, what: str, revision: str) -> None:
        super().__init__(
            f"{what} is from a newer version of the arena (schema {revision}, and this one knows up to "
            f"{revisions()[-1]}): upgrade the arena here"
        )


def migration_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "arena.store:migrations")
    return config


@cache
def revisions() -> list[str]:
    """Return the numbers of all the migrations, oldest first."""
    return sorted(file.name.partition("_")[0] for file in Path(__file__).parent.glob("migrations/versions/[0-9]*.py"))


def revision_of(connection: Connection) -> str | None:
    """Return the database's schema, or None if it has no arena in it. Raises NewerSchemaError."""
    return refuse_newer(connection) if inspect(connection).has_table("alembic_version") else None


def refuse_newer(connection: Connection) -> str | None:
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision not in revisions():
        raise NewerSchemaError("the database", revision)
    return revision


def migrate(connection: Connection, revision: str | None = None) -> None:
    """Apply the migrations up to `revision`, or else all of them. This needs a `Store.migrating` transaction."""
    revision = revision or revisions()[-1]
    if revision_of(connection) != revision:
        from alembic import command

        command.upgrade(migration_config(connection), revision)
        if not references_hold(connection):
            raise ArenaError("the database refers to rows that are missing, so it was not upgraded: restore a backup")


def references_hold(connection: Connection) -> bool:
    """Check all foreign keys, since SQLite does not enforce them during `Store.migrating`. PostgreSQL always does."""
    return connection.dialect.name != "sqlite" or connection.exec_driver_sql("PRAGMA foreign_key_check").first() is None
