"""One kernel for numpy and torch: move arrays to the task's device, compute through `xp`, bring them back."""

from typing import Any

import array_api_compat
import numpy as np
from numpy.typing import NDArray

Array = Any
"""A numpy array or a torch tensor. Kernels use only what the array API standard gives both."""


def to_device(array: NDArray[Any], device: str | None) -> Array:
    """The array itself if `device` is None, else a torch tensor there. It may share memory: do not write."""
    if device is None:
        return array
    import torch

    return torch.asarray(np.require(array, requirements=["C", "W"]), device=device)


def to_numpy(array: Array) -> NDArray[Any]:
    return np.asarray(array_api_compat.to_device(array, "cpu"))


def namespace(array: Array) -> Any:
    """The array API functions for this kind of array, by convention called `xp`."""
    return array_api_compat.array_namespace(array)


def largest(rows: Array, count: int) -> Array:
    """The columns of each row's `count` largest values, in no order. The array API has no such function."""
    if isinstance(rows, np.ndarray):
        return np.argpartition(rows, -count, axis=1)[:, -count:].copy()
    return rows.topk(count, sorted=False).indices
