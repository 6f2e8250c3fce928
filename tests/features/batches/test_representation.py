from importlib.util import find_spec
from typing import get_args

import pytest

from labelplan.features.reviews.schemas import Encoder
from labelplan.features.selections.catalog import REPRESENTATIONS
from tests.support.batches import Reviewing
from tests.support.documents import documents
from tests.support.servers import need


def test_a_review_may_name_every_encoder():
    assert set(get_args(Encoder)) == {name for name, each in REPRESENTATIONS.items() if each.model}


@pytest.mark.slow
def test_an_encoder_finds_what_shares_no_word_with_the_positive(sqlite_api):
    need(find_spec("sentence_transformers"), "the neural extra")
    # The static table has none of these words, and their subwords differ.
    texts = {"SEEN": "chemotherapy oncologist", "ALIKE": "melanoma metastasis", "EMPTY": ""}
    made = [*documents(40), *({"id": name, "text": text} for name, text in texts.items())]
    review = Reviewing(sqlite_api, made, representation="minilm")
    review.label("SEEN", value="positive")
    job = sqlite_api.ok("POST", f"{review.url}/batches", json={"size": 1, "goal": "find"})
    batch = sqlite_api.result(sqlite_api.wait(job))
    assert sqlite_api.ok("GET", batch["ids_url"])["ids"] == ["ALIKE"]
    assert batch["representation"] == sqlite_api.ok("GET", review.url)["representation"] == "minilm"
    assert batch["model"].endswith("MiniLM-L6-v2") and batch["model_revision"]


def test_lsa_leaves_supplied_vectors_out(sqlite_api):
    made = [{"id": f"D{n}", "text": f"memo {n % 2 * 'gas '}", "vector": [n % 3, 1]} for n in range(12)]
    distinct = {}
    for name in ("supplied", "lsa"):
        review = Reviewing(sqlite_api, made, representation=name)
        review.label("D0", value="positive")
        review.batch(1)
        distinct[review.last["representation"]] = len(set(review.scores().values()))
    assert distinct == {"supplied": 6, "lsa": 2}


def test_one_that_cannot_run_is_refused_when_the_review_is_made(sqlite_api, monkeypatch):
    monkeypatch.setattr("labelplan.jobs.workers.installed_extras", list)
    path = f"/v1/corpora/{sqlite_api.corpus(documents(5))}/reviews"
    assert '".[neural]"' in sqlite_api.refused("POST", path, json={"name": "a", "representation": "minilm"})
    assert "minilm" in sqlite_api.refused("POST", path, json={"name": "a", "representation": "tsne"})
