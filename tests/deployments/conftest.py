import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from labelplan.access.keys import identify
from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from tests.support.deployments import deployed
from tests.support.jobs import queue_job


@pytest.fixture(scope="module", params=["embedded", "scaled"])
def deployment(request, tmp_path_factory):
    paths = [str(Path(__file__).parent / "odd_jobs"), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = {"PYTHONPATH": os.pathsep.join(paths), "LABELPLAN_NO_SUCH_SETTING": "2"}
    folder = tmp_path_factory.mktemp(request.param)
    with deployed(request.param, folder, environment=environment, lease_seconds=5) as running:
        yield running


@pytest.fixture
def odd_job(deployment):
    """Queues a job that kills its worker (`poison=True`) or runs `until` a file exists."""
    database_url = deployment.environment.get("LABELPLAN_DATABASE_URL")
    runtime = Runtime(Settings(data_dir=deployment.data_dir, database_url=database_url))
    tenant, key_id, _ = identify(runtime, deployment.key)
    caller, service = SimpleNamespace(tenant=tenant, key_id=key_id), SimpleNamespace(runtime=runtime)
    yield lambda **params: queue_job(service, caller, deployment.api.corpus(), "odd", params)
    runtime.engine.dispose()
