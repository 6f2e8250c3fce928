"""Strata by topic: k-means on a pool of the population, then every document to its nearest centre."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.samples.schemas import ByClusters
from labelplan.features.samples.strata import Partition
from labelplan.kit.hashing import hashed_order
from labelplan.tables.base import Json
from labelplan_worker.ml.features import Rows, Vectors
from labelplan_worker.ml.linalg import unit_rows
from labelplan_worker.ml.text.counts import count_words
from labelplan_worker.ml.text.weighting import TfIdf, document_frequencies
from labelplan_worker.ml.threads import map_ahead
from labelplan_worker.pipelines.representation import represent
from labelplan_worker.runtime.attempt import Attempt

POOL = 10_000
_MOST_WHILE_SHORT = 2_000
_VECTORS_HELD = 100_000
_MAX_TERMS = 50_000
_TERMS_SHOWN, _TEXTS_READ, _CHARACTERS_READ = 6, 100, 3_000


def by_clusters(job: Attempt, snapshot: Snapshot, rows: Rows, wanted: ByClusters) -> Partition:
    """Cluster 1 is the largest. Documents with nothing to cluster on are a stratum of their own."""
    name = wanted.representation or "lsa"
    has_content = (snapshot.has_vector() if name == "supplied" else snapshot.text_hashes != NO_TEXT)[rows]
    members, stratum_of = rows[has_content], np.full(len(rows), wanted.clusters)
    strata: list[Json] = [{"name": f"cluster {number + 1}"} for number in range(wanted.clusters)]
    if len(members) > _MOST_WHILE_SHORT:
        job.expect_long_work()
    if len(members):
        pool = hashed_order(snapshot.ids_at(members), "clusters")[:POOL]
        assign = _by_terms if name == "lsa" else _by_vectors
        clusters = assign(job, snapshot, members, pool, name, min(wanted.clusters, len(pool)))
        largest_first = np.argsort(-np.bincount(clusters), kind="stable")
        stratum_of[has_content] = clusters = np.argsort(largest_first)[clusters]
        for stratum, terms in zip(
            strata, _telling_words(snapshot, members[pool], clusters[pool]), strict=False
        ):
            stratum["terms"] = terms
    return Partition.of([*strata, {"name": "(no vector)" if name == "supplied" else "(no text)"}], stratum_of)


def _by_vectors(job: Attempt, snapshot: Snapshot, rows: Rows, pool: Rows, name: str, count: int) -> Rows:
    def directions(some: Rows) -> Vectors:
        vectors = represent(job, snapshot, some, name).features.vectors
        return unit_rows(vectors / np.abs(vectors).max(initial=1e-30))

    model = _k_means(directions(rows[pool]), count)
    batches = np.array_split(rows, 1 + len(rows) // _VECTORS_HELD)
    return np.concatenate([model.predict(directions(batch)) for batch in batches], dtype=np.int64)


def _by_terms(job: Attempt, snapshot: Snapshot, rows: Rows, pool: Rows, name: str, count: int) -> Rows:
    """Only the pool gets vectors. The rest meet the centres as weighted terms, a batch at a time."""
    clusters = _k_means(represent(job, snapshot, rows[pool], name).features.vectors, count).labels_
    if len(pool) == len(rows):
        return np.asarray(clusters[np.argsort(pool)], np.int64)
    progress = job.stage("clustering")
    counts = count_words(snapshot.texts(rows[pool]))
    tfidf = TfIdf.fit(counts, _MAX_TERMS)
    membership = csr_array((np.ones(len(pool), np.float32), (clusters, np.arange(len(pool)))))
    sums = (membership @ tfidf.weigh(counts)).toarray()
    centres = np.ascontiguousarray(unit_rows(sums).T)
    nearest, done = np.empty(len(rows), np.int64), 0
    batches = snapshot.text_batches(rows)
    for cosines in map_ahead(lambda texts: tfidf.weigh(count_words(texts)) @ centres, batches):
        nearest[done : done + len(cosines)] = cosines.argmax(axis=1)
        done += len(cosines)
        progress(done, len(rows))
    return nearest


def _k_means(vectors: Vectors, count: int) -> KMeans:
    # Copies can leave fewer distinct points than clusters. The empty clusters are dropped later.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(count, n_init=5 if count <= 30 else 1, max_iter=50, random_state=0).fit(vectors)


def _telling_words(snapshot: Snapshot, rows: Rows, clusters: Rows) -> list[list[str]]:
    """For each cluster, the words whose share of its documents most exceeds their share of all."""
    read = np.concatenate([np.flatnonzero(clusters == each)[:_TEXTS_READ] for each in np.unique(clusters)])
    counts = count_words(snapshot.texts(rows[read], _CHARACTERS_READ))
    words = counts.words.to_pylist()
    readable = np.array([_is_readable(word) for word in words], bool)
    overall = document_frequencies(counts.matrix) / len(read)
    shown = []
    for cluster in range(clusters.max() + 1):
        members = counts.matrix[clusters[read] == cluster]
        frequencies = document_frequencies(members)
        excess = (frequencies / max(1, members.shape[0]) - overall) * (readable & (frequencies > 1))
        best = np.argsort(-excess, kind="stable")[:_TERMS_SHOWN]
        shown.append([words[index] for index in best if excess[index] > 0])
    return shown


def _is_readable(word: str) -> bool:
    shortest = 3 if word.isascii() else 2
    return shortest <= len(word) <= 20 and word not in ENGLISH_STOP_WORDS and not any(map(str.isdigit, word))
