import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import random_array

from labelplan_worker.ml.features import Features, Fit, Task
from labelplan_worker.ml.linalg import directions
from labelplan_worker.ml.representations import lsa
from labelplan_worker.ml.selectors import coverage, facility_location
from labelplan_worker.ml.selectors.coverage.config import CONFIG
from labelplan_worker.ml.selectors.coverage.factors import FLOOR, LengthPrice
from labelplan_worker.ml.selectors.coverage.geometry import measure
from labelplan_worker.ml.selectors.coverage.typicality import mean_idf, typicality
from tests.support.documents import documents


def groups(sizes, dimensions=16, seed=0):
    """Vectors around one centre a group, and each one's group."""
    rng = np.random.default_rng(seed)
    group = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    vectors = 3 * np.eye(dimensions)[group] + 0.4 * rng.standard_normal((len(group), dimensions))
    return Features(vectors.astype(np.float32)), group


def mails(count):
    """Of 4 to 22 words."""
    texts = [" ".join(each["text"].split()[: 4 + n % 19]) for n, each in enumerate(documents(count))]
    return lsa.represent(texts, Fit())


def naive_coverage(features, labeled, size):
    """Trains the classifier afresh for every candidate at every turn."""
    geometry, everyone = measure(features, Task(size), CONFIG), np.arange(len(features))
    kernel, topics = geometry.kernel.astype(float), geometry.topics
    priors = typicality(features, geometry, CONFIG)
    length = features.words is not None and LengthPrice(features.lengths, features.words, CONFIG)
    similarity = np.zeros_like(kernel)
    np.put_along_axis(similarity, geometry.neighbours, geometry.similarities**1.5, axis=1)

    def errors(rows):
        among = kernel[np.ix_(rows, rows)] + CONFIG.ridge * np.eye(len(rows))
        return topics - kernel[:, rows] @ np.linalg.solve(among, topics[rows])

    def error_reduction(row):
        before, after = (np.delete(errors(rows), row, 0) for rows in (taken, [*taken, row]))
        return (before**2).sum() - (after**2).sum()

    def coherence(column):
        products = (own := topics[column > 0]) @ own.T
        shared = max(products.sum() - products.trace(), 0) / (topics**2).sum(1).mean()
        return (shared / (len(own) * (len(own) - 1) + 2) + 0.003) ** CONFIG.term_coherence

    def served(rows):
        return similarity[rows].max(0, initial=0).sum()

    def new_words(row):
        if features.terms is None:
            return 1
        terms = features.terms.toarray()
        worth = [
            coherence(column)
            * column.sum()
            * (1 - 1 / np.count_nonzero(column))
            / (1 + np.count_nonzero(column[taken])) ** 2
            for column in terms.T[terms[row] > 0]
        ]
        return (sum(worth) + 1e-3) ** min(1, CONFIG.short_text / features.lengths.mean()) ** 2

    def score(row):
        taught = max(error_reduction(row), FLOOR)
        share = len(taken) / len(everyone)
        facility_power = CONFIG.facility_power / (1 + (share / CONFIG.facility_fade) ** 2)
        reached = max(served([*taken, row]) - served(taken), FLOOR) ** facility_power
        reward = length.scorer(everyone)()[row] if length else 1
        return taught * reached * priors[row] * new_words(row) * reward

    taken = list(labeled)
    for _ in range(size):
        taken.append(max(set(everyone) - set(taken), key=score))
        if length:
            length.add(taken[-1])
    return taken[len(labeled) :]


@pytest.mark.parametrize("labeled", [[], [5, 17, 40]])
@pytest.mark.parametrize("features", [mails(70), groups([30, 20, 15, 5])[0]], ids=["terms", "dense"])
def test_coverage_matches_its_definition(features, labeled):
    picks = coverage.select(features, Task(14, labeled=np.array(labeled, np.int64)))
    assert picks.tolist() == naive_coverage(features, labeled, 14)


def test_the_kernel_of_terms_is_their_product():
    terms = random_array((600, 300), density=0.03, format="csr", dtype=np.float32, rng=0)
    kernel = measure(replace(groups([600])[0], terms=terms), Task(1), CONFIG).kernel
    np.testing.assert_allclose(kernel, (terms @ terms.T).toarray(), atol=1e-5)


def test_the_signs_of_typicality_match_their_definitions():
    texts = ["aa bb cc", "aa bb dd dd", "aa ee", "ff", ""]
    features, words = lsa.represent(texts, Fit()), [set(text.split()) for text in texts]
    rarities = [
        sum(np.log(5 / sum(word in other for other in words)) for word in own) / (1 + len(own))
        for own in words
    ]
    np.testing.assert_allclose(mean_idf(features.terms, features.lengths), rarities, atol=1e-6)
    kernel = (features.terms @ features.terms.T).toarray()
    nearest = [max(np.delete(row, own)) for own, row in enumerate(kernel)]
    geometry = measure(features, Task(1), CONFIG)
    np.testing.assert_allclose(geometry.kinship, nearest, atol=1e-6)
    assert geometry.kernel[0, 0] == pytest.approx(1)


def test_a_small_group_gets_a_pick_early():
    features, group = groups([400, 100, 50, 25, 25])
    assert set(group[coverage.select(features, Task(7))]) == set(range(5))


def test_row_order_does_not_matter():
    features, order = groups([90, 60, 30])[0], np.random.default_rng(0).permutation(180)
    assert order[coverage.select(features.take(order), Task(15))].tolist() == (
        coverage.select(features, Task(15)).tolist()
    )


def test_the_picks_keep_to_the_reading_allowance():
    features = mails(1000)
    assert 1 < features.words[coverage.select(features, Task(100))].mean() / features.words.mean() < 1.25


@pytest.mark.parametrize("selector", [coverage, facility_location])
@pytest.mark.parametrize("vectors", [np.zeros((9, 3)), np.ones((9, 3)), np.ones((1, 1)), 1e30 * np.eye(9)])
def test_every_document_can_be_picked_whatever_the_vectors(selector, vectors):
    picks = selector.select(Features(vectors.astype(np.float32)), Task(len(vectors)))
    assert sorted(picks) == list(range(len(vectors)))


def test_blocks_bound_the_memory_and_leave_labelled_regions_for_last():
    features, group = groups([400] * 8)
    labeled = np.flatnonzero(group == 0)[:150]
    tracemalloc.start()
    picks = coverage.select(features, Task(80, labeled=labeled), replace(CONFIG, block=400))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(features) ** 2  # A quarter of the whole matrix.
    assert len(set(picks) - set(labeled)) == 80
    counts = np.bincount(group[picks], minlength=8)
    assert counts[0] < counts[1:].min()


def naive_facility_location(features, taken, size):
    unit, taken = directions(features.vectors).astype(float), list(taken)
    cosines = unit @ unit.T
    for _ in range(size):
        totals = np.maximum(cosines, cosines[taken].max(0, initial=0)).sum(1)
        totals[taken] = -1
        taken.append(int(totals.argmax()))
    return taken[-size:]


@pytest.mark.parametrize("labeled", [[], [5, 17, 40]])
def test_facility_location_matches_its_definition(labeled):
    features = groups([150, 100, 50])[0]
    picks = facility_location.select(features, Task(20, labeled=np.array(labeled, np.int64)))
    assert picks.tolist() == naive_facility_location(features, labeled, 20)


def test_facility_location_is_exact_after_its_first_picks(monkeypatch):
    monkeypatch.setattr(facility_location, "SAMPLE", 100)
    monkeypatch.setattr(facility_location, "FIRST_PICKS", 6)
    features = groups([300, 200, 100])[0]
    picks = facility_location.select(features, Task(25)).tolist()
    assert picks[6:] == naive_facility_location(features, picks[:6], 19)
