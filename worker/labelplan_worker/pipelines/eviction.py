"""Keeps a folder of the corpus's cache from growing without end."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from labelplan_worker.runtime.attempt import Attempt


def cached_recent(job: Attempt, name: str, build: Callable[[Path], object], kept: int) -> Path:
    """Like `job.cached`, but only the `kept` most recently used entries of the folder stay."""
    # Another worker may be evicting at the same time.
    with suppress(FileNotFoundError):
        os.utime(job.cache / name)
    entry = job.cached(name, build)
    with suppress(FileNotFoundError):
        others = sorted(set(entry.parent.iterdir()) - {entry}, key=lambda each: -each.stat().st_mtime)
        for old in others[kept - 1 :]:
            old.rename(job.scratch / old.name)
    return entry
