"""Alembic migrations. `Store.open` applies them; CONTRIBUTING.md says how to add one."""
