"""Job kinds for tests, and the worker's side of the protocol by hand."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from labelplan.core.call import Call
from labelplan.jobs.leases import Claimant
from labelplan.jobs.params import JobParams
from labelplan.jobs.service import submit
from labelplan.tables.jobs import QUEUES
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.runtime.runner import run_next


def claimant(name="worker_a", **options):
    return Claimant(name, **{"queues": QUEUES, "extras": [], **options})


def run_one(service, **options):
    return run_next(service.runtime, claimant(**options), HANDLERS, lambda: False)


def any_params(name, in_lane=None, **values):
    class AnyParams(JobParams, extra="allow"):
        kind = name

        def lane(self, corpus_id):
            return in_lane

    return AnyParams(**values)


def queue_job(service, api, corpus, kind="test", params=None, lane=None, **options):
    call = Call(service.runtime, api.tenant, api.key_id)
    with call.transaction():
        return submit(call, corpus, any_params(kind, lane, **params or {}), **options).id


@contextmanager
def handling(**handlers):
    modules = {f"handler_{kind}": SimpleNamespace(run=run) for kind, run in handlers.items()}
    # Not patch.dict on sys.modules, which would also forget every module imported meanwhile.
    sys.modules.update(modules)
    with patch.dict(HANDLERS, {kind: f"handler_{kind}" for kind in handlers}):
        yield
