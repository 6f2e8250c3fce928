import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from labelplan_worker.ml.features import Features, Task
from labelplan_worker.ml.selectors import kmeans


def blobs(sizes):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    return (100 * np.eye(len(sizes))[groups] + rng.normal(size=(len(groups), len(sizes)))).astype(
        "f4"
    ), groups


def test_picks_are_those_of_lloyds_algorithm_from_the_same_start(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(400, 5)).astype(np.float32)
    monkeypatch.setattr(kmeans, "_seed_centres", lambda points, *_: points.vectors[:12])
    centres, clusters = vectors[:12], None
    while not np.array_equal(clusters, clusters := cdist(vectors, centres).argmin(axis=1)):
        centres = np.array([vectors[clusters == name].mean(axis=0) for name in range(12)])
    nearest = np.where(clusters[:, None] == np.arange(12), cdist(vectors, centres), np.inf).argmin(axis=0)
    expected = nearest[np.argsort(-np.bincount(clusters), kind="stable")]
    assert kmeans.select(Features(vectors), Task(12)).tolist() == expected.tolist()


def test_picks_cover_as_well_as_scikit_learns():
    vectors = np.random.default_rng(1).standard_t(5, size=(2000, 6)).astype(np.float32)
    theirs = cdist(KMeans(100, random_state=0).fit(vectors).cluster_centers_, vectors).argmin(axis=1)
    ours = kmeans.select(Features(vectors), Task(100))
    costs = [cdist(vectors, vectors[picks], "sqeuclidean").min(axis=1).mean() for picks in (ours, theirs)]
    assert costs[0] < 1.05 * costs[1]


def test_each_group_gives_one_pick_and_the_largest_comes_first():
    vectors, groups = blobs([10, 80, 30, 50])
    assert groups[kmeans.select(Features(vectors + 1e4), Task(4))].tolist() == [1, 3, 2, 0]


def test_groups_with_a_labeled_document_are_passed_over():
    vectors, groups = blobs([10, 80, 30, 50])
    picks = kmeans.select(Features(vectors), Task(2, labeled=np.array([20, 150])))
    assert groups[picks].tolist() == [2, 0]
