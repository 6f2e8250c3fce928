import random

import pytest

from tests.support.batches import Reviewing
from tests.support.documents import TOPICS, documents


@pytest.mark.parametrize("goal", ["find", "train"])
def test_the_query_leads_until_a_positive_is_found(sqlite_api, goal):
    review = Reviewing(sqlite_api, documents(100), query="Leaking VALVES and inspections")
    review.label("DOC000000")
    batch = review.batch(8, goal=goal)
    assert review.basis == "query"
    assert set(batch) <= review.relevant
    review.label(*batch)
    review.batch(8, goal=goal)
    assert review.basis == "model"


def test_a_query_s_few_matches_come_first_and_coverage_fills_the_batch(sqlite_api):
    made = [*documents(50), {"id": "RARE", "text": "the zeppelin is late"}]
    review = Reviewing(sqlite_api, made, query="zeppelin")
    batch = review.batch(6)
    assert (batch[0], len(set(batch)), review.basis) == ("RARE", 6, "query")
    review.batch(6)
    assert review.basis == "coverage"


def test_coverage_starts_with_every_topic(sqlite_api):
    made = documents(100)
    batch = Reviewing(sqlite_api, made).batch(7)
    assert {each["topic"] for each in made if each["id"] in batch} == set(TOPICS)


def test_one_positive_and_no_negative_is_enough(sqlite_api):
    review = Reviewing(sqlite_api, documents(300))
    review.label("DOC000001")
    assert set(review.batch(10)) <= review.relevant


@pytest.mark.parametrize("goal", ["find", "train"])
def test_the_order_of_rows_and_of_labels_makes_no_difference(sqlite_api, goal):
    made = documents(150)
    made += [each | {"id": f"COPY{number}"} for number, each in enumerate(made[:40])]
    batches = []
    for seed in range(2):
        rng = random.Random(seed)
        review = Reviewing(sqlite_api, rng.sample(made, len(made)))
        review.label(*rng.sample([each["id"] for each in made[:12]], 12))
        batches.append(review.batch(60, goal=goal))
    assert batches[0] == batches[1]


def test_find_serves_copies_and_train_leaves_them_and_both_leave_empty_texts_to_the_end(sqlite_api):
    made = documents(30)
    copies = [made[1] | {"id": f"COPY{number}"} for number in range(3)]
    made += [*copies, {"id": "EMPTY", "text": " "}]
    finding = Reviewing(sqlite_api, made)
    training = Reviewing(sqlite_api, made, finding.corpus)
    for review in (finding, training):
        review.label("DOC000000", "DOC000001")
    found, taught = finding.batch(99), training.batch(99, goal="train")
    assert sorted(found[:3]) == sorted(taught[-4:-1]) == ["COPY0", "COPY1", "COPY2"]
    assert found[-1] == taught[-1] == "EMPTY"


def test_a_positive_without_text_teaches_nothing(sqlite_api):
    review = Reviewing(sqlite_api, [*documents(30), {"id": "SCAN", "text": ""}], query="valve")
    review.label("SCAN", value="positive")
    review.batch(3)
    assert review.basis == "query"


@pytest.mark.parametrize(
    "texts", [["", "", ""], ["same", "same", "same"], ["?", "!", "- -"], ["one", "", "two"]]
)
@pytest.mark.parametrize("goal", ["find", "train"])
def test_a_corpus_with_next_to_no_words_is_still_served(sqlite_api, texts, goal):
    made = [{"id": f"D{number}", "text": text} for number, text in enumerate(texts)]
    review = Reviewing(sqlite_api, made, query="two")
    review.label("D0", value="positive")
    assert sorted(review.batch(5, goal=goal)) == ["D1", "D2"]


def test_documents_that_came_as_vectors_are_ranked_by_them(sqlite_api):
    rng = random.Random(0)
    made = [
        {"id": each["id"], "topic": each["topic"]}
        | {"vector": [5 + (topic == each["topic"]) + rng.gauss(0, 0.05) for topic in TOPICS]}
        for each in documents(100)
    ]
    review = Reviewing(sqlite_api, made)
    review.label(*review.batch(10))
    assert set(review.batch(10)) <= review.relevant
    assert (review.basis, review.last["representation"]) == ("model", "supplied")


def test_a_training_batch_takes_one_of_each_text_however_large_it_is(sqlite_api):
    made = documents(500)
    made += [each | {"id": f"{each['id']}-{copy}"} for each in made[:100] for copy in range(5)]
    review = Reviewing(sqlite_api, made)
    review.label("DOC000000", "DOC000001")
    texts = [each[:9] for each in review.batch(498, goal="train")]
    assert sorted(texts) == [each["id"] for each in made[2:500]]


def test_a_training_batch_is_richer_than_chance_and_broader_than_a_finding_one(sqlite_api):
    made = documents(300)
    review = Reviewing(sqlite_api, made)
    review.label(*(each["id"] for each in made[:10]))
    assert 20 <= len(review.relevant.intersection(review.batch(40, goal="train"))) < 40
