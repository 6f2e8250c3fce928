"""The OpenAPI document, as someone who generates a client from it relies on it."""

import re
from pathlib import Path

import pytest
import schemathesis

from tests.support.archives import export
from tests.support.everything import one_of_everything
from tests.support.operations import every_operation, operations

PROBLEM = {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}


@pytest.fixture(scope="module")
def document(sqlite_service):
    return sqlite_service.app.openapi()


def test_operation_ids_are_unique_and_none_has_changed(document):
    """Clients name their methods after these. A new operation gets a new line in the file."""
    current = {f"{each.name} {each.method} {each.path}" for each in every_operation(document)}
    assert set(Path(__file__).with_name("operation_ids.txt").read_text().splitlines()) <= current
    names = [each.name for each in every_operation(document)]
    assert len(set(names)) == len(names) and all(re.fullmatch("[a-z_]+", name) for name in names)


def test_every_operation_is_described_with_an_example_and_typed_errors(document):
    assert set(document["components"]["schemas"]["Problem"]["required"]) == {
        "type",
        "title",
        "status",
        "detail",
    }
    for operation in every_operation(document):
        assert operation.spec["description"] and operation.examples, operation.name
        if operation.path.startswith("/v1/"):
            errors = {code: each for code, each in operation.spec["responses"].items() if code >= "400"}
            assert errors.keys() >= {"401", "404", "422", "429", "5XX"}, operation.name
            assert all(error["content"] == PROBLEM for error in errors.values()), operation.name


def test_generated_clients_get_plain_class_names_and_the_details_of_an_error(document):
    schemas = document["components"]["schemas"]
    assert not [name for name in schemas if "__" in name]
    assert schemas["Problem"]["properties"].keys() >= {"errors", "faults", "faults_url", "columns"}


class Matter:
    """One of everything, and what some operations need beyond that."""

    def __init__(self, api):
        self.api, self.values = api, one_of_everything(api)
        self.corpus = f"/v1/corpora/{self.values['corpus_id']}"

    def request(self, operation, example):
        prepare = getattr(self, f"for_{operation.name}", lambda: {})
        request = operation.request(self.values | prepare(), example)
        if operation.name == "add_validation_labels":
            # No example can know which documents a validation will draw.
            drawn = self.api.ok("GET", request["url"].replace("/labels", "/ids"))["ids"]
            labels = zip(example["labels"], drawn, strict=False)
            request["json"] = example | {"labels": [label | {"id": id_} for label, id_ in labels]}
        if operation.name == "start_restore":
            request["files"] = {"file": ("matter.zip", export(self.api, self.values["corpus_id"]))}
        return request

    def for_cancel_job(self):
        study = {"label_field": "Responsive", "positive_values": ["Responsive"], "splits": 20}
        return {"job_id": self.api.ok("POST", f"{self.corpus}/studies", json=study)["id"]}

    def for_add_control_set(self):
        return {"review_id": self.api.review(self.values["corpus_id"])}

    for_delete_review = for_add_control_set

    def for_delete_coding_value(self):
        return self.for_add_control_set() | {"value": "Irrelevant"}

    def for_start_validation(self):
        documents = self.api.ok("GET", f"{self.corpus}/documents?limit=400")["items"]
        review = self.api.review(self.values["corpus_id"])
        self.api.label(review, {each["id"]: each["fields"]["Responsive"] for each in documents[2:]})
        return {"review_id": review}

    def for_abandon_validation(self):
        path = f"/v1/reviews/{self.for_start_validation()['review_id']}/validations"
        return {"validation_id": self.api.run(path, json={"target_recall": 0.5, "size": 50})["id"]}

    for_plan_validation, for_add_validation_labels = for_start_validation, for_abandon_validation


def turn(operation):
    """Reads come first. An import makes earlier results stale, and a deletion ends them."""
    last = ["start_import", "delete_corpus"]
    place = last.index(operation.name) if operation.name in last else -1
    return place, ["GET", "POST", "PUT", "PATCH", "DELETE"].index(operation.method)


def test_every_example_works_and_every_answer_fits_its_schema(sqlite_api, document):
    matter, schema = Matter(sqlite_api), schemathesis.openapi.from_dict(document)
    failures = {}
    for operation in sorted(operations(document), key=turn):
        for example in operation.examples:
            answer = sqlite_api.request(**matter.request(operation, example))
            if answer.is_error or str(answer.status_code) not in operation.spec["responses"]:
                failures[operation.name] = answer.status_code, answer.text
                continue
            # The check looks at the request too, and a form is a stream until it is read.
            answer.request.read()
            schema[operation.path][operation.method].validate_response(answer)
            media = operation.spec["responses"][str(answer.status_code)].get("content", {})
            if answer.content and answer.headers["content-type"].partition(";")[0] not in media:
                failures[operation.name] = answer.headers["content-type"], list(media)
            if answer.status_code == 202 and (job := sqlite_api.wait(answer.json()))["status"] != "succeeded":
                failures[operation.name] = job["error"]
    assert failures == {}


def test_every_example_for_the_admin_works(sqlite_service, document):
    schema = schemathesis.openapi.from_dict(document)
    with sqlite_service.admin() as admin, sqlite_service.client() as api:
        for operation in sorted(operations(document, admin=True), key=turn):
            answer = admin.request(**operation.request({"tenant": api.tenant, "key_id": api.key_id}))
            assert str(answer.status_code) in operation.spec["responses"] and answer.is_success, (
                operation.name
            )
            schema[operation.path][operation.method].validate_response(answer)
