"""The outermost layer: a request's ID, log line and metric, and a problem in place of a crash."""

import logging
import os
import secrets
import time

from prometheus_client import CollectorRegistry, Histogram
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from labelplan.core.failures import explain
from labelplan.http.problems import problem_response
from labelplan.kit import logs

log = logging.getLogger(__name__)
REQUEST_ID = "x-request-id"
OWN_HEADERS = {REQUEST_ID, "x-content-type-options", "cache-control"}
_CLIENT_LEFT = 499


class Observer:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry, adopts_id: bool) -> None:
        self.app = app
        self.adopts_id = adopts_id
        self.seconds = Histogram(
            "labelplan_request_seconds", "Time to answer", ["operation", "status"], registry=None
        )
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        else:
            registry.register(self.seconds)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request_id = Headers(scope=scope)[REQUEST_ID] if self.adopts_id else secrets.token_hex(8)
        began = time.perf_counter()
        status = 0
        logs.request_id.set(request_id)

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                ours = [(REQUEST_ID.encode(), request_id.encode()), (b"x-content-type-options", b"nosniff")]
                if scope["path"].startswith("/v1/"):
                    ours.append((b"cache-control", b"no-store"))
                message["headers"] = [*message.get("headers", ()), *ours]
            await send(message)

        try:
            await self.app(scope, receive, sending)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        except Exception as error:
            log.exception("request failed")
            if not status:
                await problem_response({**explain(error).problem(), "request_id": request_id})(
                    scope, receive, sending
                )
        # The route's name, not the URL, in which a user may have put anything.
        operation = getattr(scope.get("route"), "name", "none")
        seconds = time.perf_counter() - began
        # The process that passed the request on counts it.
        if not self.adopts_id:
            self.seconds.labels(operation, status).observe(seconds)
        key_id = getattr(scope.get("state", {}).get("call"), "key_id", None)
        line = logs.facts(operation=operation, status=status, ms=round(seconds * 1000, 1), key_id=key_id)
        log.info("request", extra=line)
