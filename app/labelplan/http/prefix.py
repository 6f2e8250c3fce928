"""A path prefix, for a service behind a proxy. The proxy may pass the prefix on, or strip it.

Routes never see it, so nothing stored depends on it, and a `*_url` in a body follows the service's base URL.
"""

from urllib.parse import urlsplit

from fastapi import FastAPI
from starlette.datastructures import MutableHeaders
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send


def serve_under(prefix: str, app: FastAPI) -> FastAPI:
    if prefix:
        app.servers = [{"url": prefix}]
        app.add_middleware(_PathPrefix, prefix=prefix)
    return app


class _PathPrefix:
    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self.app = app
        self.prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if "location" in headers:
                    # A redirect names the host as the proxy called it, which the client may not know.
                    target = urlsplit(headers["location"])._replace(scheme="", netloc="")
                    headers["location"] = self.prefix + target.geturl()
            await send(message)

        app, path = self.app, scope.get("path", "")
        if path == self.prefix:
            # The console's links are relative to a folder.
            app = RedirectResponse("/")
        elif path.startswith(f"{self.prefix}/"):
            scope["path"] = path.removeprefix(self.prefix)
            scope["raw_path"] = scope["raw_path"].removeprefix(self.prefix.encode())
        await app(scope, receive, sending)
