"""Rankings that list a version before it has a place, what a version was tested with, and names that stay unused."""

import json
import zlib

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("ratings", sa.Column("listed", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("validations", sa.Column("environment", sa.String(), nullable=True))
    op.add_column("validations", sa.Column("games_passed", sa.Integer(), server_default="0", nullable=False))
    op.execute("UPDATE validations SET games_passed = 6 * kinds_passed WHERE kinds_passed IS NOT NULL")
    op.add_column("quarantines", sa.Column("cannot_run", sa.JSON(), nullable=True))
    op.add_column("quarantines", sa.Column("environment", sa.String(), nullable=True))
    op.create_table(
        "withheld_names",
        sa.Column("digest", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_withheld_names")),
    )
    op.execute("UPDATE ratings SET listed = (rank IS NOT NULL)")
    # The scheduler then gives every rating an interval on its own scale, and wipes what earlier erasures have left.
    for table in ("pools", "tournaments"):
        op.execute(f"UPDATE {table} SET changes = changes + 1 WHERE games_fitted > 0")
    op.execute("INSERT INTO config SELECT 'wipe/0', '' WHERE EXISTS (SELECT 1 FROM accounts WHERE erased)")
    _keep_remote_bots_from_deadlines()
    _forget_the_shares_of_dead_bots()


def _keep_remote_bots_from_deadlines() -> None:
    tournaments = sa.table("tournaments", sa.column("id"), sa.column("state"), sa.column("terms", sa.JSON()))
    scheduled = sa.select(tournaments.c.id, tournaments.c.terms).where(tournaments.c.state == "scheduled")
    for number, terms in op.get_bind().execute(scheduled).all():
        if terms.get("deadline"):
            op.get_bind().execute(tournaments.update().filter_by(id=number).values(terms=terms | {"remote": False}))


def _forget_the_shares_of_dead_bots() -> None:
    matches = sa.table("matches", sa.column("id"), sa.column("progress", sa.LargeBinary()))
    for number, blob in op.get_bind().execute(sa.select(matches).where(matches.c.progress.is_not(None))).all():
        progress = json.loads(zlib.decompress(blob))
        for conduct in progress["conducts"]:
            conduct.pop("most_matches", None)
        packed = zlib.compress(json.dumps(progress).encode())
        op.get_bind().execute(matches.update().filter_by(id=number).values(progress=packed))
