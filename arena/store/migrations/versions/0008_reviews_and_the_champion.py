"""Reviews, and room for the house bot `champion`."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_NAME, _NEW_NAME = "champion", "champion (local)"


def upgrade() -> None:
    op.create_table(
        "reviews",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("pool_id", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("report", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("basis", sa.String(), nullable=True),
        sa.Column("reviewed_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("fk_reviews_job_id")),
        sa.ForeignKeyConstraint(["pool_id"], ["pools.id"], name=op.f("fk_reviews_pool_id")),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name=op.f("fk_reviews_version_id")),
        sa.PrimaryKeyConstraint("version_id", "pool_id", name=op.f("pk_reviews")),
        sa.UniqueConstraint("job_id", name=op.f("uq_reviews_job_id")),
    )
    op.add_column("contests", sa.Column("review", sa.Boolean(), server_default=sa.true(), nullable=False))
    _rename_a_file_called_champion()


def _rename_a_file_called_champion() -> None:
    """An operator's champion.py gets the name that it would get today, or it would be taken for the house bot."""
    connection, new_name = op.get_bind(), _NEW_NAME
    bots = sa.table("bots", sa.column("name"))
    names = set(connection.scalars(sa.select(bots.c.name)))
    if _NAME not in names:
        return
    while new_name in names:
        new_name += " (local)"
    connection.execute(bots.update().where(bots.c.name == _NAME).values(name=new_name))
    tournaments = sa.table("tournaments", sa.column("id"), sa.column("terms", sa.JSON()))
    for number, terms in connection.execute(sa.select(tournaments)).all():
        listed = [bot | {"bot": new_name} if bot["bot"] == _NAME else bot for bot in terms["listed"]]
        connection.execute(
            tournaments.update().where(tournaments.c.id == number).values(terms=terms | {"listed": listed})
        )
    op.execute("UPDATE pools SET changes = changes + 1")
