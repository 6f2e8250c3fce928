"""Pretrained sentence encoders, through sentence-transformers (Reimers and Gurevych 2019)."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from labelplan.errors import Unavailable
from labelplan_worker.ml import cuda
from labelplan_worker.ml.features import Progress, Vectors, ignore_progress

MAX_TOKENS = 1024
"""Tokens read from each text, about 700 English words. The rest is cut."""

_CHARACTERS_PER_TOKEN = 32  # Far above any language's; it bounds the work on an unbroken blob.
_TEXTS_AT_ONCE = 4096
_TOKENIZED_AT_ONCE = 256
_BATCH_TOKENS = {"cpu": 2048, "cuda": 65_536}
_BATCHES_BEFORE_GROWTH = 8

_Span = tuple[int, int]
_Split = tuple[list[tuple[str, int]], bool]
"""A text's windows as (text, tokens), and whether anything was left over."""


class Encoder:
    """A model from a hub or a folder, on a torch device (None is the CPU).

    A text longer than the model's window is encoded window by window, and the windows are averaged.
    """

    def __init__(
        self, model: str, device: str | None, max_tokens: int = MAX_TOKENS, precision: str | None = None
    ) -> None:
        kind = "cuda" if device and device.startswith("cuda") else "cpu"
        precision = precision or default_precision(device)
        # It loads on the CPU, so that the device never holds it in full precision.
        self._model = _load(model)
        self.revision: str = _cached_commit(model) or _digest(self._model)
        self._model.to(getattr(_torch(), precision)).to(device or "cpu")
        self._max_tokens = max_tokens
        self._batch_size = _BatchSize(_BATCH_TOKENS[kind])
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

            split = list(self._split(group))
            windows = [window for windows, _ in split for window in windows]
            tokens = np.array([count for _, count in windows])
            encoded = self._encode_windows([text for text, _ in windows], tokens, report)
            vectors.append(_pool(encoded, tokens, np.array([len(windows) for windows, _ in split])))
            cut += [was_cut for _, was_cut in split]
        if not vectors:
            return self._run([""])[:0], np.empty(0, bool)
        return np.concatenate(vectors), np.array(cut)

    def _split(self, texts: Sequence[str]) -> Iterator[_Split]:
        for start in range(0, len(texts), _TOKENIZED_AT_ONCE):
            heads = [self._head(text) for text in texts[start : start + _TOKENIZED_AT_ONCE]]
            tokenized = self._tokenize([head for head, _ in heads])
            for (head, was_cut), (count, span) in zip(heads, tokenized, strict=True):
                windows = self._windows(head, min(count, self._max_tokens), span)
                yield windows or [("", 1)], was_cut or count > self._max_tokens

    def _head(self, text: str) -> tuple[str, bool]:
        """As much of the text as could be read, with single spaces, and whether that is less than all."""
        words = text.split(maxsplit=self._max_tokens)
        spaced = " ".join(words[: self._max_tokens])
        head = spaced[: self._max_tokens * _CHARACTERS_PER_TOKEN]
        return head, len(words) > self._max_tokens or len(spaced) > len(head)

    def _tokenize(self, texts: list[str]) -> list[tuple[int, Callable[[int], _Span]]]:
        """Each text's number of tokens, and a function that gives a token's place in it."""
        if not self._subwords:
            words = ([word.span() for word in re.finditer(r"\S+", text)] for text in texts)
            return [(len(spans), spans.__getitem__) for spans in words]
        # The Rust tokenizer works on every core, and makes Python objects only of the spans asked for.
        # The model sets its truncation and padding again for each batch.
        tokenizer = self._model.tokenizer.backend_tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
        return [(len(each), each.token_to_chars) for each in encodings]

    def _windows(self, text: str, count: int, span: Callable[[int], _Span]) -> list[tuple[str, int]]:
        """Windows over the first `count` tokens, broken between words."""
        windows, first = [], 0
        while first < count:
            end = min(first + self._window, count)
            if end < count:
                breaks = range(end, first + self._window // 2, -1)
                end = next((at for at in breaks if text.startswith(" ", span(at - 1)[1])), end)
            windows.append((text[span(first)[0] : span(end - 1)[1]], end - first))
            first = end
        return windows

    def _encode_windows(self, windows: list[str], tokens: NDArray[np.int64], progress: Progress) -> Vectors:
        """Longest first, so that batches need little padding and a lack of memory shows at once."""
        order = np.argsort(-tokens, kind="stable")
        batches, done = [], 0
        while done < len(order):
            batch = order[done : done + max(1, self._batch_size.tokens // tokens[order[done]])]
            try:
                batches.append(self._run([windows[row] for row in batch]))
            except RuntimeError as error:
                if not cuda.is_shortage(error):
                    raise
                if len(batch) == 1:
                    raise Unavailable(
                        "The device has too little free memory to encode one text. "
                        "Stop the other programs that use it, or choose a smaller representation."
                    ) from None
                self._batch_size.shrink(int(len(batch) * tokens[batch[0]]))
                continue
            self._batch_size.recover()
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


class _BatchSize:
    """It halves when memory runs short, and doubles again after a few batches, since a shortage may pass."""

    def __init__(self, most_tokens: int) -> None:
        self.tokens = self._most_tokens = most_tokens
        self._successes = 0

    def shrink(self, failed_tokens: int) -> None:
        self.tokens = max(1, failed_tokens // 2)
        self._successes = 0

    def recover(self) -> None:
        self._successes += 1
        if self._successes % _BATCHES_BEFORE_GROWTH == 0:
            self.tokens = min(2 * self.tokens, self._most_tokens)


def default_precision(device: str | None) -> str:
    return "float16" if device and device.startswith("cuda") else "float32"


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


def _load(model: str) -> Any:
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
        return SentenceTransformer(model, device="cpu", trust_remote_code=False, local_files_only=True)
    try:
        return SentenceTransformer(
            model, device="cpu", trust_remote_code=False, local_files_only=Path(model).is_dir()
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
