"""Every method on every representation, as jobs."""

from importlib.util import find_spec

import pytest

from labelplan.errors import InvalidInput
from labelplan.features.selections.catalog import METHODS, REPRESENTATIONS
from labelplan.features.selections.feasibility import check_selection
from labelplan_worker.ml.representations.encoder import MAX_TOKENS
from tests.support.documents import TOPICS, documents
from tests.support.inprocess import running_service
from tests.support.servers import need

SELECTORS = [name for name in METHODS if name != "random"]
MODULES = {"neural": "sentence_transformers", "umap": "umap"}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Each pretrained representation is mapped to a small model of its architecture."""
    models = {}
    if find_spec("sentence_transformers"):
        from tests.support import models as tiny

        words = " ".join(TOPICS.values()).split()
        for name, save in {"bert": tiny.bert, "roberta": tiny.roberta, "glove": tiny.glove}.items():
            models[name] = save(tmp_path_factory.mktemp(name), words)
        models |= dict.fromkeys(["minilm", "distilbert", "use"], models["bert"])
    made = documents(30)
    for place, document in enumerate(made):
        document["vector"] = [place % 5, place % 7, place / 10]
    made += [{**made[9], "id": "COPY"}, {"id": "EMPTY", "text": ""}]
    with running_service(tmp_path_factory.mktemp("data"), models=models) as service, service.client() as api:
        yield api, api.corpus(made), models


@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_every_method_runs_on(representation, corpus):
    api, corpus_id, models = corpus
    needs = REPRESENTATIONS[representation]
    need(not needs.extra or find_spec(MODULES[needs.extra]), f"the {needs.extra} extra")
    body = {"size": 6, "representation": representation, "seed": 1, "already_labeled": ["DOC000009"]}
    body["dimensions"] = 3 if needs.max_dimensions else None
    path = f"/v1/corpora/{corpus_id}/selections"
    for job in [api.ok("POST", path, json={**body, "method": method}) for method in SELECTORS]:
        selection = api.result(job)
        ids = set(api.ok("GET", selection["ids_url"])["ids"])
        assert len(ids - {"DOC000009", "COPY", "EMPTY"}) == 6
        assert selection["model"] == models.get(representation.replace("hybrid", "minilm"))


@pytest.mark.parametrize("method", ["kmeans", "d_optimal", "farthest_cosine", "reconstruction"])
def test_the_picks_go_where_the_labelled_documents_are_not(sqlite_api, method):
    made = [
        {"id": f"{group}-{place}", "vector": [(axis == group) + place * axis / 1000 for axis in range(4)]}
        for group in range(4)
        for place in range(8)
    ]
    body = {"size": 2, "method": method, "representation": "supplied", "already_labeled": ["0-0", "2-0"]}
    assert sorted(each[0] for each in sqlite_api.select(sqlite_api.corpus(made), seed=1, **body)) == [
        "1",
        "3",
    ]


def test_the_share_of_texts_that_were_cut_is_reported(corpus):
    api, _, models = corpus
    need(models, "the neural extra")
    made = documents(4)
    made[0]["text"], made[1]["text"] = "price " * (MAX_TOKENS + 1), "valve " * MAX_TOKENS
    path = f"/v1/corpora/{api.corpus(made)}/selections"
    assert api.run(path, json={"size": 2, "representation": "bert"})["share_cut"] == 0.25


def test_dimensions_that_a_representation_cannot_have_are_refused(corpus):
    api, corpus_id, _ = corpus
    for name, said in {"tsne": "at most 3", "supplied": "fixed length"}.items():
        body = {"size": 2, "representation": name, "dimensions": 4}
        assert said in api.refused("POST", f"/v1/corpora/{corpus_id}/selections", json=body)


@pytest.mark.parametrize(
    ("method", "representation", "population", "size", "instead"),
    [
        ("coverage", "tsne", 1_000_000, 100, "Use `lsa`"),
        ("kmeans", "umap", 1_000_000, 100, "Use `lsa`"),
        ("d_optimal", "topics", 1_000_000, 100, "Use method `coverage`"),
        ("farthest_cosine", "bert", 2_000_000, 100, "Use method `coverage`"),
        ("kmeans", "lsa", 2_000_000, 1_000_000, "hours"),
    ],
)
def test_what_cannot_finish_is_refused_with_what_to_use(method, representation, population, size, instead):
    with pytest.raises(InvalidInput, match=instead):
        check_selection(method, representation, population, size, None, None)


@pytest.mark.parametrize("method", SELECTORS)
def test_a_thousand_of_a_million_is_accepted_by_default_and_on_any_encoder(method):
    for name in ("lsa", "bert", "supplied", *(["topics"] if METHODS[method].pool else [])):
        check_selection(method, name, 1_000_000, 1000, None, 128)
