"""The database: its engine, sessions, models, migrations and dumps. Each feature's queries are in arena/service."""
