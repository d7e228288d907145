"""The services' log: one line an event on stderr, as text or JSON, without secrets."""

import logging
import re

import structlog
from structlog.typing import EventDict, Processor

from arena.settings import Settings

# This matches tokens, keys, seeds, and passwords in addresses, all of which libraries put into messages.
_SECRETS = re.compile(r"(?<![0-9a-f])[0-9a-f]{32,}|(?<=://)[^/\s]*(?=@)|(?<=password=)[^&\s]+")
# These libraries would otherwise report every task, or every request that waits for a thread.
_CHATTY = {"celery": logging.WARNING, "kombu": logging.WARNING, "alembic": logging.WARNING}
_CHATTY |= {"waitress": logging.WARNING, "waitress.queue": logging.ERROR}


def start_logging(settings: Settings, role: str) -> None:
    """Set up the log of this process. Context variables of structlog, and `extra` values, become fields of a line."""

    def add_service(_: object, __: str, event: EventDict) -> EventDict:
        return {"service": role, "instance": settings.service_name, **event}

    fields: list[Processor] = [
        structlog.processors.TimeStamper("iso", key="time"),
        structlog.stdlib.add_log_level,
        add_service,
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.ExtraAdder(["job", "match", "matches"]),
        structlog.processors.format_exc_info,
        structlog.processors.EventRenamer("message"),
        _without_secrets,
    ]
    first = ["time", "level", "service", "message", "job", "match"]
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
