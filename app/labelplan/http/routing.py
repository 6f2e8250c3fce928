"""The routes of `/v1`. Each admits its request, then runs its endpoint off the event loop.

An endpoint with a parameter of the type `Caller` runs in a transaction. One without is a calculation.
An `async` endpoint is left to itself.
"""

import asyncio
import functools
import inspect
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from labelplan.errors import LabelplanError
from labelplan.http.admission import admit
from labelplan.http.auth import HttpCall
from labelplan.http.offload import measure
from labelplan.http.roles import roles_for
from labelplan.http.transactions import run_in_transaction
from labelplan.http.uploads import is_form, receive_upload

# Calculations hold the interpreter's lock. More threads would finish none sooner, and would starve the event
# loop, on which every poll and upload waits.
_calculators = ThreadPoolExecutor(2, "calculator")


async def _current_call(request: Request) -> HttpCall:
    call: HttpCall = request.state.call
    return call


Caller = Annotated[HttpCall, Depends(_current_call)]


def api_router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1", tags=[tag], route_class=ApiRoute)


class AdmittingRoute(APIRoute):
    """FastAPI reads a body before any dependency runs, so admission cannot be a dependency."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        needs = [each.call for each in self.dependant.dependencies]
        takes_upload = receive_upload in needs
        roles = roles_for(self, has_caller=_current_call in needs)
        # A route that starts no job must read its file itself, and a small file can unpack to a large one.
        reads_file = takes_upload and 202 not in (self.status_code, *self.responses)

        async def admit_and_handle(request: Request) -> Response:
            admitted = await admit(request, roles, takes_upload=takes_upload)
            if (offloader := request.app.state.offloader) and self.methods != {"GET"}:
                admitted, is_large = (admitted, reads_file) if is_form(admitted) else await measure(admitted)
                if is_large:
                    forwarded: Response = await offloader.forward(admitted)
                    return forwarded
            try:
                return await handle(admitted)
            except HTTPException as error:
                # FastAPI wraps whatever is raised while it reads a body.
                raise error.__cause__ if isinstance(error.__cause__, LabelplanError) else error from None

        return admit_and_handle


class ApiRoute(AdmittingRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        if not inspect.iscoroutinefunction(endpoint):
            parameters = inspect.signature(endpoint).parameters.values()
            caller = next((each.name for each in parameters if each.annotation is Caller), None)
            endpoint = _transactional(self, endpoint, caller) if caller else _calculation(endpoint)
        super().__init__(path, endpoint, **options)


def _transactional(route: APIRoute, endpoint: Callable[..., Any], caller: str) -> Callable[..., Any]:
    @functools.wraps(endpoint)
    async def run(**arguments: Any) -> Response:
        call: HttpCall = arguments[caller]
        async with call.request.app.state.tenant_semaphores[call.tenant]:
            return await run_in_threadpool(run_in_transaction, call, route, endpoint, arguments)

    return run


def _calculation(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(endpoint)
    async def run(**arguments: Any) -> Any:
        return await asyncio.wrap_future(_calculators.submit(endpoint, **arguments))

    return run
