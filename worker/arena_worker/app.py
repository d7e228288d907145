"""The Celery app. Its messages hold a job's id and nothing else: the database is the truth."""

from celery import Celery

from arena.settings import Settings

RUN_JOB = "arena.run_job"
QUEUE = "arena-jobs"

# Without these, a connection to a machine that has vanished would wait for ever.
_REDIS = {"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True}


def make_app(settings: Settings) -> Celery:
    app = Celery("arena", set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        # Together these make a worker take a message only when it has a free slot.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        # Neither gRPC nor an open SQLite file survives a fork.
        worker_pool_start_method="spawn",
        worker_proc_alive_timeout=60,
        worker_lost_wait=1,  # Celery waits this long for a dead process's result, and our task has none.
        worker_redirect_stdouts=False,
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    if settings.redis_url:
        app.conf.update(broker_url=settings.redis_url, broker_transport_options=_REDIS)
    else:
        path = settings.data_file("broker.sqlite")
        app.conf.update(
            # kombu keeps one engine for each host name.
            broker_url=f"embedded://file{path.parent.stat().st_ino}",
            broker_transport="arena_worker.embedded_broker:Transport",
            broker_transport_options={"path": str(path)},
        )
    return app
