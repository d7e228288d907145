"""`python -m arena.store.migrations.draft NUMBER "Summary."`: draft a migration from the models."""

import sys
import tempfile
from pathlib import Path

from alembic import command

from arena.settings import Settings
from arena.store.database import Store
from arena.store.schema import migration_config

if __name__ == "__main__":
    number, summary = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(Settings(data=Path(folder), database_url=None))
        with store.write() as session:
            command.revision(migration_config(session.connection()), summary, autogenerate=True, rev_id=number)
