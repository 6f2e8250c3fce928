"""A task that repeats in a thread."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

log = logging.getLogger(__name__)


@contextmanager
def every(seconds: float, task: Callable[[], object]) -> Iterator[None]:
    """Runs the task after each interval until the block ends. A failure is only logged."""
    ended = Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            try:
                task()
            except Exception:
                log.warning("a periodic task failed", exc_info=True)

    Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
