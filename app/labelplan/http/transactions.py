"""An endpoint's work, its audit event and its stored response land in one transaction."""

from collections.abc import Callable, Mapping
from typing import Any

from fastapi import Response
from fastapi.routing import APIRoute
from pydantic import BaseModel

from labelplan.access import audit
from labelplan.http.auth import HttpCall
from labelplan.http.idempotency import Idempotency, SealedIdempotency, json_response
from labelplan.http.roles import CHANGE_NO_MATTER
from labelplan.jobs.schemas import JobResponse


def run_in_transaction(
    call: HttpCall, route: APIRoute, endpoint: Callable[..., Any], arguments: Mapping[str, Any]
) -> Response:
    request = call.request
    path = request.scope["path"]
    once = _idempotency(call, route, path, arguments)
    if once and (first := once.replay()):
        return first
    try:
        with call.transaction():
            result = endpoint(**arguments)
            response = _as_response(result, route.status_code or 200, request.path_params)
            if request.method not in ("GET", "HEAD"):
                audit.record(call, route.name, path, getattr(result, "id", None))
            if once:
                once.remember(response)
    except Exception:
        # A twin of this request may have committed in the meantime.
        if once and (first := once.replay()):
            return first
        raise
    return response


def _idempotency(
    call: HttpCall, route: APIRoute, path: str, arguments: Mapping[str, Any]
) -> Idempotency | None:
    key = call.request.headers.get("idempotency-key")
    creates = call.request.method == "POST" or 202 in route.responses
    if not key or not creates or route.name in CHANGE_NO_MATTER:
        return None
    if call.role == "admin" and (secret := call.settings.admin_key):
        return SealedIdempotency(call, secret.get_secret_value(), key, path, arguments.values())
    return Idempotency(call, key, path, arguments.values())


def _as_response(
    result: BaseModel | Response | None, status: int, path_params: Mapping[str, str]
) -> Response:
    if result is None:
        return Response(status_code=204)
    if isinstance(result, Response):
        return result
    body = result.model_dump_json(by_alias=True).encode()
    if isinstance(result, JobResponse) and result.id not in path_params.values():
        return json_response(body, 202, f"/v1/jobs/{result.id}")
    return json_response(body, status)
