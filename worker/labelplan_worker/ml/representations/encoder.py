"""Pretrained sentence encoders, through sentence-transformers (Reimers and Gurevych 2019)."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from labelplan.errors import Unavailable
from labelplan_worker.ml.features import Progress, Vectors, ignore_progress

MAX_TOKENS = 1024
"""Tokens read from each text, about 700 English words. The rest is cut."""

_CHARACTERS_PER_TOKEN = 32  # Far above any language's; it bounds the work on an unbroken blob.
_TEXTS_AT_ONCE = 4096
_BATCH_TOKENS = {"cpu": 2048, "cuda": 65_536}


class Encoder:
    """A model from a hub or a folder, on a torch device (None is the CPU).

    A text longer than the model's window is encoded window by window, and the windows are averaged.
    """

    def __init__(
        self, model: str, device: str | None, max_tokens: int = MAX_TOKENS, precision: str | None = None
    ) -> None:
        kind = "cuda" if device and device.startswith("cuda") else "cpu"
        precision = precision or ("float16" if kind == "cuda" else "float32")
        self._model = _load(model, device or "cpu")
        self.revision: str = _cached_commit(model) or _digest(self._model)
        self._model.to(getattr(_torch(), precision))
        self._max_tokens = max_tokens
        self._batch_tokens = _BATCH_TOKENS[kind]
        # Averaged word vectors (GloVe) come with a plain word splitter, and have no window.
        self._subwords = getattr(self._model.tokenizer, "is_fast", False)
        self._window = max_tokens
        if self._subwords:
            self._window = self._model.max_seq_length - self._model.tokenizer.num_special_tokens_to_add()
        self.settings = f"{precision} window={self._window} max_tokens={max_tokens} pooling=1"

    def encode(
        self, texts: Sequence[str], progress: Progress = ignore_progress
    ) -> tuple[Vectors, NDArray[np.bool_]]:
        """N × d vectors, and for each text whether its end was cut."""
        vectors, cut = [], []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            group = texts[start : start + _TEXTS_AT_ONCE]

            def report(done: int, total: int, start: int = start, size: int = len(group)) -> None:
                progress(start + size * done // total, len(texts))

            split = [self._split(text) for text in group]
            windows = [window for windows, _ in split for window in windows]
            tokens = np.array([count for _, count in windows])
            encoded = self._encode_windows([text for text, _ in windows], tokens, report)
            vectors.append(_pool(encoded, tokens, np.array([len(windows) for windows, _ in split])))
            cut += [was_cut for _, was_cut in split]
        if not vectors:
            return self._run([""])[:0], np.empty(0, bool)
        return np.concatenate(vectors), np.array(cut)

    def _split(self, text: str) -> tuple[list[tuple[str, int]], bool]:
        """Windows as (text, tokens), broken between words, and whether anything was left over."""
        words = text.split(maxsplit=self._max_tokens)
        spaced = " ".join(words[: self._max_tokens])
        head = spaced[: self._max_tokens * _CHARACTERS_PER_TOKEN]
        spans = self._token_spans(head)
        cut = len(words) > self._max_tokens or len(spaced) > len(head) or len(spans) > self._max_tokens
        spans = spans[: self._max_tokens]
        windows, first = [], 0
        while first < len(spans):
            end = min(first + self._window, len(spans))
            if end < len(spans):
                breaks = range(end, first + self._window // 2, -1)
                end = next((at for at in breaks if head.startswith(" ", spans[at - 1][1])), end)
            windows.append((head[spans[first][0] : spans[end - 1][1]], end - first))
            first = end
        return windows or [("", 1)], cut

    def _token_spans(self, text: str) -> list[tuple[int, int]]:
        if not self._subwords:
            return [word.span() for word in re.finditer(r"\S+", text)]
        tokens = self._model.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, truncation=False, verbose=False
        )
        return list(tokens["offset_mapping"])

    def _encode_windows(self, windows: list[str], tokens: NDArray[np.int64], progress: Progress) -> Vectors:
        """Longest first, so that batches need little padding and a lack of memory shows at once."""
        order = np.argsort(-tokens, kind="stable")
        batches, done = [], 0
        while done < len(order):
            batch = order[done : done + max(1, self._batch_tokens // tokens[order[done]])]
            try:
                batches.append(self._run([windows[row] for row in batch]))
            except _torch().OutOfMemoryError:
                if len(batch) == 1:
                    raise Unavailable(
                        "The device has too little free memory to encode one text. "
                        "Stop the other programs that use it, or choose a smaller representation."
                    ) from None
                self._batch_tokens = int(len(batch) * tokens[batch[0]]) // 2
                continue
            done += len(batch)
            progress(int(tokens[order[:done]].sum()), int(tokens.sum()))
        return np.concatenate(batches)[np.argsort(order)]

    def _run(self, batch: list[str]) -> Vectors:
        encoded = self._model.encode(
            batch, batch_size=len(batch), convert_to_tensor=True, show_progress_bar=False
        )
        vectors = np.asarray(encoded.float().cpu(), np.float32)
        if not np.isfinite(vectors).all():
            raise Unavailable(
                "The model gave vectors that are not finite, as some do in half precision. The operator can "
                "map this representation to another model, or run the worker without a GPU."
            )
        return vectors


def _pool(encoded: Vectors, tokens: NDArray[np.int64], windows: NDArray[np.int64]) -> Vectors:
    """Each text's token-weighted mean window, at the windows' mean length: long texts do not shrink."""
    starts = np.cumsum(windows) - windows
    weights = tokens / np.repeat(np.add.reduceat(tokens, starts), windows)
    means = np.add.reduceat(encoded * weights[:, None], starts)
    lengths = np.add.reduceat(np.linalg.norm(encoded, axis=1) * weights, starts)
    scale = lengths / np.maximum(np.linalg.norm(means, axis=1), 1e-30)
    return np.asarray(means * scale[:, None], np.float32)


def _torch() -> Any:
    import torch

    return torch


def _load(model: str, device: str) -> Any:
    # Read on import. Without it the hub's client makes requests of its own besides the download.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise Unavailable(
            "This worker cannot run pretrained encoders. In the checkout, run: pip install '.[neural]'"
        ) from None
    # The hub is asked only if the cache lacks the model, or part of it, which shows as many kinds of error.
    with suppress(Exception):
        return SentenceTransformer(model, device=device, trust_remote_code=False, local_files_only=True)
    try:
        return SentenceTransformer(
            model, device=device, trust_remote_code=False, local_files_only=Path(model).is_dir()
        )
    except (OSError, ValueError) as error:
        raise Unavailable(
            f"The model {model} could not be loaded ({type(error).__name__}). The operator can let the "
            "worker reach the model hub, or map this representation to a folder that holds the model. "
            "The representation lsa needs no model."
        ) from error


def _cached_commit(model: str) -> str | None:
    """The hub's commit, read from the cache, so that it is the same online and offline."""
    from huggingface_hub import try_to_load_from_cache

    file = None if Path(model).is_dir() else try_to_load_from_cache(model, "modules.json")
    return Path(file).parent.name if isinstance(file, str) else None


def _digest(model: Any) -> str:
    """Stands in for the hub's commit where there is none, as for a folder."""
    digest = xxhash.xxh3_128(str(model).encode())
    for weights in model.state_dict().values():
        digest.update(weights.float().cpu().contiguous().numpy())
    return f"weights-{digest.hexdigest()}"
