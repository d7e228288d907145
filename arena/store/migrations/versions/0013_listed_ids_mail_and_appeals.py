"""Class lists' IDs, the institution's login, mail and appeals."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "mails",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=True),
        sa.Column("contest_id", sa.Integer(), nullable=True),
        sa.Column("tournament_id", sa.Integer(), nullable=True),
        sa.Column("deadline", sa.Double(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("sent", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("problem", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name=op.f("fk_mails_account_id")),
        sa.ForeignKeyConstraint(["contest_id"], ["contests.id"], name=op.f("fk_mails_contest_id")),
        sa.ForeignKeyConstraint(["tournament_id"], ["tournaments.id"], name=op.f("fk_mails_tournament_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_mails")),
        sqlite_autoincrement=True,
    )
    for column in ("account_id", "due_at", "tournament_id"):
        op.create_index(f"ix_mails_{column}", "mails", [column])

    op.create_table(
        "overrides",
        sa.Column("tournament_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("points", sa.Double(), nullable=True),
        sa.Column("reason", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name=op.f("fk_overrides_account_id")),
        sa.ForeignKeyConstraint(["tournament_id"], ["tournaments.id"], name=op.f("fk_overrides_tournament_id")),
        sa.PrimaryKeyConstraint("tournament_id", "account_id", name=op.f("pk_overrides")),
    )
    op.create_table(
        "showings",
        sa.Column("tournament_id", sa.Integer(), nullable=False),
        sa.Column("team_id", sa.Integer(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_showings_team_id")),
        sa.ForeignKeyConstraint(["tournament_id"], ["tournaments.id"], name=op.f("fk_showings_tournament_id")),
        sa.PrimaryKeyConstraint("tournament_id", "team_id", name=op.f("pk_showings")),
    )
    op.add_column("tournaments", sa.Column("practice_for", sa.Integer()))
    op.add_column("tournaments", sa.Column("released_at", sa.Double()))
    op.create_index("ix_tournaments_practice_for", "tournaments", ["practice_for"])

    for column in ("issuer", "subject", "email", "external_id", "login_id"):
        op.add_column("accounts", sa.Column(column, sa.String()))
    op.add_column("accounts", sa.Column("wants_reminders", sa.Boolean(), server_default=sa.true(), nullable=False))
    op.create_index("ix_accounts_issuer_subject", "accounts", ["issuer", "subject"], unique=True)
    for column in ("canvas_id", "canvas_sis_id", "email", "external_id", "login_id"):
        op.add_column("members", sa.Column(column, sa.String()))
    op.add_column("contests", sa.Column("list_columns", sa.JSON(none_as_null=True)))
    op.add_column("teams", sa.Column("title", sa.String()))

    # An account that staff have made is called what their list called it.
    op.execute("UPDATE accounts SET login_id = name WHERE home_contest_id IS NOT NULL AND NOT erased")
    op.execute("UPDATE members SET login_id = (SELECT login_id FROM accounts WHERE id = members.account_id)")
