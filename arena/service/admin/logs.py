"""The services' log: one line an event on stderr, as text or JSON, without secrets."""

import logging
import re

import structlog
from structlog.typing import EventDict, Processor

from arena.settings import Settings

# Tokens, the arena's own keys and seeds, and passwords in addresses. Libraries put them in messages and tracebacks.
_SECRETS = re.compile(r"(?<![0-9a-f])[0-9a-f]{32,}|(?<=://)[^/\s]*(?=@)|(?<=password=)[^&\s]+")
# They report every task, or every request that waits for a thread.
_CHATTY = {"celery": logging.WARNING, "kombu": logging.WARNING, "alembic": logging.WARNING}
_CHATTY |= {"waitress": logging.WARNING, "waitress.queue": logging.ERROR}


def start_logging(settings: Settings, role: str) -> None:
    """What is bound with structlog's context variables, or passed as `extra`, becomes fields of the line."""

    def sign(_: object, __: str, event: EventDict) -> EventDict:
        return {"service": role, "instance": settings.service_name, **event}

    fields: list[Processor] = [
        structlog.processors.TimeStamper("iso", key="time"),
        structlog.stdlib.add_log_level,
        sign,
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.ExtraAdder(["match"]),
        structlog.processors.format_exc_info,
        structlog.processors.EventRenamer("message"),
        _without_secrets,
    ]
    first = ["time", "level", "service", "message", "match"]
    render: Processor = structlog.processors.LogfmtRenderer(key_order=first, drop_missing=True)
    if settings.log_format == "json":
        render = structlog.processors.JSONRenderer()
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(render, foreign_pre_chain=fields))
    logging.basicConfig(handlers=[handler], level=settings.log_level.upper(), force=True)
    logging.captureWarnings(True)
    for name, level in _CHATTY.items() if settings.log_level != "debug" else ():
        logging.getLogger(name).setLevel(max(level, logging.root.level))


def _without_secrets(_: object, __: str, event: EventDict) -> EventDict:
    return {**event, **{key: _SECRETS.sub("***", event[key]) for key in ("message", "exception") if key in event}}
