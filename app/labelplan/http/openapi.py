"""Adds to the OpenAPI document what the route class does for every route, and suits it to generators."""

import json
from typing import Any

from pydantic.json_schema import models_json_schema

from labelplan.http.problems import MEDIA_TYPE
from labelplan.http.uploads import REFERENCED_MODELS

_PROBLEM = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
_TEXT = {"schema": {"type": "string"}}
_BYTES = {"schema": {"type": "string", "format": "binary"}}
_ERRORS = {
    "400": "The body cannot be read",
    "401": "No valid API key",
    "403": "The key's role does not allow it",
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
    for schema in components["schemas"].values():
        _tell_defaults_in_words(schema)
    for path, operations in document["paths"].items():
        if not path.startswith("/v1/"):
            continue
        for method, operation in operations.items():
            operation["security"] = [{"key": []}]
            if content := operation["responses"].get("200", {}).get("content"):
                operation["responses"]["200"]["content"] = _readable_in_any_format(content)
            for status, meaning in _ERRORS.items():
                operation["responses"][status] = {"description": meaning, "content": _PROBLEM}
            if (method == "post" and not path.startswith("/v1/calc/")) or "202" in operation["responses"]:
                operation.setdefault("parameters", []).append(_IDEMPOTENCY_KEY)


def _tell_defaults_in_words(schema: dict[str, Any]) -> None:
    """Given a `default`, one generator makes the field required, and another always sends it."""
    for name, field in schema.get("properties", {}).items():
        default = field.pop("default", None)
        if default not in (None, [], {}) and name not in schema.get("required", ()):
            field["description"] = f"{field.get('description', '')} Default: `{json.dumps(default)}`.".strip()


def _readable_in_any_format(content: dict[str, Any]) -> dict[str, Any]:
    """A generated client may read every answer as the first type that it knows, so that must fit them all."""
    if any(kind.startswith("image/") for kind in content):
        return dict.fromkeys((*content, "application/octet-stream"), _BYTES)
    texts = {kind: _TEXT for kind in content if kind.startswith("text/")}
    return texts | {kind: each for kind, each in content.items() if kind not in texts}
