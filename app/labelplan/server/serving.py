"""Puts the service together and runs it."""

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from labelplan.access.keys import ensure_first_key
from labelplan.core.migrate import migrate
from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.errors import Conflict, InvalidInput
from labelplan.features.selections.catalog import REPRESENTATIONS
from labelplan.features.webhooks.sender import sending
from labelplan.http.offload import Offloader
from labelplan.http.prefix import serve_under
from labelplan.jobs.supervisor import embedded_worker
from labelplan.jobs.sweeper import sweeping
from labelplan.server.app import create_app
from labelplan.server.siblings import siblings

_MAX_HEADER_BYTES = 64 * 2**10


class _BoundedProtocol(HttpToolsProtocol):
    """The parser by itself would gather headers without end, before any key is checked."""

    _pending_bytes = 0

    def data_received(self, data: bytes) -> None:
        self._pending_bytes += len(data)
        super().data_received(data)
        if self._pending_bytes > _MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The request's headers are over {_MAX_HEADER_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._pending_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._pending_bytes = 0
        super().on_body(body)


class HttpServer(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        # Longer than clients keep a connection, so that the server never closes one that is about to be used.
        timeouts: dict[str, Any] = {"timeout_keep_alive": 75, "timeout_graceful_shutdown": 20}
        super().__init__(
            uvicorn.Config(app, http=_BoundedProtocol, log_config=None, access_log=False, **timeouts)
        )
        self._watcher = app.state.watcher
        self.on_stop: Callable[[], object] = lambda: None

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's own, does not raise the signal again: the worker has still to be stopped."""
        self.force_exit = self.should_exit
        self.stop()

    def stop(self) -> None:
        self.should_exit = self._watcher.closing = True
        self.on_stop()


@contextmanager
def api_server(runtime: Runtime) -> Iterator[HttpServer]:
    with closing(Offloader(runtime)) as offloader:
        yield HttpServer(serve_under(runtime.settings.path_prefix, create_app(runtime, offloader)))


@dataclass(frozen=True)
class Assembled:
    """A service that accepts connections, and answers them once it runs."""

    server: HttpServer
    listener: socket.socket
    url: str
    key_file: Path | None

    def run(self) -> None:
        self.server.run([self.listener])


@contextmanager
def assembled(settings: Settings, host: str, port: int, processes: int = 1) -> Iterator[Assembled]:
    if settings.default_representation not in REPRESENTATIONS:
        raise InvalidInput(f"LABELPLAN_DEFAULT_REPRESENTATION must be one of {', '.join(REPRESENTATIONS)}.")
    with ExitStack() as running:
        runtime = Runtime(settings)
        running.callback(runtime.engine.dispose)
        migrate(runtime.engine)
        key_file = ensure_first_key(runtime)
        listener = running.enter_context(listen(host, port))
        if settings.broker_url:
            from labelplan.jobs.broker import Publisher

            runtime.wake = Publisher(settings.broker_url.get_secret_value()).wake
        else:
            running.enter_context(embedded_worker(runtime))
        running.enter_context(sweeping(runtime))
        running.enter_context(sending(runtime))
        server = running.enter_context(api_server(runtime))
        server.on_stop = running.enter_context(siblings(runtime, listener, processes - 1))
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        yield Assembled(server, listener, url + settings.path_prefix, key_file)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Conflict(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None
    # Connections inherit it; without it each response can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
