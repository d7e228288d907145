"""When each version was active, logins as tokens, receipts for forms, bots' memory, and the scales of ratings."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _create_activations()
    op.create_table(
        "form_receipts",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("answer", sa.LargeBinary(), nullable=True),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_form_receipts")),
    )
    op.create_index(op.f("ix_form_receipts_expires_at"), "form_receipts", ["expires_at"])
    op.drop_column("accounts", "session_key")
    op.add_column("bots", sa.Column("gateway", sa.String(), nullable=True))
    op.add_column("history", sa.Column("scale", sa.String(), nullable=True))
    op.add_column("validations", sa.Column("notes", sa.JSON(), nullable=True))
    op.add_column("validations", sa.Column("quota_mib", sa.Integer(), nullable=True))
    op.add_column("validations", sa.Column("base_mib", sa.Double(), nullable=True))
    op.add_column("validations", sa.Column("game_mib", sa.Double(), nullable=True))
    # The stored places and trends are fitted again, since ties now share a place.
    for table in ("pools", "tournaments"):
        op.execute(f"UPDATE {table} SET changes = changes + 1 WHERE games_fitted > 0")


def _create_activations() -> None:
    op.create_table(
        "activations",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.Column("rules", sa.JSON(), nullable=False),
        sa.Column("players", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["bot_id"], ["bots.id"], name=op.f("fk_activations_bot_id")),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name=op.f("fk_activations_version_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_activations")),
    )
    op.create_index(op.f("ix_activations_bot_id"), "activations", ["bot_id"])
    # The history was not stored. So each version that passed counts from its upload on, up to the active one.
    op.execute(
        """
        INSERT INTO activations (bot_id, since, version_id, rules, players)
        SELECT bots.id, versions.created_at, versions.id, bots.rules, bots.players
        FROM bots JOIN versions ON versions.bot_id = bots.id
            LEFT JOIN validations ON validations.version_id = versions.id
        WHERE bots.owner_id IS NOT NULL AND NOT bots.retired AND versions.number <= bots.active_version
            AND (bots.remote OR validations.passed)
        ORDER BY bots.id, versions.number
        """
    )
