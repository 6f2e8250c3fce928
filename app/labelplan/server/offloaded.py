"""The process that `labelplan.http.offload` starts. It ends when its standard input closes."""

import os
import socket
import sys
from pathlib import Path
from threading import Thread

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.core.stores import remove
from labelplan.kit import logs
from labelplan.server.app import create_app
from labelplan.server.serving import HttpServer


def _follow_parent(socket_folder: Path) -> None:
    os.read(sys.stdin.fileno(), 1)
    remove(socket_folder)
    os._exit(0)


def main(descriptor: str) -> None:
    settings = Settings()
    # The parent logs each request.
    logs.configure("warning" if settings.log_level == "info" else settings.log_level)
    listener = socket.socket(fileno=int(descriptor))
    Thread(target=_follow_parent, args=(Path(listener.getsockname()).parent,), daemon=True).start()
    HttpServer(create_app(Runtime(settings), is_child=True)).run([listener])


if __name__ == "__main__":
    main(*sys.argv[1:])
