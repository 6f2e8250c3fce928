import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from labelplan.features.calc.routes import router


@pytest.fixture(scope="module")
def described(sqlite_service):
    with sqlite_service.client() as client:
        document = client.ok("GET", "/openapi.json")
        document["paths"] = {route.path: document["paths"][route.path] for route in router.routes}
        yield client, schemathesis.openapi.from_dict(document)


@pytest.mark.parametrize("path", [route.path for route in router.routes])
def test_generated_requests_meet_no_500_and_answers_fit_their_schema(described, path):
    client, schema = described

    @settings(derandomize=True, max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
    @given(schema[path]["POST"].as_strategy())
    def send(case):
        response = client.post(path, json=case.body)
        case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])
        assert response.status_code in (200, 422)

    send()
