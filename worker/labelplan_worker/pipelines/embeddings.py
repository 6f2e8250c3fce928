"""A pretrained encoder's vectors, cached in shards by text, model revision and settings.

So a retry resumes, an added volume embeds only its own texts, and several workers can share the shards.
"""

from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from labelplan.errors import Conflict
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.selections.params import EmbeddingParams
from labelplan_worker.ml.features import Progress, Rows, Vectors
from labelplan_worker.ml.representations.encoder import Encoder
from labelplan_worker.runtime.attempt import Attempt, StartAgain
from labelplan_worker.runtime.subjobs import share

SHARD_SIZE = 512
load_encoder = lru_cache(maxsize=1)(Encoder)


@dataclass(frozen=True)
class Embedded:
    vectors: Vectors
    cut: NDArray[np.bool_]
    revision: str


def _folder_name(model: str, encoder: Encoder) -> str:
    return "embedded-" + sha256(f"{model}\n{encoder.revision}\n{encoder.settings}".encode()).hexdigest()[:24]


def embed(job: Attempt, snapshot: Snapshot, rows: Rows, model: str) -> Embedded:
    job.stage("loading the model")
    encoder = load_encoder(model, job.device)
    folder = job.shared(_folder_name(model, encoder))
    hashes, first, indices = np.unique(snapshot.text_hashes[rows], return_index=True, return_inverse=True)
    # Neighbours in the corpus, so that a shard reads few row groups.
    missing = np.sort(rows[first[~np.isin(hashes, _hashes_in(folder))]])
    shards = [
        EmbeddingParams(version=snapshot.version, model=model, folder=folder.name, rows=shard.tolist())
        for shard in np.split(missing, range(SHARD_SIZE, len(missing), SHARD_SIZE))
    ]
    report = job.stage("embedding")
    if len(shards) > 1:
        share(job, shards, lambda done, _: report(done * SHARD_SIZE, len(missing)))
    elif len(missing):
        embed_shard(job, snapshot, missing, model, folder.name, report)
    vectors, cut = _gather(job.shared(folder.name), hashes)
    return Embedded(vectors[indices], cut[indices], encoder.revision)


def embed_shard(
    job: Attempt, snapshot: Snapshot, rows: Rows, model: str, folder: str, progress: Progress
) -> None:
    encoder = load_encoder(model, job.device)
    if _folder_name(model, encoder) != folder:
        raise Conflict(
            "Two workers of the `gpu` queue differ in the model's revision or in their device, so their "
            "vectors cannot be mixed. Give them all the same model files and kind of device."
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
