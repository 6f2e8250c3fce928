"""Rows of a corpus as features, under any representation's name, through the corpus's cache."""

import os
from contextlib import suppress
from dataclasses import dataclass, fields
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from labelplan import __version__
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.selections.catalog import model_of
from labelplan_worker.ml.features import Features, Fit, Rows
from labelplan_worker.ml.representations import hybrid
from labelplan_worker.pipelines.embeddings import embed
from labelplan_worker.runtime.attempt import Attempt

_FITS_KEPT = 12


@dataclass(frozen=True)
class Represented:
    features: Features
    model: str | None = None
    model_revision: str | None = None
    share_cut: float | None = None


def represent(
    job: Attempt, snapshot: Snapshot, rows: Rows, name: str, dimensions: int | None = None
) -> Represented:
    """Features in the order of `rows`. For `supplied`, every row must have a vector."""
    if name == "supplied":
        return Represented(Features(snapshot.vectors(rows)))
    model = model_of(job.settings, name)
    if model is None:
        return Represented(_fitted(job, snapshot, rows, name, dimensions))
    embedded = embed(job, snapshot, rows, model)
    features = Features(embedded.vectors)
    if name == "hybrid":
        features = hybrid.join(_fitted(job, snapshot, rows, "lsa", dimensions), embedded.vectors)
    return Represented(features, model, embedded.revision, float(embedded.cut.mean()))


def _fitted(job: Attempt, snapshot: Snapshot, rows: Rows, name: str, dimensions: int | None) -> Features:
    # Fitted in the order of the texts' hashes, so that neither row order nor a seed changes the result.
    order = np.argsort(snapshot.text_hashes[rows], kind="stable")
    key = sha256(f"{name} {dimensions} {__version__}".encode() + snapshot.text_hashes[rows[order]].tobytes())
    entry = f"fitted/{key.hexdigest()[:24]}"
    with suppress(FileNotFoundError):
        os.utime(job.cache / entry)
        return _load(job.cache / entry / "features.npz").take(np.argsort(order))
    fit = Fit(dimensions, job.stage("representing"))
    kernel = import_module(f"labelplan_worker.ml.representations.{name}")
    features: Features = kernel.represent(snapshot.texts(rows[order]), fit)
    _evict_old_fits(job, job.cached(entry, lambda folder: _save(features, folder / "features.npz")).parent)
    return features.take(np.argsort(order))


def _save(features: Features, file: Path) -> None:
    arrays: dict[str, Any] = {}
    for name in (field.name for field in fields(Features)):
        value = getattr(features, name)
        if sparse.issparse(value):
            arrays |= {
                f"{name}.{part}": getattr(value, part) for part in ("data", "indices", "indptr", "shape")
            }
        elif value is not None:
            arrays[name] = value
    np.savez(file, **arrays)


def _load(file: Path) -> Features:
    with np.load(file) as stored:
        values = {name: stored[name] for name in stored if "." not in name}
        for name in {name.partition(".")[0] for name in stored if "." in name}:
            parts = tuple(stored[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
            values[name] = sparse.csr_array(parts, tuple(stored[f"{name}.shape"]))
    return Features(**values)


def _evict_old_fits(job: Attempt, folder: Path) -> None:
    """Each new seed on a large corpus makes a new pool, so these would pile up."""
    with suppress(FileNotFoundError):
        for old in sorted(folder.iterdir(), key=lambda entry: -entry.stat().st_mtime)[_FITS_KEPT:]:
            old.rename(job.scratch / old.name)
