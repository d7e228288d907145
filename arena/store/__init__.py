"""The database: models, migrations and every query. It is the only truth about what was played."""
