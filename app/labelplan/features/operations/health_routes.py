from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.concurrency import run_in_threadpool

from labelplan import __version__
from labelplan.features.operations import health
from labelplan.http.auth import authenticate
from labelplan.kit.schemas import ResponseModel

router = APIRouter(tags=["Operations"])


class Health(ResponseModel):
    status: str
    version: str


@router.get("/healthz")
async def get_health() -> Health:
    """The process is up."""
    return Health(status="ok", version=__version__)


@router.get("/readyz", responses={503: {"model": health.Readiness, "description": "Something is down"}})
def get_readiness(request: Request, response: Response) -> health.Readiness:
    """200 if the database and the broker answer and a worker is alive; else 503."""
    readiness = health.readiness(request.app.state.runtime)
    response.status_code = 200 if readiness.ready else 503
    return readiness


@router.get("/metrics", response_class=PlainTextResponse, openapi_extra={"security": [{"key": []}]})
async def get_metrics(request: Request) -> Response:
    """Prometheus metrics of the whole service. They name no tenant, and any valid key may read them."""
    call = await authenticate(request)
    state = await run_in_threadpool(generate_latest, health.StateCollector(call.runtime))
    return Response(generate_latest(request.app.state.metrics) + state, media_type=CONTENT_TYPE_LATEST)
