"""Who is calling."""

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from labelplan.access.keys import Identity, identify
from labelplan.access.sessions import CSRF_HEADER, identify_session
from labelplan.core.call import Call
from labelplan.errors import Unauthorized


class HttpCall(Call):
    def __init__(self, request: Request, identity: Identity) -> None:
        super().__init__(request.app.state.runtime, identity.tenant, identity.key_id)
        self.role = identity.role
        self.request = request


async def authenticate(request: Request) -> HttpCall:
    runtime = request.app.state.runtime
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if CSRF_HEADER in request.headers and scheme.lower() != "bearer":
        identity = await run_in_threadpool(identify_session, runtime, request)
    elif scheme.lower() == "bearer" and secret.strip():
        identity = await run_in_threadpool(identify, runtime, secret.strip())
    else:
        raise Unauthorized("Send the header `Authorization: Bearer KEY`.")
    request.app.state.rate_limiter.admit(identity.key_id)
    return HttpCall(request, identity)
