from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from labelplan.access import sessions
from labelplan.errors import Unauthorized
from labelplan.features.reports.pages import STYLE_HASH
from labelplan.http.routing import ApiRoute, Caller
from labelplan.server.console import first_rows

_FOLDER = Path(__file__).parent
_FILES = StaticFiles(directory=_FOLDER / "static")
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    # A printable page opens from a blob, and so inherits this policy.
    f"style-src 'self' {STYLE_HASH}",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser refuses to turn any string into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
# Swagger UI writes markup and inline styles, which the console's own policy forbids.
_DOCS_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Referrer-Policy": "no-referrer",
    # Revalidated on each load, so an upgrade never mixes old modules with new.
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)
_session = APIRouter(prefix="/console/session", route_class=ApiRoute)


@_session.put("")
def sign_in(call: Caller, request: Request) -> Response:
    if sessions.CSRF_HEADER in request.headers:
        raise Unauthorized("A session cannot renew itself. Sign in with an API key.")
    cookie, csrf_token = sessions.begin(call)
    response = JSONResponse(
        {"csrf_token": csrf_token, "tenant": call.tenant}, headers={"Cache-Control": "no-store"}
    )
    # The browser's Origin tells of HTTPS even behind a proxy that ends it.
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(
        sessions.cookie_name(request),
        cookie,
        path=call.settings.path_prefix or "/",
        secure=secure,
        httponly=True,
        samesite="strict",
    )
    return response


@_session.delete("")
def sign_out(call: Caller, request: Request) -> Response:
    sessions.end(call, request)
    response = Response(status_code=204)
    response.delete_cookie(sessions.cookie_name(request), path=call.settings.path_prefix or "/")
    return response


router.include_router(_session)
router.include_router(first_rows.router)


@router.get("/")
async def open_console(request: Request) -> Response:
    return await get_console_file(request, "index.html")


@router.get("/docs")
async def open_api_reference() -> Response:
    return FileResponse(_FOLDER / "docs.html", headers=_HEADERS | {"Content-Security-Policy": _DOCS_POLICY})


@router.get("/console/example.csv")
async def get_example_corpus() -> Response:
    return FileResponse(_FOLDER / "example_mail.csv", headers=_HEADERS)


@router.get("/console/{name:path}")
async def get_console_file(request: Request, name: str) -> Response:
    response = await _FILES.get_response(name, request.scope)
    response.headers.update(_HEADERS)
    return response
