"""The Celery worker that plays matches, and the scheduler that feeds it."""
