"""How the n documents of a block lie to one another. The n × n work runs on the task's device."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from labelplan_worker.ml.arrays import Array, largest, namespace, to_device, to_numpy
from labelplan_worker.ml.features import Features, Rows, Task, Vectors
from labelplan_worker.ml.linalg import directions, principal_axes, unit_rows
from labelplan_worker.ml.selectors.coverage.config import Config
from labelplan_worker.ml.text.weighting import document_frequencies

_ROWS = 256
_DENSE_TERMS = 2048


@dataclass(frozen=True)
class Geometry:
    kernel: Array
    """n × n, on the device: the similarity by which a classifier generalises."""
    neighbours: Rows
    """n × m: each document's most similar others, in no order."""
    similarities: Vectors
    """n × m, to those: the kernel plus the cosine of topics, which also joins texts that share no word."""
    kinship: Vectors
    """Each document's greatest kernel value with another."""
    topics: Vectors
    """n × t, centred: stand-ins for the labels that are not known yet."""


def measure(features: Features, task: Task, config: Config) -> Geometry:
    unit = directions(features.vectors)
    kernel = _gaussian(unit, task) if features.terms is None else _cosines(features.terms, task)
    unit = _components(unit, config.scales[-1])
    blended = unit_rows(np.hstack([unit_rows(unit[:, :width]) for width in config.scales]))
    if features.terms is not None and features.term_vectors is not None:
        static = directions(features.terms @ features.term_vectors)
        shares = np.sqrt([1 - config.static_share, config.static_share], dtype=np.float32)
        blended = unit_rows(np.hstack([shares[0] * blended, shares[1] * static]))
    blended = _components(blended, config.scales[-1])

    topics = unit_rows(blended[:, : config.topics])
    topics -= topics.mean(0)
    # Half whitened, so that a small topic counts for nearly as much as a large one.
    topics = _standardised(topics / np.sqrt(topics.std(0).clip(1e-3)))
    if features.terms is not None:
        # A label may also follow how much of some common wording a text has, as genre and tone do.
        wording = principal_axes(features.terms, config.topics).project(features.terms)
        topics = np.hstack([topics, config.wording_share**0.5 * _standardised(wording - wording.mean(0))])
    return Geometry(kernel, *_nearest(kernel, blended, config.facility_neighbours, task), topics)


def _components(vectors: Vectors, count: int) -> Vectors:
    return vectors @ principal_axes(vectors, min(count, vectors.shape[1])).axes


def _standardised(centred: Vectors) -> Vectors:
    """Scale to a mean squared length of 1."""
    mean_square = float(np.vecdot(centred, centred).mean())
    return np.asarray(centred / max(mean_square, 1e-6) ** 0.5)


def _gaussian(unit: Vectors, task: Task) -> Array:
    """A Gaussian kernel about as sharp as the cosine of terms. A zero vector resembles nothing."""
    points = to_device(unit, task.device)
    xp = namespace(points)
    filled = xp.astype(xp.any(points != 0, axis=1), xp.float32)
    kernel = points @ (3 * points.T)
    for start in range(0, len(unit), _ROWS):
        rows = slice(start, start + _ROWS)
        kernel[rows] = xp.exp(kernel[rows] - 3) * filled * filled[rows, None]
    return kernel


def _cosines(terms: csr_array, task: Task) -> Array:
    """A sparse product is slow on common terms, so those go through a dense one: on a device, most do."""
    frequencies = document_frequencies(terms)
    order = np.argsort(-frequencies, kind="stable")
    least = terms.shape[0] / (300 if task.device else 20)
    cut = min(_DENSE_TERMS, int((frequencies > least).sum()))
    common = to_device(terms[:, order[:cut]].toarray(), task.device)
    kernel = common @ namespace(common).asarray(common.T, copy=True, device=common.device)
    rare = terms[:, order[cut:]]
    by_term = rare.T.tocsr()
    for start in range(0, len(kernel), _ROWS):
        task.progress(0, task.size)
        rows = slice(start, start + _ROWS)
        kernel[rows] += to_device((rare[rows] @ by_term).toarray(), task.device)
    return kernel


def _nearest(kernel: Array, topics: Vectors, count: int, task: Task) -> tuple[Rows, Vectors, Vectors]:
    """`Geometry`'s neighbours, similarities and kinship."""
    xp, points = namespace(kernel), to_device(topics, task.device)
    everyone = xp.arange(len(kernel), device=kernel.device)
    own = kernel[everyone, everyone]
    # Standing for itself would reward an outlier, and says nothing of the documents left to classify.
    kernel[everyone, everyone] = -np.inf
    blocks = []
    for start in range(0, len(kernel), _ROWS):
        task.progress(0, task.size)
        rows = slice(start, start + _ROWS)
        similarities = (1.5 * points[rows]) @ points.T
        similarities += kernel[rows]
        neighbours = largest(similarities, min(count, len(kernel)))
        blocks.append((neighbours, xp.take_along_axis(similarities, neighbours, axis=1)))
    kinship = to_numpy(xp.max(kernel, axis=1))
    kernel[everyone, everyone] = own
    neighbours, similarities = (to_numpy(xp.concat(column)) for column in zip(*blocks, strict=True))
    return neighbours, similarities.clip(0), kinship.clip(0)
