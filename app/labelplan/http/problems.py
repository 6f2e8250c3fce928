"""Every error as RFC 9457 problem+json, and none with the input in it."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from labelplan.errors import InvalidInput, LabelplanError

MEDIA_TYPE = "application/problem+json"
_MAX_FAULTS = 20


def problem_response(problem: dict[str, Any], headers: Mapping[str, str] | None = None) -> Response:
    response = Response(json.dumps(problem), problem["status"], headers, MEDIA_TYPE)
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if response.status_code in (429, 503):
        response.headers["Retry-After"] = str(problem.get("retry_after", 1))
    return response


def invalid_fields(faults: list[Any]) -> InvalidInput:
    """Lists Pydantic's faults, less the input that it would echo."""
    errors = [_describe(fault) for fault in faults[:_MAX_FAULTS]]
    return InvalidInput(
        "; ".join(f"{each['field']}: {each['message']}" for each in errors[:5]), errors=errors
    )


def _describe(fault: Mapping[str, Any]) -> dict[str, str]:
    source, *steps = fault["loc"]
    if fault["type"] == "json_invalid":
        return {"field": source, "message": f"is not valid JSON, from character {steps[0]}"}
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in steps).lstrip(".")
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        message = "is not a field of this request; see /docs"
    elif fault["type"] == "union_tag_invalid":
        message = f"{fault['ctx']['discriminator']} must be one of {fault['ctx']['expected_tags']}"
    elif fault["type"] == "union_tag_not_found":
        message = f"{fault['ctx']['discriminator']} is required; see /docs for its values"
    return {"field": field or source, "message": message}


async def _respond(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        head = {"type": "about:blank", "title": HTTPStatus(error.status_code).phrase}
        return problem_response({**head, "status": error.status_code, "detail": error.detail}, error.headers)
    if isinstance(error, RequestValidationError):
        error = invalid_fields(list(error.errors()))
    assert isinstance(error, LabelplanError)
    return problem_response(error.problem())


def install(app: FastAPI) -> None:
    for kind in (LabelplanError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _respond)
