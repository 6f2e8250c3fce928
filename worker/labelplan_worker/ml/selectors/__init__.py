"""One module a method, each with `select(features, task)`."""

import logging
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

from labelplan_worker.ml.features import Features, Rows, Task

log = logging.getLogger(__name__)


def select(method: str, features: Features, task: Task) -> Rows:
    """Kernels work in small blocks, so a device runs out only if the vectors do not fit. Numpy takes over."""
    kernel: Callable[[Features, Task], Rows] = import_module(f"{__name__}.{method}").select
    if task.device:
        import torch

        try:
            return kernel(features, task)
        except torch.OutOfMemoryError:
            log.warning("the vectors do not fit on the device; selecting on the CPU")
    return kernel(features, replace(task, device=None))
