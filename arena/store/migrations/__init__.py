"""Alembic migrations. `Store.open` applies them; docs/architecture.md says how to add one."""
