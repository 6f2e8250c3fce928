"""Ranking features as a corpus grows, in blocks made small enough for a test."""

import shutil

import pytest

from labelplan_worker.ml.ranking.featurizer import Featurizer
from labelplan_worker.pipelines import ranking_cache, ranking_features
from tests.support.batches import Reviewing
from tests.support.documents import documents

MADE = documents(130)


@pytest.fixture(autouse=True)
def work(monkeypatch):
    """The sizes of the blocks that were counted or projected, and of the corpora that were fitted."""
    monkeypatch.setattr(ranking_cache, "BLOCK_ROWS", 32)
    monkeypatch.setattr(ranking_cache, "ALWAYS_REFITTED", 50)
    done = {"counted": [], "fitted": [], "projected": []}
    count, fit, project = ranking_features.count_shard, Featurizer.fit, Featurizer.project

    def counting(texts, config):
        shard = count(texts, config)
        done["counted"].append(len(shard))
        return shard

    monkeypatch.setattr(ranking_features, "count_shard", counting)
    monkeypatch.setattr(Featurizer, "fit", lambda *given: done["fitted"].append(len(given[1])) or fit(*given))
    monkeypatch.setattr(
        Featurizer, "project", lambda own, shard: done["projected"].append(len(shard)) or project(own, shard)
    )
    return done


def scores_of(review):
    review.api.run(f"{review.url}/scores")
    return review.scores()


def cache_of(service, review):
    return next(service.runtime.blobs.folder(review.corpus).glob("cache*"))


def started(api, made, work=None):
    review = Reviewing(api, made)
    review.label(*(each["id"] for each in MADE[:10]))
    scores_of(review)
    for sizes in (work or {}).values():
        sizes.clear()
    return review


def test_a_small_volume_costs_only_its_block_and_a_large_one_a_refit(sqlite_service, sqlite_api, work):
    review = started(sqlite_api, MADE[:100], work)
    sqlite_api.add(review.corpus, MADE[100:105])
    assert len(scores_of(review)) == 105
    assert work == {"counted": [9], "fitted": [], "projected": [9]}
    sqlite_api.add(review.corpus, MADE[105:])
    assert len(scores_of(review)) == 130
    assert work["fitted"] == [130]
    cache = cache_of(sqlite_service, review)
    kept = [len([*(cache / f"ranking-{name}").iterdir()]) for name in ("counts", "fits", "projections")]
    assert kept == [5, 1, 5]


def test_scores_do_not_depend_on_what_was_cached(sqlite_service, sqlite_api):
    review = started(sqlite_api, MADE[:100])
    sqlite_api.add(review.corpus, MADE[100:105])
    grown = scores_of(review)
    shutil.rmtree(cache_of(sqlite_service, review))
    assert scores_of(review) == grown


def test_a_small_corpus_scores_alike_in_any_volumes(sqlite_api):
    review = started(sqlite_api, MADE[:45])
    sqlite_api.add(review.corpus, MADE[45:47])
    assert scores_of(review) == scores_of(started(sqlite_api, MADE[:47][::-1]))


def test_words_that_only_a_later_volume_has_are_found_and_learnt(sqlite_api, work):
    review = started(sqlite_api, MADE[:100], work)
    texts = ["qwixle zorbat", "the zorbat", "qwixle late"]
    sqlite_api.add(review.corpus, [{"id": f"NEW{n}", "text": text} for n, text in enumerate(texts)])
    asking = Reviewing(sqlite_api, [], review.corpus, query="qwixle")
    assert sorted(asking.batch(2)) == ["NEW0", "NEW2"]
    learning = Reviewing(sqlite_api, [], review.corpus)
    learning.label("NEW0", value="positive")
    assert sorted(learning.batch(2)) == ["NEW1", "NEW2"]
    assert work["fitted"] == []


def test_a_replaced_text_is_ranked_as_it_now_reads(sqlite_api):
    review = started(sqlite_api, MADE[:100])
    relevant, other = (
        next(each for each in MADE[40:] if (each["id"] in review.relevant) == side) for side in (1, 0)
    )
    sqlite_api.add(review.corpus, [other | {"text": relevant["text"]}], replace=True)
    scores = scores_of(review)
    assert scores[other["id"]] == scores[relevant["id"]]


def test_vectors_that_first_come_in_a_small_volume_are_ranked_by(sqlite_api):
    review = Reviewing(sqlite_api, MADE[:100])
    sqlite_api.add(review.corpus, [{"id": f"V{n}", "vector": [n % 2, 1 - n % 2, n / 50]} for n in range(6)])
    review.label("V0", value="positive")
    assert sorted(review.batch(2)) == ["V2", "V4"]


def test_blocks_counted_by_subjobs_give_the_same_scores(sqlite_api, monkeypatch):
    alone, shared = scores_of(started(sqlite_api, MADE)), []
    share = ranking_features.share
    monkeypatch.setattr(ranking_features, "SUBJOB_BLOCKS", 2)
    monkeypatch.setattr(ranking_features, "share", lambda *given: shared.extend(given[1]) or share(*given))
    assert scores_of(started(sqlite_api, MADE)) == alone
    assert [each.blocks for each in shared] == [[0, 1], [2, 3], [4]]
