"""The process that `labelplan.server.siblings` starts."""

import gc
import socket
import sys

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.kit import logs
from labelplan.server.serving import api_server
from labelplan.server.siblings import follow_first


def main(descriptor: str) -> None:
    runtime = Runtime(Settings())
    logs.configure(runtime.settings.log_level)
    with api_server(runtime) as server:
        follow_first(runtime, server.stop)
        gc.freeze()
        server.run([socket.socket(fileno=int(descriptor))])


if __name__ == "__main__":
    main(*sys.argv[1:])
