from importlib.util import find_spec

from labelplan_worker.ml.representations import lsa
from labelplan_worker.ml.representations.encoder import Encoder
from labelplan_worker.pipelines import embeddings
from tests.support.documents import documents
from tests.support.servers import need


def counting(monkeypatch, owner, name, place):
    """The sizes of the argument at `place`, over all calls of the real function."""
    sizes, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: sizes.append(len(given[place])) or real(*given))
    return sizes


def test_jobs_share_a_fit_but_corpora_do_not(sqlite_api, monkeypatch):
    fits = counting(monkeypatch, lsa, "represent", 0)
    corpus = sqlite_api.corpus(documents(80))
    first = sqlite_api.select(corpus, size=8, seed=1)
    sqlite_api.select(corpus, size=5, seed=2, method="kmeans")
    assert sqlite_api.select(corpus, size=8, seed=1) == first
    assert fits == [80]
    sqlite_api.select(sqlite_api.corpus(documents(80)), size=8, seed=1)
    assert fits == [80, 80]


def test_minilm_embeds_in_shards_and_each_text_once(sqlite_api, monkeypatch):
    need(find_spec("sentence_transformers"), "the neural extra")
    monkeypatch.setattr(embeddings, "SHARD_SIZE", 16)
    encoded = counting(monkeypatch, Encoder, "encode", 1)
    made = documents(50)
    corpus = sqlite_api.corpus(made[:40])
    selection = sqlite_api.run(
        f"/v1/corpora/{corpus}/selections", json={"size": 5, "representation": "minilm"}
    )
    assert selection["model"] == "sentence-transformers/all-MiniLM-L6-v2"
    assert (selection["share_cut"], bool(selection["model_revision"])) == (0, True)
    assert len({int(each[3:]) % 5 for each in sqlite_api.ok("GET", selection["ids_url"])["ids"]}) >= 4
    assert encoded == [16, 16, 8]

    sqlite_api.add(corpus, made[40:])
    assert len(sqlite_api.select(corpus, size=5, representation="hybrid")) == 5
    assert encoded == [16, 16, 8, 10]


def test_a_representation_that_no_worker_has_is_refused_with_the_install_command(sqlite_api, monkeypatch):
    monkeypatch.setattr("labelplan.jobs.workers.installed_extras", list)
    path = f"/v1/corpora/{sqlite_api.corpus(documents(5))}/selections"
    assert '".[neural]"' in sqlite_api.refused("POST", path, json={"size": 2, "representation": "minilm"})
    methods = sqlite_api.ok("GET", "/v1/methods")
    assert "minilm" in [each["name"] for each in methods["unavailable"]]
    assert [each["name"] for each in methods["representations"] if each["default"]] == ["lsa"]
