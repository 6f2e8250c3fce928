from collections import defaultdict
from typing import Annotated

from fastapi import Depends, FastAPI, Query
from fastapi.testclient import TestClient

from labelplan.http import problems
from labelplan.http.queries import refuse_ignored_parameters
from tests.support.operations import operations


def test_every_route_refuses_an_unknown_parameter_and_names_those_that_it_takes(sqlite_service, sqlite_api):
    for operation in operations(sqlite_service.app.openapi()):
        path = operation.path.format_map(defaultdict(lambda: "x"))
        detail = sqlite_api.refused(operation.method, path, params={"colour": "PRIVILEGED"})
        refusal, _, taken = detail.partition(", which takes ")
        assert refusal == "colour: is not a query parameter of this route", operation.name
        documented = {each["name"] for each in operation.parameters("query")}
        assert set(taken.split(", ")) == (documented or {"none"}), operation.name


def test_a_filter_is_never_dropped(sqlite_api):
    assert "review_id: is not" in sqlite_api.refused("GET", "/v1/audit?review_id=review_1")
    assert "more than once" in sqlite_api.refused("GET", "/v1/jobs?status=queued&status=running")


def test_the_consoles_page_takes_whatever_a_link_adds(sqlite_api):
    assert sqlite_api.get("/?utm_source=mail").status_code == 200


def test_a_list_may_repeat():
    app = FastAPI(dependencies=[Depends(refuse_ignored_parameters)])
    problems.install(app)

    @app.get("/")
    def echo(by: Annotated[list[str] | None, Query()] = None):
        return by

    assert TestClient(app).get("/?by=a&by=b").json() == ["a", "b"]
