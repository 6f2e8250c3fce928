"""Every error as RFC 9457 problem+json, and none with the input in it."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from labelplan.errors import LabelplanError
from labelplan.kit.faults import invalid_fields

MEDIA_TYPE = "application/problem+json"


def problem_response(problem: dict[str, Any], headers: Mapping[str, str] | None = None) -> Response:
    response = Response(json.dumps(problem), problem["status"], headers, MEDIA_TYPE)
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if response.status_code in (429, 503):
        response.headers["Retry-After"] = str(problem.get("retry_after", 1))
    return response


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
