"""The wiring between Celery and arena/service: the worker's one task, the broker, and the scheduler's process."""
