import numpy as np
import pytest

from labelplan_worker.ml.ranking import model, uncertainty
from tests.support.documents import documents
from tests.support.ranking import store_of

MADE = documents(400)
TEXTS = [each["text"] for each in MADE]
TRUTH = np.array([each["topic"] == "safety" for each in MADE])


@pytest.fixture(scope="module")
def store():
    return store_of(TEXTS)


def test_a_topic_is_learnt_in_spite_of_wrong_labels(store):
    rows = np.arange(100)
    coded = TRUTH[rows] ^ np.isin(rows, [0, 1, 2])
    scores = model.fit(store, rows, coded).score_all(store)[100:]
    assert scores[TRUTH[100:]].min() > scores[~TRUTH[100:]].max()


def test_a_kind_of_document_is_learnt_from_its_layout_alone():
    chats = np.arange(100) % 4 == 0
    texts = [
        "<" + text.replace(" ", ">\n<") if chat else text for text, chat in zip(TEXTS, chats, strict=False)
    ]
    store = store_of(texts)
    scores = model.fit(store, np.arange(30), chats[:30]).score_all(store)[30:]
    assert scores[chats[30:]].min() > scores[~chats[30:]].max()


def test_past_the_cap_a_sample_of_the_labels_trains_whatever_their_order(store, monkeypatch):
    monkeypatch.setattr(model, "MAX_LABELS", 10)
    rows = np.arange(300)
    scores = model.fit(store, rows, TRUTH[rows]).score_all(store)
    assert scores[TRUTH].min() > scores[~TRUTH].max()
    np.testing.assert_array_equal(model.fit(store, rows[::-1], TRUTH[rows[::-1]]).score_all(store), scores)


def test_the_heavier_of_two_conflicting_labels_prevails(store):
    rows = np.append(np.arange(100), 0)
    coded = np.append(TRUTH[:100], ~TRUTH[0])
    margins = [
        model.fit(store, rows, coded, np.where(coded == side, 20.0, 1) ** (rows == 0)) for side in (0, 1)
    ]
    against, towards = (each.score(store.take(rows[:1]))[0] for each in margins)
    assert against < 0 < towards


def test_a_diverse_batch_is_the_greedy_choice_by_its_definition(store):
    features = store.take(np.arange(60))
    values = np.random.default_rng(0).random(60) / 10
    whole = np.hstack([features.vectors, features.terms.toarray()])
    picks = []
    for _ in range(15):
        similarity = (whole @ whole[picks].T).max(1, initial=0)
        picks.append(
            max(set(range(60)) - set(picks), key=(values - uncertainty._REDUNDANCY * similarity).item)
        )
    assert uncertainty._mmr(features, values, 15).tolist() == picks
    assert sorted(picks) != sorted(np.argsort(-values)[:15])
