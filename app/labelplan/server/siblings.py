"""Further API processes on the first one's listener. They only answer: all background work stays with it.

They share one socket with it, as their standard input. They send their wake-ups there, and stop when it ends.
"""

import logging
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from labelplan.core.runtime import Runtime
from labelplan.tables.jobs import QUEUES

log = logging.getLogger(__name__)


@contextmanager
def siblings(runtime: Runtime, listener: socket.socket, count: int) -> Iterator[Callable[[], None]]:
    """Yields a function that tells them to stop. The block's end waits until they have."""
    ours, theirs = socket.socketpair()
    stopping = Event()

    def keep_one_running() -> None:
        while not stopping.is_set():
            subprocess.run(
                [sys.executable, "-P", "-m", "labelplan.server.sibling", str(listener.fileno())],
                env={**os.environ, **runtime.settings.as_environment()},
                stdin=theirs.fileno(),
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
            if not stopping.wait(1):
                log.warning("an API process died; starting another")

    def relay_wakes() -> None:
        with ours:
            while wakes := ours.recv(4096):
                for index in wakes:
                    runtime.wake(QUEUES[index])

    def stop() -> None:
        stopping.set()
        with suppress(OSError):
            ours.shutdown(socket.SHUT_WR)

    keepers = [Thread(target=keep_one_running, daemon=True) for _ in range(count)]
    for thread in (*keepers, Thread(target=relay_wakes, daemon=True)):
        thread.start()
    with theirs:
        try:
            yield stop
        finally:
            stop()
            for keeper in keepers:
                keeper.join()


def follow_first(runtime: Runtime, on_end: Callable[[], object]) -> None:
    """This is a sibling's end of the socket."""
    first = socket.socket(fileno=os.dup(sys.stdin.fileno()))

    def wake(queue: str) -> None:
        with suppress(OSError):
            first.send(bytes([QUEUES.index(queue)]), socket.MSG_DONTWAIT)

    def follow() -> None:
        with suppress(OSError):
            first.recv(1)
        on_end()

    runtime.wake = wake
    Thread(target=follow, daemon=True).start()
