"""The Celery app. Its messages hold a job's id and nothing else: the database is the truth."""

import os

from celery import Celery

from arena.service.admin.redis_server import RedisServer
from arena.settings import Settings
from arena_worker.embedded_broker import celery_settings

RUN_JOB = "arena.run_job"
QUEUE = "arena-jobs"


def make_app(settings: Settings) -> Celery:
    # Celery lets variables such as CELERY_BROKER_URL override any configuration, and they may be another project's.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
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
        server = RedisServer.parse(settings.redis_url)
        app.conf.update(broker_url=server.url, broker_transport_options=server.options, broker_use_ssl=server.tls)
    else:
        app.conf.update(celery_settings(settings.data_file("broker.sqlite")))
    return app
