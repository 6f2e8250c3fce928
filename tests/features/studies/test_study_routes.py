import csv
import io
import random
from pathlib import Path

import pytest

from labelplan.errors import Unavailable
from labelplan.features.studies.schemas import StudyRequest
from labelplan_worker.ml.representations import nmf
from tests.support.documents import documents

QUICK = {
    "label_field": "topic",
    "positive_values": ["pricing"],
    "methods": ["kmeans"],
    "splits": 1,
    "seed": 1,
}


def studies(api, made):
    return f"/v1/corpora/{api.corpus(made)}/studies"


def without_seconds(rows):
    return [{key: value for key, value in row.items() if key != "seconds"} for row in rows]


@pytest.fixture(autouse=True)
def few_random_draws(monkeypatch):
    monkeypatch.setattr("labelplan_worker.pipelines.studies.simulation.RANDOM_DRAWS", 2)


@pytest.fixture(scope="module")
def example(sqlite_service):
    """The OpenAPI example, on the example mail."""
    with sqlite_service.client() as api:
        corpus, mail = api.corpus(), Path(__file__).parents[3] / "examples/mail.csv"
        api.run(f"/v1/corpora/{corpus}/imports", files={"file": ("mail.csv", mail.read_bytes())})
        body = StudyRequest.model_json_schema()["examples"][0]
        yield api, api.run(f"/v1/corpora/{corpus}/studies", json=body)


def test_the_example_has_a_cell_for_each_arm_and_budget(example):
    _, study = example
    arms = [("random", None), ("coverage", "lsa"), ("kmeans", "lsa")]
    cells = [(cell["method"], cell["representation"], cell["budget"]) for cell in study["cells"]]
    assert cells == [(*arm, budget) for arm in arms for budget in (25, 50, 100)]
    assert study["documents"]["test"] == pytest.approx(study["documents"]["studied"] / 5, abs=1)
    assert study["random_curve"][-1]["auc"]["estimate"] > study["random_curve"][0]["auc"]["estimate"] + 0.1
    assert f"{study['ranking'][0]['auc']['estimate']:.3f}" in study["statement"]


def test_the_tables_hold_what_the_json_holds(example):
    api, study = example
    tables = {
        name: list(csv.DictReader(io.StringIO(api.get(url).text))) for name, url in study["tables"].items()
    }
    assert [float(row["auc_low"]) for row in tables["cells"]] == [c["auc"]["low"] for c in study["cells"]]
    assert [float(row["share"]) for row in tables["overlap"]] == [
        s for row in study["overlap"]["shares"] for s in row
    ]
    runs = api.ok("GET", f"/v1/studies/{study['id']}/runs")["runs"]
    assert [float(row["auc"]) for row in tables["runs"]] == [run["auc"] for run in runs]
    last = [run["auc"] for run in runs if (run["method"], run["budget"]) == ("kmeans", 100)]
    assert study["cells"][-1]["auc"]["estimate"] == pytest.approx(sum(last) / 3)


def test_every_plot_is_drawn(example):
    api, study = example
    for url in study["plots"].values():
        drawn = api.get(url)
        assert (drawn.headers["content-type"], b"<svg" in drawn.content) == ("image/svg+xml", True)
    assert api.get(study["plots"]["grid"], params={"format": "png"}).content.startswith(b"\x89PNG")


def test_its_parameters_repeat_a_study_whatever_the_row_order(api):
    made = documents(60)
    path = studies(api, made)
    first = api.run(path, json={**QUICK, "seed": None})
    second = api.run(studies(api, random.Random(0).sample(made, 60)), json=first["parameters"])
    assert without_seconds(second["cells"]) == without_seconds(first["cells"])
    assert first["parameters"]["budgets"] == [24]
    assert [each["id"] for each in api.ok("GET", path)["items"]] == [first["id"]]


def test_another_tenant_sees_nothing(example, sqlite_api):
    _, study = example
    for url in (f"/v1/studies/{study['id']}", study["tables"]["runs"], study["plots"]["time"]):
        sqlite_api.refused("GET", url, 404)


@pytest.mark.parametrize("classifier", ["naive_bayes", "logistic_regression"])
def test_a_training_set_of_one_class_is_a_result(sqlite_api, classifier):
    body = {**QUICK, "budgets": [1, 24], "classifier": classifier}
    study = sqlite_api.run(studies(sqlite_api, documents(30)), json=body)
    one, everything = study["cells"][2:]
    assert (one["one_class_share"], one["auc"]) == (1, {"estimate": 0.5, "low": None, "high": None})
    assert (everything["one_class_share"], everything["auc"]["estimate"]) == (0, 1)


@pytest.mark.parametrize("classifier", ["naive_bayes", "logistic_regression"])
def test_texts_with_no_word_in_common_give_chance(sqlite_api, classifier):
    made = [{**each, "text": f"word{each['id']}"} for each in documents(20)]
    study = sqlite_api.run(
        studies(sqlite_api, made),
        json={**QUICK, "representations": ["lsa", "pca"], "classifier": classifier, "budgets": [4]},
    )
    assert {(cell["auc"]["estimate"], cell["worth"]) for cell in study["cells"]} == {(0.5, None)}
    assert "no method did better" in study["statement"]
    assert sqlite_api.get(study["plots"]["learning"]).is_success


def test_codes_are_read_as_people_type_them(sqlite_api):
    codes = ["Hot", " hot ", "Privileged; HOT", "Cold", "Unsure", "", ";", None, "Hot", "Cold"]
    made = [{**each, "Issue Code": codes[place % 10]} for place, each in enumerate(documents(40))]
    made[8]["text"] = ""
    path, body = studies(sqlite_api, made), {**QUICK, "label_field": "issue code", "positive_values": ["hot"]}

    def counts(**more):
        found = sqlite_api.run(path, json={**body, **more})["documents"]
        return found["coded"], found["positives"], found["negative_values"]

    assert counts() == (27, 15, ["Cold", "Unsure"])
    assert counts(negative_values=["cold"]) == (23, 15, ["Cold"])
    assert counts(negative_values=[""]) == (23, 15, [""])
    assert counts(blank_is_negative=True) == (39, 15, ["", "Cold", ";", "Unsure"])
    study = sqlite_api.run(path, json={**body, "negative_values": ["cold"]})
    assert study["documents"]["left_out"] == {"blank_label": 12, "other_label": 4, "without_text": 1}
    assert "Of 40 documents, the study leaves out 12 with a blank label and 4 with" in study["statement"]


def test_true_and_one_can_be_sent_as_json_has_them(sqlite_api):
    made = [{**each, "flag": place < 5, "code": int(place < 5)} for place, each in enumerate(documents(20))]
    path = studies(sqlite_api, made)
    for field, value in [("flag", True), ("code", 1)]:
        study = sqlite_api.run(path, json={**QUICK, "label_field": field, "positive_values": [value]})
        assert study["documents"]["positives"] == 5


def test_a_large_population_is_sampled(sqlite_api):
    body = {**QUICK, "max_documents": 50, "population": {"where": {"topic": ["pricing", "lunch"]}}}
    found = sqlite_api.run(studies(sqlite_api, documents(200)), json=body)["documents"]
    assert (found["population"], found["studied"], found["negative_values"]) == (80, 50, ["lunch"])


def test_a_representation_that_cannot_be_loaded_is_marked(sqlite_api, monkeypatch):
    def missing(texts, fit):
        raise Unavailable("Not here.")

    monkeypatch.setattr(nmf, "represent", missing)
    path = studies(sqlite_api, documents(30))
    study = sqlite_api.run(path, json={**QUICK, "representations": ["nmf", "pca"], "dimensions": {"pca": 4}})
    assert study["skipped"] == [{"name": "nmf", "reason": "Not here."}]
    assert [(each["name"], each["dimensions"]) for each in study["representations"]] == [("pca", 4)]
    assert sqlite_api.failed(path, json={**QUICK, "representations": ["nmf"]})["detail"] == "Not here."


def test_what_cannot_work_is_refused_at_once(sqlite_api, monkeypatch):
    made = [{**each, "hot": "yes" * (place < 9)} for place, each in enumerate(documents(30))]
    made[0]["vector"] = [1, 2]
    path = studies(sqlite_api, made)
    monkeypatch.setattr("labelplan.jobs.workers.installed_extras", lambda: ["neural"])
    for change, said in [
        ({"label_field": "Responsive"}, "has no field"),
        ({"positive_values": ["prices"]}, "no document has the value"),
        ({"negative_values": ["Pricing"]}, "Keep it in one list"),
        ({"label_field": "hot", "positive_values": ["yes"]}, "If a blank means not relevant"),
        ({"population": {"ids": []}}, "0 positive and 0 negative"),
        ({"budgets": [25]}, "24 training documents"),
        ({"methods": ["random"]}, "always runs"),
        ({"representations": ["supplied"]}, "29 of the coded documents have no `vector`"),
        ({"representations": ["minilm", "umap"]}, '".[umap]"'),
        ({"dimensions": {"pca": 4}}, "not among"),
        ({"representations": ["tsne"], "dimensions": {"tsne": 4}}, "at most 3"),
    ]:
        assert said in sqlite_api.refused("POST", path, json={**QUICK, **change})
    assert "has none" in sqlite_api.refused("POST", studies(sqlite_api, []), json=QUICK)
    monkeypatch.setattr("labelplan.features.selections.feasibility.MAX_HOURS", 0)
    assert "fewer `splits`" in sqlite_api.refused("POST", path, json=QUICK)
