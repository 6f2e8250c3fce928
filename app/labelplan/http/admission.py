"""What is checked before a request's body is read: the key and its role, the rate, the URL and the size."""

from fastapi import Request
from starlette.datastructures import MutableHeaders

from labelplan.errors import InvalidInput
from labelplan.http.auth import authenticate
from labelplan.http.limits import capped
from labelplan.http.roles import check_role


async def admit(request: Request, roles: tuple[str, ...], *, takes_upload: bool) -> Request:
    """Returns the same request with its caller in `state.call`, and a body that stops at the limit."""
    call = request.state.call = await authenticate(request)
    check_role(call.role, roles)
    if "\0" in request.scope["path"] or b"%00" in request.scope["query_string"]:
        raise InvalidInput("The URL holds a NUL character. Remove it.")
    if not takes_upload:
        # These routes take nothing but JSON, and `curl -d` calls it a form.
        MutableHeaders(scope=request.scope)["content-type"] = "application/json"
    setting = "max_upload_bytes" if takes_upload else "max_body_bytes"
    limit = getattr(call.settings, setting)
    declared = request.headers.get("content-length")
    return Request(request.scope, capped(request.receive, declared, limit, f"LABELPLAN_{setting.upper()}"))
