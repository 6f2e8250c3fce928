"""Adds to the OpenAPI document what the route class does for every route."""

from typing import Any

from pydantic.json_schema import models_json_schema

from labelplan.http.problems import MEDIA_TYPE
from labelplan.http.uploads import REFERENCED_MODELS

_PROBLEM = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
_ERRORS = {
    "400": "The body cannot be read",
    "401": "No valid API key",
    "404": "No such resource for this tenant",
    "409": "The resource's state forbids it",
    "413": "Past a size limit",
    "422": "Invalid input",
    "429": "Past a limit on rate or queued jobs; see Retry-After",
    "5XX": "A fault of the service; 503 is worth a retry, 507 is a full disk",
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Any unique text. For 24 hours, a repeat gets the first response and does nothing.",
    "schema": {"type": "string"},
}


def complete(document: dict[str, Any]) -> None:
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    _, uploads = models_json_schema(
        [(model, "validation") for model in REFERENCED_MODELS], ref_template="#/components/schemas/{model}"
    )
    schemas = {**uploads.get("$defs", {}), **components["schemas"]}
    components["schemas"] = {name: schemas[name] for name in sorted(schemas) if "ValidationError" not in name}
    for path, operations in document["paths"].items():
        if not path.startswith("/v1/"):
            continue
        for method, operation in operations.items():
            operation["security"] = [{"key": []}]
            for status, meaning in _ERRORS.items():
                operation["responses"][status] = {"description": meaning, "content": _PROBLEM}
            if method == "post" and not path.startswith("/v1/calc/"):
                operation.setdefault("parameters", []).append(_IDEMPOTENCY_KEY)
