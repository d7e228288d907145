"""The game that a contest plays, and the jobs that are in a worker's quick lane."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("contests", sa.Column("rules", sa.String(), nullable=True))
    op.add_column("contests", sa.Column("players", sa.Integer(), nullable=True))
    op.add_column("jobs", sa.Column("quick", sa.Boolean(), server_default=sa.false(), nullable=False))
