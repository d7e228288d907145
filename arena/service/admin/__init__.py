"""Running the arena itself: its processes, health, logs, metrics and backups."""
