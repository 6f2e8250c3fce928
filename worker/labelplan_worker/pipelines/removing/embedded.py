"""Carries the other documents' embeddings into the next cache, since computing them again can take hours."""

from functools import partial
from pathlib import Path

import numpy as np

from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan_worker.runtime.attempt import Attempt


def set_aside(job: Attempt, snapshot: Snapshot, stored: Rows) -> list[Path]:
    """Copies each shard into the scratch folder, without the texts of these stored rows."""
    blobs = job.runtime.blobs
    models = [name for name in blobs.store.names(blobs.key(job.cache)) if name.startswith("embedded-")]
    if not models:
        return []
    removed = snapshot.stored_column("text_hash", stored).to_numpy()
    shards = [shard for model in models for shard in job.shared(model).glob("*")]
    progress = job.stage("keeping embeddings")
    copies = []
    for number, shard in enumerate(shards):
        progress(number, len(shards))
        is_kept = np.isin(np.load(shard / "hashes.npy"), removed, invert=True)
        if is_kept.any():
            copies.append(job.scratch / shard.parent.name / shard.name)
            for folder in (copies[-1].parent, copies[-1]):
                folder.mkdir(exist_ok=True)
            for file in shard.glob("*.npy"):
                np.save(copies[-1] / file.name, np.load(file)[is_kept])
    return copies


def carry_over(job: Attempt, copies: list[Path]) -> None:
    job.begin()
    for copy in copies:
        job.cached(f"{copy.parent.name}/{copy.name}", partial(_move_files, copy), shared=True)


def _move_files(source: Path, target: Path) -> None:
    for file in source.iterdir():
        file.rename(target / file.name)
