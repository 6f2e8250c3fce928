"""Who is calling."""

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from labelplan.access.keys import identify
from labelplan.access.sessions import CSRF_HEADER, identify_session
from labelplan.core.call import Call
from labelplan.errors import Unauthorized


class HttpCall(Call):
    def __init__(self, request: Request, tenant: str, key_id: str) -> None:
        super().__init__(request.app.state.runtime, tenant, key_id)
        self.request = request


async def authenticate(request: Request) -> HttpCall:
    runtime = request.app.state.runtime
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if CSRF_HEADER in request.headers and scheme.lower() != "bearer":
        tenant, key_id = await run_in_threadpool(identify_session, runtime, request)
    elif scheme.lower() == "bearer" and secret.strip():
        tenant, key_id = await run_in_threadpool(identify, runtime, secret.strip())
    else:
        raise Unauthorized("Send the header `Authorization: Bearer KEY`.")
    request.app.state.rate_limiter.admit(key_id)
    return HttpCall(request, tenant, key_id)
