"""A pretrained encoder's vectors, cached in shards by text, model revision and settings.

So a retry resumes, an added volume embeds only its own texts, and several workers can share the shards.
"""

import gc
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelplan.errors import Conflict
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.selections.params import EmbeddingParams
from labelplan_worker.ml.features import Progress, Rows, Vectors
from labelplan_worker.ml.representations.encoder import Encoder, default_precision
from labelplan_worker.runtime.attempt import Attempt, StartAgain
from labelplan_worker.runtime.subjobs import share

SHARD_SIZE = 512
_loaded: dict[tuple[str, str | None, str], Encoder] = {}


@dataclass(frozen=True)
class Embedded:
    vectors: Vectors
    cut: NDArray[np.bool_]
    revision: str


def load_encoder(model: str, device: str | None, precision: str | None = None) -> Encoder:
    """A worker holds one model. It lets go of it before it loads another, so that both need not fit."""
    key = model, device, precision or default_precision(device)
    if key not in _loaded:
        _loaded.clear()
        gc.collect()
        _loaded[key] = Encoder(model, device, precision=precision)
    return _loaded[key]


def _folder_name(model: str, encoder: Encoder) -> str:
    return "embedded-" + sha256(f"{model}\n{encoder.revision}\n{encoder.settings}".encode()).hexdigest()[:24]


def embed(job: Attempt, snapshot: Snapshot, rows: Rows, model: str) -> Embedded:
    job.stage("loading the model")
    encoder = load_encoder(model, job.device)
    folder = job.shared(_folder_name(model, encoder))
    hashes, first, indices = np.unique(snapshot.text_hashes[rows], return_index=True, return_inverse=True)
    # Neighbours in the corpus, so that a shard reads few row groups.
    missing = np.sort(rows[first[~np.isin(hashes, _hashes_in(folder))]])
    whole: dict[str, Any] = {"version": snapshot.version, "model": model, "folder": folder.name}
    shards = [
        EmbeddingParams(**whole, precision=default_precision(job.device), rows=shard.tolist())
        for shard in np.split(missing, range(SHARD_SIZE, len(missing), SHARD_SIZE))
    ]
    if len(missing):
        job.expect_long_work()
    report = job.stage("embedding")
    if len(shards) > 1:
        share(job, shards, lambda done, _: report(done * SHARD_SIZE, len(missing)))
    elif len(missing):
        embed_shard(job, snapshot, shards[0], report)
    vectors, cut = _gather(job.shared(folder.name), hashes)
    return Embedded(vectors[indices], cut[indices], encoder.revision)


def embed_shard(job: Attempt, snapshot: Snapshot, params: EmbeddingParams, progress: Progress) -> None:
    rows, folder = np.array(params.rows), params.folder
    encoder = load_encoder(params.model, job.device, params.precision)
    if _folder_name(params.model, encoder) != folder:
        raise Conflict(
            "Two workers of the `gpu` queue differ in the model's revision, so their vectors cannot be "
            "mixed. Give them all the same model files."
        )
    hashes = snapshot.column("text_hash", rows).to_numpy()

    def build(shard: Path) -> None:
        vectors, cut = encoder.encode(snapshot.texts(rows), progress)
        for name, values in {"hashes": hashes, "vectors": vectors, "cut": cut}.items():
            np.save(shard / f"{name}.npy", values)

    job.cached(f"{folder}/{sha256(hashes.tobytes()).hexdigest()[:24]}", build, shared=True)


def _hashes_in(folder: Path) -> NDArray[np.uint64]:
    held = [np.load(shard / "hashes.npy") for shard in folder.glob("*")]
    return np.concatenate([np.empty(0, np.uint64), *held])


def _gather(folder: Path, hashes: NDArray[np.uint64]) -> tuple[Vectors, NDArray[np.bool_]]:
    """For ascending `hashes`."""
    shards = sorted(folder.glob("*"))
    if not np.isin(hashes, _hashes_in(folder)).all():
        # The cache was discarded meanwhile, so later shards went to the next one.
        raise StartAgain
    width = np.load(shards[0] / "vectors.npy", mmap_mode="r").shape[1]
    vectors, cut = np.empty((len(hashes), width), np.float32), np.empty(len(hashes), bool)
    for shard in shards:
        held = np.load(shard / "hashes.npy")
        indices = np.searchsorted(hashes, held).clip(max=len(hashes) - 1)
        wanted = hashes[indices] == held
        if wanted.any():
            vectors[indices[wanted]] = np.load(shard / "vectors.npy")[wanted]
            cut[indices[wanted]] = np.load(shard / "cut.npy")[wanted]
    return vectors, cut
