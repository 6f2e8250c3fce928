"""The ASGI application."""

from fastapi import Depends, FastAPI
from fastapi_offline import FastAPIOffline
from prometheus_client import CollectorRegistry

from labelplan import __version__
from labelplan.core.runtime import Runtime
from labelplan.features.archives import routes as archives
from labelplan.features.batches import routes as batches
from labelplan.features.calc import routes as calc
from labelplan.features.corpora import routes as corpora
from labelplan.features.culling import routes as culling
from labelplan.features.estimates import routes as estimates
from labelplan.features.forecasts import routes as forecasts
from labelplan.features.imports import routes as imports
from labelplan.features.labels import routes as labels
from labelplan.features.operations import audit_routes, health_routes, job_routes
from labelplan.features.populations import routes as populations
from labelplan.features.proofs import routes as proofs
from labelplan.features.removals import routes as removals
from labelplan.features.reports import routes as reports
from labelplan.features.reviews import routes as reviews
from labelplan.features.samples import routes as samples
from labelplan.features.scores import routes as scores
from labelplan.features.selections import routes as selections
from labelplan.features.studies import routes as studies
from labelplan.features.tenants import routes as tenants
from labelplan.features.validations import routes as validations
from labelplan.features.webhooks import routes as webhooks
from labelplan.http import openapi, problems
from labelplan.http.limits import RateLimiter, tenant_semaphores
from labelplan.http.observer import Observer
from labelplan.http.offload import Offloader
from labelplan.http.queries import refuse_ignored_parameters
from labelplan.jobs.watcher import Watcher
from labelplan.server.console import routes as console

_DESCRIPTION = """Which documents to label, how many to sample, and what recall can be claimed.

Sign in to the console, or choose **Authorize** and paste an API key.
Long work answers 202 with a job: poll it with `?wait=30`, then fetch its `result_url`."""
_ROUTERS = (
    # Routes are tried in order, and most requests are polls.
    job_routes.router,
    corpora.router,
    populations.router,
    imports.router,
    removals.router,
    selections.router,
    calc.router,
    samples.router,
    reviews.router,
    labels.router,
    scores.router,
    batches.router,
    proofs.router,
    estimates.router,
    culling.router,
    forecasts.router,
    validations.router,
    reports.router,
    studies.router,
    archives.router,
    webhooks.router,
    tenants.router,
    audit_routes.router,
    health_routes.router,
    console.router,
)
_TAGS = (
    "Corpora",
    "Imports",
    "Removals",
    "Selections",
    "Jobs",
    "Calculators",
    "Samples",
    "Reviews",
    "Proofs",
    "Validations",
    "Studies",
    "Archives",
    "Webhooks",
    "Tenants",
)


def create_app(runtime: Runtime, offloader: Offloader | None = None, *, is_child: bool = False) -> FastAPI:
    """An `offloader` passes large requests to an app that `is_child`. With none, they are served here."""
    app = FastAPIOffline(
        title="labelplan",
        version=__version__,
        description=_DESCRIPTION,
        openapi_tags=[{"name": tag} for tag in _TAGS],
        dependencies=[Depends(refuse_ignored_parameters)],
        # The console serves /docs, on the files that this class mounts.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.runtime = runtime
    app.state.offloader = offloader
    app.state.rate_limiter = RateLimiter(runtime.settings.max_requests_per_second)
    app.state.tenant_semaphores = tenant_semaphores()
    app.state.watcher = Watcher(runtime)
    app.state.metrics = CollectorRegistry()
    app.add_middleware(Observer, registry=app.state.metrics, adopts_id=is_child)
    problems.install(app)
    for router in _ROUTERS:
        app.include_router(router)
    generate = app.openapi

    def document() -> dict[str, object]:
        if "securitySchemes" not in generate()["components"]:
            openapi.complete(generate())
        return generate()

    app.openapi = document  # type: ignore[method-assign]
    return app
