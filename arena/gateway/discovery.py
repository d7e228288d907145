"""Health checks and reflection, which need no token."""

# gRPC dictates the names of the methods.
# ruff: noqa: N802

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from grpc import StatusCode, aio
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from arena.referee.link import SERVICE

# Streams that anyone can hold open must not crowd out bots and workers.
MAX_ANONYMOUS_STREAMS = 32


class _Health(health.aio.HealthServicer):
    """The standard health service without Watch, whose streams anyone could hold open."""

    async def Watch(self, request: Any, context: Any) -> None:
        await context.abort(StatusCode.UNIMPLEMENTED, "use Check")


class _Reflection(reflection.aio.ReflectionServicer):
    """The standard reflection service, with a limit on how many of its streams are open."""

    def __init__(self) -> None:
        super().__init__([SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME])
        self._stream_slots = asyncio.Semaphore(MAX_ANONYMOUS_STREAMS)

    async def ServerReflectionInfo(self, requests: Any, context: Any) -> AsyncIterator[Any]:  # type: ignore[override]
        if self._stream_slots.locked():
            await context.abort(StatusCode.RESOURCE_EXHAUSTED, "too many reflection streams are open")
        async with self._stream_slots:
            async for response in super().ServerReflectionInfo(requests, context):  # type: ignore[attr-defined]
                yield response


async def add_health_and_reflection(server: aio.Server) -> None:
    checks = _Health()
    await checks.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection_pb2_grpc.add_ServerReflectionServicer_to_server(_Reflection(), server)  # type: ignore[no-untyped-call]
