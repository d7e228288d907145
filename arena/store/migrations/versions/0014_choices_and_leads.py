"""Choices in secret positions, and a version's lead over the one before."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "choices",
        sa.Column("positions", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.Column("pool_id", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("actions", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("fk_choices_job_id")),
        sa.ForeignKeyConstraint(["pool_id"], ["pools.id"], name=op.f("fk_choices_pool_id")),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name=op.f("fk_choices_version_id")),
        sa.PrimaryKeyConstraint("positions", "subject", name=op.f("pk_choices")),
        sa.UniqueConstraint("job_id", name=op.f("uq_choices_job_id")),
    )
    op.add_column("ratings", sa.Column("lead", sa.JSON(), nullable=True))
    # The next fit works the leads out.
    op.execute("UPDATE pools SET changes = changes + 1 WHERE games_fitted > 0")
