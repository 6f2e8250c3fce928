import pytest
from sqlalchemy import update

from labelplan.features.selections import feasibility
from labelplan.tables.jobs import QUEUES, Job, WorkerRecord
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.runtime import worker as workers
from tests.support.documents import documents


def test_a_million_vectors_repay_a_gpu_and_a_thousand_do_not():
    assert feasibility.repays_a_gpu("farthest_cosine", 1_000_000, 1000, 384)
    assert not feasibility.repays_a_gpu("coverage", 1000, 100, 384)


@pytest.mark.parametrize("cuda", [True, False])
def test_large_selections_on_supplied_vectors_go_to_a_live_gpu(idle, monkeypatch, cuda):
    trial = workers.cuda.Trial("ready" if cuda else "absent", "")
    monkeypatch.setattr(workers.cuda, "try_device", lambda: trial)
    monkeypatch.setattr("labelplan.jobs.workers.installed_extras", lambda: ["neural"])
    monkeypatch.setattr(workers, "installed_extras", lambda: ["neural"])
    worker = workers.Worker(idle.runtime, "worker_a", QUEUES, HANDLERS)
    made = [each | {"vector": [number, 1]} for number, each in enumerate(documents(20))]
    idle.api.ok("POST", f"/v1/corpora/{idle.corpus}/imports", json={"documents": made})
    with worker.running():
        worker.drain()

    def queue(representation):
        body = {"size": 5, "representation": representation}
        job = idle.api.ok("POST", f"/v1/corpora/{idle.corpus}/selections", json=body)
        with idle.runtime.session() as db:
            return db.get(Job, job["id"]).queue

    assert queue("supplied") == "cpu"
    monkeypatch.setattr(feasibility, "GPU_SECONDS", 0)
    assert (queue("supplied"), queue("lsa")) == ("gpu" if cuda else "cpu", "cpu")
    with idle.runtime.transaction() as db:
        db.execute(update(WorkerRecord).values(seen_at=0))
    assert queue("supplied") == "cpu"
