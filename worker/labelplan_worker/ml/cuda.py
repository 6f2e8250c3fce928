"""The GPU: choosing a card, trying it, and telling a shortage of memory from a broken context."""

import fcntl
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import CDLL
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

_VISIBLE = "CUDA_VISIBLE_DEVICES"
# Torch's allocator, the CUDA runtime, and cuBLAS or cuDNN each have their own words for it.
_SHORTAGE = re.compile(r"CUDA (error: )?out of memory|_STATUS_ALLOC_FAILED")


class Trial(NamedTuple):
    status: Literal["ready", "absent", "unusable"]
    detail: str


def try_device() -> Trial:
    """Runs a kernel, since torch calls a card available even if it has no code for it."""
    try:
        # The driver comes first, so that a machine without one does not wait for torch to load.
        CDLL("libcuda.so.1")
    except OSError:
        return Trial("absent", "There is no NVIDIA driver.")
    try:
        import torch
    except ImportError:
        return Trial("absent", "Torch is not installed. It comes with the `neural` extra.")
    if torch.version.cuda is None:
        return Trial("absent", "This build of torch has no CUDA.")
    # Torch counts through the management library, which also sees a card whose driver is too old.
    if not torch.cuda.device_count():
        return Trial("absent", "No card is visible to this worker.")
    try:
        _run_kernel()
    except Exception as error:
        # No document has been read yet, so the message can quote none.
        cause = str(error).strip().partition("\n")[0]
        return Trial(
            "unusable",
            f"Torch {torch.__version__}, built for CUDA {torch.version.cuda}, cannot run on the card, so the "
            f"worker uses its CPU. Update the driver, install a build of torch that suits the card, or set "
            f"{_VISIBLE}=-1 to do without it. Torch said: {cause}",
        )
    return Trial("ready", f"{torch.cuda.get_device_name()}, with CUDA {torch.version.cuda}.")


def _run_kernel() -> None:
    import torch

    ones = torch.ones(8, 8, dtype=torch.float16, device="cuda")
    (ones @ ones).sum().item()


def is_shortage(error: BaseException) -> bool:
    if not isinstance(error, RuntimeError):
        return False
    return type(error).__name__ == "OutOfMemoryError" or bool(_SHORTAGE.search(str(error)))


def is_broken() -> bool:
    """After some errors, such as an illegal address, every CUDA call fails until the process ends."""
    try:
        _run_kernel()
    except RuntimeError as error:
        return not is_shortage(error)
    return False


@contextmanager
def own_card(locks: Path) -> Iterator[None]:
    """Hides all cards but one from this process and its children, unless the operator has chosen.

    Workers that share the folder of locks take a card each, and double up only when none is left.
    """
    cards = [] if _VISIBLE in os.environ else _cards()
    if not cards:
        yield
        return
    locks.mkdir(exist_ok=True)
    for turn in count():
        for card in cards:
            with (locks / f"{card}.{turn}").open("w") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                os.environ[_VISIBLE] = card
                yield
                return


def _cards() -> list[str]:
    """Their UUIDs, which differ between machines. To ask torch would fix the visible cards for good."""
    if program := shutil.which("nvidia-smi"):
        with suppress(subprocess.SubprocessError):
            query = [program, "--query-gpu=uuid", "--format=csv,noheader"]
            return re.findall(r"GPU-[\w-]+", subprocess.check_output(query, text=True, timeout=30))
    return []
