"""Large requests are passed to a second copy of the API, in a child process that runs while it is in use.

Parsing holds the interpreter's lock, so in any thread of this process it would delay every other request.
"""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import ExitStack

import httpx
from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.types import Message

from labelplan.core.runtime import Runtime
from labelplan.errors import Unavailable
from labelplan.http.observer import OWN_HEADERS, REQUEST_ID
from labelplan.kit import logs
from labelplan.tables.jobs import QUEUES

# The worst JSON of this size takes some tens of milliseconds.
MAX_INLINE_BYTES = 256 * 2**10
_PER_TENANT = 2
_IDLE_SECONDS = 300
_HOP_HEADERS = {"connection", "date", "expect", "server", "transfer-encoding"}


async def measure(request: Request) -> tuple[Request, bool]:
    """Returns a request that is still unread, and whether its body is large. A length may be undeclared."""
    read: list[Message] = []
    size = 0
    while size <= MAX_INLINE_BYTES and (not read or read[-1].get("more_body")):
        read.append(await request.receive())
        size += len(read[-1].get("body", b""))
    replay = iter(read)

    async def receive() -> Message:
        return next(replay, None) or await request.receive()

    return Request(request.scope, receive), size > MAX_INLINE_BYTES


class Offloader:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._process: subprocess.Popen[bytes] | None = None
        self._resources = ExitStack()
        self._starting = asyncio.Lock()
        self._in_flight = 0
        self._idle_timer: asyncio.TimerHandle | None = None
        # A body can take a gigabyte to parse.
        self._semaphores = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(_PER_TENANT))

    async def forward(self, request: Request) -> Response:
        if self._idle_timer:
            self._idle_timer.cancel()
        self._in_flight += 1
        try:
            return await self._exchange(request)
        finally:
            self._in_flight -= 1
            if not self._in_flight:
                # Only ending the child gives back all the memory that parsing took.
                self._idle_timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self.close)

    def close(self) -> None:
        self._resources.close()

    async def _exchange(self, request: Request) -> Response:
        async with self._starting:
            if self._process is None or self._process.poll() is not None:
                await run_in_threadpool(self._start)
        try:
            async with self._semaphores[request.state.call.tenant]:
                reply = await self._transport.handle_async_request(_copy(request))
                body = await reply.aread()
        except httpx.TransportError:
            raise Unavailable(
                "The process that reads large requests died, most likely for lack of memory. Try again with "
                "the same Idempotency-Key, or send the request in parts."
            ) from None
        if reply.status_code == 202:
            for queue in QUEUES:
                self._runtime.wake(queue)
        dropped = _HOP_HEADERS | OWN_HEADERS
        headers = {name: value for name, value in reply.headers.items() if name not in dropped}
        return Response(body, reply.status_code, headers)

    def _start(self) -> None:
        self.close()
        folder = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="labelplan-"))
        # Connections wait in the socket's backlog while the child starts, and fail if it dies.
        with socket.create_server(f"{folder}/api", family=socket.AF_UNIX) as listener:
            self._transport = httpx.AsyncHTTPTransport(
                uds=listener.getsockname(), limits=httpx.Limits(max_keepalive_connections=0)
            )
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "labelplan.server.offloaded", str(listener.fileno())],
                env={**os.environ, **self._runtime.settings.as_environment()},
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
        self._resources.enter_context(self._process)
        self._resources.callback(self._process.kill)


def _copy(request: Request) -> httpx.Request:
    async def chunks() -> AsyncIterator[bytes]:
        async for chunk in request.stream():
            yield chunk
            # A fast sender would otherwise keep the event loop to itself.
            await asyncio.sleep(0)

    dropped = {*_HOP_HEADERS, REQUEST_ID}
    headers = [(name, value) for name, value in request.headers.raw if name.decode() not in dropped]
    headers.append((REQUEST_ID.encode(), str(logs.request_id.get()).encode()))
    target = request.scope["raw_path"] + b"?" + request.scope["query_string"]
    return httpx.Request(
        request.method, "http://api", headers=headers, content=chunks(), extensions={"target": target}
    )
