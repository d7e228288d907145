"""Parked matches, versions' paces, the ladders' time, running totals, and tournaments that settle their podium."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _create_tables()
    op.drop_column("matches", "changeover")
    op.drop_column("matches", "mostly_forfeited")
    op.add_column("matches", sa.Column("earlier_attempts", sa.Integer(), server_default="0", nullable=False))
    op.add_column("matches", sa.Column("progress", sa.LargeBinary(), nullable=True))
    op.add_column("matches", sa.Column("games_parked", sa.Integer(), server_default="0", nullable=False))
    op.add_column("matches", sa.Column("parked_in_attempt", sa.Integer(), nullable=True))
    op.add_column("matches", sa.Column("serial", sa.Integer(), nullable=True))
    op.create_index(op.f("ix_matches_serial"), "matches", ["serial"])
    in_order = ["tournament_id", "matches_planned", "number"]
    op.create_index(op.f("ix_tables_tournament_id_matches_planned_number"), "tables", in_order)
    op.add_column("tournaments", sa.Column("settling_rounds", sa.Integer(), server_default="0", nullable=False))
    op.add_column("tournaments", sa.Column("in_doubt", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("tournaments", sa.Column("leader_chance", sa.Double(), nullable=True))
    op.add_column("validations", sa.Column("kinds_passed", sa.Integer(), nullable=True))
    # New arenas start with two ladders on. One that is in use keeps its ladders as they are, and its organiser is told.
    op.execute(
        """
        INSERT INTO config (key, value) SELECT 'first_ladders', 'kept'
        WHERE EXISTS (SELECT 1 FROM accounts) OR EXISTS (SELECT 1 FROM pools)
        """
    )
    # The stored standings are fitted again, since they now hold chances and ranges of places.
    for table in ("pools", "tournaments"):
        op.execute(f"UPDATE {table} SET changes = changes + 1 WHERE games_fitted > 0")


def _create_tables() -> None:
    op.create_table(
        "paces",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("rules", sa.String(), nullable=False),
        sa.Column("players", sa.Integer(), nullable=False),
        sa.Column("start_seconds", sa.Double(), nullable=False),
        sa.Column("move_seconds", sa.Double(), nullable=False),
        sa.Column("memory_mib", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name=op.f("fk_paces_version_id")),
        sa.PrimaryKeyConstraint("version_id", "rules", "players", name=op.f("pk_paces")),
    )
    op.create_table(
        "ladder_times",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("pool_id", sa.Integer(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("played_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["pool_id"], ["pools.id"], name=op.f("fk_ladder_times_pool_id")),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name=op.f("fk_ladder_times_version_id")),
        sa.PrimaryKeyConstraint("version_id", "pool_id", name=op.f("pk_ladder_times")),
    )
    op.create_table(
        "totals",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("serial", sa.Integer(), nullable=False),
        sa.Column("resets", sa.Integer(), nullable=False),
        sa.Column("sums", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_totals")),
    )
