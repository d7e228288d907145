"""Jobs apart from matches, reasons as codes, and packed sums that say their layout."""

import struct
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_BATCH_ROWS = 2000
_LEASE_COLUMNS = (
    *("state", "attempt", "failures", "error", "retry_at", "queued_at", "worker", "lease_until", "claimed_at"),
    *("worked_at", "seconds", "lost_at", "games_played", "lag"),
)
_VALIDATION_TABLES = "SELECT id FROM tables WHERE kind = 'validation'"


def upgrade() -> None:
    _create_jobs()
    _give_matches_jobs()
    _give_validations_jobs()
    _rename_entrants()
    _drop_the_tables_of_validations()
    _store_reasons_as_codes()
    _label_packed_numbers()
    for table, key in ("ratings", ("pool_id", "version_id")), ("participants", ("tournament_id", "name")):
        _rewrite(table, key, "standing", sa.JSON(), lambda old: {k: v for k, v in old.items() if k != "bot"})
    # Services of the older version stop when they see this schema, and their heartbeats hold sentences.
    op.execute("DELETE FROM heartbeats")


def _create_jobs() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=True),
        sa.Column("needs_sandbox", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("retry_at", sa.Double(), nullable=False),
        sa.Column("queued_at", sa.Double(), nullable=True),
        sa.Column("worker", sa.String(), nullable=True),
        sa.Column("lease_until", sa.Double(), nullable=True),
        sa.Column("claimed_at", sa.Double(), nullable=True),
        sa.Column("worked_at", sa.Double(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.Column("lost_at", sa.Double(), nullable=True),
        sa.Column("games_played", sa.Integer(), nullable=False),
        sa.Column("lag", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name=op.f("fk_jobs_account_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
    )
    op.create_index(op.f("ix_jobs_state"), "jobs", ["state"])
    op.create_index(op.f("ix_jobs_worked_at"), "jobs", ["worked_at"])


def _give_matches_jobs() -> None:
    """Each match, a validation's included, gets a job with the same id, which takes over its lease."""
    op.execute(
        f"INSERT INTO jobs (id, kind, priority, account_id, needs_sandbox, {', '.join(_LEASE_COLUMNS)}) "
        f"SELECT m.id, t.kind, t.priority, t.account_id, t.needs_sandbox, m.{', m.'.join(_LEASE_COLUMNS)} "
        "FROM matches m JOIN tables t ON t.id = m.table_id"
    )
    op.add_column("matches", sa.Column("job_id", sa.Integer()))
    op.execute("UPDATE matches SET job_id = id")
    op.drop_index("ix_matches_state_priority", "matches")
    op.drop_index("ix_matches_worked_at", "matches")
    with op.batch_alter_table("matches") as matches:
        matches.alter_column("job_id", existing_type=sa.Integer(), nullable=False)
        matches.create_foreign_key(op.f("fk_matches_job_id"), "jobs", ["job_id"], ["id"])
        for column in ("kind", "priority", *_LEASE_COLUMNS):
            matches.drop_column(column)
    op.create_index(op.f("ix_matches_job_id"), "matches", ["job_id"])


def _give_validations_jobs() -> None:
    """A validation that the scheduler had not reached has no match, and gets a job numbered after all the others."""
    connection = op.get_bind()
    last_id = connection.scalar(sa.text("SELECT coalesce(max(id), 0) FROM jobs"))
    op.add_column("validations", sa.Column("job_id", sa.Integer()))
    op.add_column("validations", sa.Column("secret", sa.String()))
    op.execute(
        "UPDATE validations SET secret = (SELECT secret FROM tables WHERE id = validations.table_id), job_id = "
        f"coalesce((SELECT max(id) FROM matches WHERE table_id = validations.table_id), {last_id} + version_id)"
    )
    op.execute(
        "INSERT INTO jobs (id, kind, priority, account_id, needs_sandbox, state, attempt, failures, retry_at, "
        "games_played) SELECT v.job_id, t.kind, t.priority, t.account_id, t.needs_sandbox, "
        "CASE WHEN v.passed IS NULL THEN 'planned' ELSE 'done' END, 0, 0, 0, 0 "
        f"FROM validations v JOIN tables t ON t.id = v.table_id WHERE v.job_id > {last_id}"
    )
    if connection.dialect.name == "postgresql":
        op.execute("SELECT setval(pg_get_serial_sequence('jobs', 'id'), coalesce(max(id), 0) + 1, false) FROM jobs")
    with op.batch_alter_table("validations") as validations:
        validations.alter_column("job_id", existing_type=sa.Integer(), nullable=False)
        validations.alter_column("secret", existing_type=sa.String(), nullable=False)
        validations.create_foreign_key(op.f("fk_validations_job_id"), "jobs", ["job_id"], ["id"])
        validations.create_unique_constraint(op.f("uq_validations_job_id"), ["job_id"])
        validations.drop_constraint("uq_validations_table_id", type_="unique")
        validations.drop_constraint("fk_validations_table_id", type_="foreignkey")
        validations.drop_column("table_id")


def _rename_entrants() -> None:
    op.create_table(
        "table_participants",
        sa.Column("table_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("forfeits", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["table_id"], ["tables.id"], name=op.f("fk_table_participants_table_id")),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name=op.f("fk_table_participants_version_id")),
        sa.PrimaryKeyConstraint("table_id", "position", name=op.f("pk_table_participants")),
    )
    op.execute(
        "INSERT INTO table_participants SELECT table_id, position, version_id, name, forfeits FROM entrants "
        f"WHERE table_id NOT IN ({_VALIDATION_TABLES})"
    )
    op.drop_table("entrants")
    op.create_index(
        op.f("ix_table_participants_version_id_table_id_position"),
        "table_participants",
        ["version_id", "table_id", "position"],
    )


def _drop_the_tables_of_validations() -> None:
    op.execute(f"DELETE FROM matches WHERE table_id IN ({_VALIDATION_TABLES})")
    op.execute("DELETE FROM tables WHERE kind = 'validation'")


def _store_reasons_as_codes() -> None:
    """A stored sentence is kept as it is, as the parameter of the code "text"."""

    def as_text(sentence: str) -> dict[str, Any]:
        return {"code": "text", "parameters": {"text": sentence}}

    def as_error(sentence: str) -> dict[str, Any]:
        # Quarantine looks for this one.
        lost = sentence == "its worker stopped answering"
        return {"code": "worker_lost", "parameters": {}} if lost else as_text(sentence)

    _text_to_json("jobs", ("id",), "error", as_error)
    _text_to_json("participants", ("tournament_id", "name"), "disqualified", as_text)
    _text_to_json("strikes", ("version_id", "pool_id"), "reason", as_text, nullable=False)
    _text_to_json("validations", ("version_id",), "summary", lambda sentence: as_text(sentence) if sentence else None)
    _rewrite("tournaments", ("id",), "notes", sa.JSON(), lambda notes: [as_text(note) for note in notes])


def _label_packed_numbers() -> None:
    # Schema 0002 had one layout, in which the table size follows from the length.
    seats_by_length = {8 * (5 * n + 2 + 2 * n * n + (p := n * (n - 1) // 2) + p * p): n for n in range(2, 6)}

    def labelled(sums: bytes) -> bytes:
        return struct.pack("<2q", 1, seats_by_length.get(len(sums), 0)) + sums

    _rewrite("matches", ("id",), "sums", sa.LargeBinary(), labelled)
    for table, key in ("ratings", ("pool_id", "version_id")), ("participants", ("tournament_id", "name")):
        _rewrite(table, key, "meetings", sa.LargeBinary(), lambda meetings: struct.pack("<I", 1) + meetings)


def _text_to_json(
    table: str, key: tuple[str, ...], column: str, convert: Callable[[str], object], nullable: bool = True
) -> None:
    op.add_column(table, sa.Column("converted", sa.JSON()))
    _rewrite(table, key, column, sa.String(), convert, into=sa.column("converted", sa.JSON(none_as_null=True)))
    with op.batch_alter_table(table) as batch:
        batch.drop_column(column)
    with op.batch_alter_table(table) as batch:
        batch.alter_column("converted", new_column_name=column, existing_type=sa.JSON(), nullable=nullable)


def _rewrite(
    name: str,
    key: tuple[str, ...],
    column: str,
    kind: sa.types.TypeEngine[Any],
    convert: Callable[[Any], object],
    into: sa.ColumnClause[Any] | None = None,
) -> None:
    """Convert each value of a column that is not NULL, in batches, so that a large arena fits in memory."""
    keys: list[sa.ColumnClause[Any]] = [sa.column(part) for part in key]
    source = sa.column(column, kind)
    target = source if into is None else into
    table = sa.table(name, *keys, source, *([] if into is None else [into]))
    first_batch = sa.select(source, *keys).where(source.is_not(None)).order_by(*keys).limit(_BATCH_ROWS)
    change = table.update().where(*(part == sa.bindparam(f"key_{part.name}") for part in keys))
    change = change.values({target.name: sa.bindparam("new_value", type_=target.type)})
    connection, batch = op.get_bind(), first_batch
    while rows := connection.execute(batch).all():
        values = [
            {"new_value": convert(old), **{f"key_{part}": value for part, value in zip(key, ids, strict=True)}}
            for old, *ids in rows
        ]
        connection.execute(change, values)
        batch = first_batch.where(sa.tuple_(*keys) > sa.tuple_(*rows[-1][1:]))
