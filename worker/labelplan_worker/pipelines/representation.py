"""Rows of a corpus as features, under any representation's name, through the corpus's cache."""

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
from labelplan_worker.ml.selectors.coverage.config import CONFIG
from labelplan_worker.pipelines.embeddings import embed
from labelplan_worker.pipelines.eviction import cached_recent
from labelplan_worker.runtime.attempt import Attempt

_FITS_KEPT = 12
"""Each new seed on a large corpus makes a new pool, so fits would pile up."""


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
    kernel = import_module(f"labelplan_worker.ml.representations.{name}")
    constants = {key: value for key, value in vars(kernel).items() if key.isupper()}
    key = sha256(f"{name} {dimensions} {__version__} {CONFIG} {constants}".encode())
    key.update(snapshot.text_hashes[rows[order]].tobytes())

    def build(folder: Path) -> None:
        if name != "lsa":
            job.expect_long_work()
        fit = Fit(dimensions, job.stage("representing"))
        _save(kernel.represent(snapshot.texts(rows[order]), fit), folder / "features.npz")

    folder = cached_recent(job, f"fitted/{key.hexdigest()[:24]}", build, _FITS_KEPT)
    return _load(folder / "features.npz").take(np.argsort(order))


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
