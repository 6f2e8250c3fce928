"""A GPU's failures, played by a stand-in for torch."""

import logging
import os
import sys
from contextlib import ExitStack
from unittest.mock import MagicMock, Mock

import numpy as np
import pytest
from typer.testing import CliRunner

from labelplan.cli import app
from labelplan.jobs.workers import CUDA
from labelplan.tables.jobs import QUEUES
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.ml import cuda
from labelplan_worker.pipelines import embeddings
from labelplan_worker.runtime import subjobs
from labelplan_worker.runtime import worker as workers
from tests.support.documents import documents
from tests.support.jobs import any_params, handling, queue_job, run_one

pytestmark = pytest.mark.parametrize("new_database", [lambda: None], ids=["sqlite"])
ILLEGAL_ADDRESS = RuntimeError("CUDA error: an illegal memory access was encountered")
SHORTAGE = RuntimeError("CUDA error: out of memory")


@pytest.fixture
def torch(monkeypatch, new_database):
    fake = MagicMock(__version__="2.13.0")
    fake.version.cuda = "13.0"
    fake.cuda.get_device_name.return_value = "NVIDIA L4"
    # SciPy asks whether arrays are instances of it.
    fake.Tensor = type("Tensor", (), {})
    monkeypatch.setitem(sys.modules, "torch", fake)
    monkeypatch.setattr(cuda, "CDLL", Mock())
    for module in ("labelplan.jobs.workers", workers.__name__):
        monkeypatch.setattr(f"{module}.installed_extras", lambda: ["neural"])
    return fake


def new_worker(idle):
    return workers.Worker(idle.runtime, "worker_a", QUEUES, HANDLERS)


def gpu_job(idle):
    return queue_job(idle, idle.api, idle.corpus, queue="gpu", extra="neural")


def job_of(idle, job_id):
    return idle.api.ok("GET", f"/v1/jobs/{job_id}")


@pytest.mark.parametrize(
    ("fault", "status", "said"),
    [
        (None, "ready", "NVIDIA L4"),
        ("The NVIDIA driver on your system is too old (found version 12040).", "unusable", "too old"),
        ("CUDA error: no kernel image is available\nFor debugging", "unusable", "no kernel image"),
    ],
)
def test_the_device_is_tried_at_start_and_reported_everywhere(idle, torch, caplog, fault, status, said):
    torch.ones.side_effect = fault and RuntimeError(fault)
    with caplog.at_level(logging.INFO):
        worker = new_worker(idle)
    (line,) = [each for each in caplog.records if each.msg == "tried the GPU"]
    assert (line.levelname, line.facts["status"]) == ("ERROR" if fault else "INFO", status)

    devices = []
    gpu_job(idle)
    with worker.running(), handling(test=lambda job: devices.append(job.device) or (lambda db: None)):
        worker.drain()
        (report,) = idle.api.ok("GET", "/v1/methods")["gpus"]
        assert report["status"] == status and said in report["detail"]
        assert idle.api.ok("GET", "/readyz")["gpus"] == {"ready": 0, "unusable": 0, status: 1}
        check = CliRunner().invoke(app, ["check-worker", "--data-dir", str(idle.runtime.settings.data_dir)])
    assert bool(check.exit_code) == bool(fault)
    assert devices == [None if fault else "cuda"]


def test_no_driver_or_no_visible_card_is_no_fault(torch):
    torch.cuda.device_count.return_value = 0
    assert cuda.try_device().status == "absent"
    cuda.CDLL.side_effect = OSError
    assert cuda.try_device() == ("absent", "There is no NVIDIA driver.")


@pytest.mark.parametrize("in_subjob", [False, True])
def test_after_a_sticky_error_the_job_goes_back_and_the_worker_exits(idle, torch, monkeypatch, in_subjob):
    def breaking(job):
        torch.ones.side_effect = ILLEGAL_ADDRESS
        raise ILLEGAL_ADDRESS

    def sharing(job):
        subjobs.share(job, [any_params("subjob")], job.stage("sharing"))

    monkeypatch.setattr(workers.os, "_exit", sys.exit)
    first, second = gpu_job(idle), gpu_job(idle)
    with handling(test=sharing if in_subjob else breaking, subjob=breaking):
        for expected in ("queued", "queued", "failed"):
            torch.ones.side_effect = None
            with pytest.raises(SystemExit) as stop:
                new_worker(idle).drain()
            assert (stop.value.code, job_of(idle, first)["status"]) == (os.EX_SOFTWARE, expected)
    assert "lost its GPU" in job_of(idle, first)["error"]["detail"]
    assert job_of(idle, second)["attempt"] == 0


def test_no_memory_for_the_model_fails_the_job_and_spares_the_worker(idle, torch, monkeypatch):
    worker, job = new_worker(idle), gpu_job(idle)
    torch.ones.side_effect = SHORTAGE
    monkeypatch.setattr(embeddings, "Encoder", Mock(side_effect=SHORTAGE))
    with handling(test=lambda job: embeddings.load_encoder("large", job.device)):
        worker.drain()
    error = job_of(idle, job)["error"]
    assert error["status"] == 503 and "too little free memory" in error["detail"]


@pytest.mark.parametrize("parent_has_gpu", [True, False])
def test_workers_with_and_without_a_gpu_do_not_fail_each_others_job(idle, torch, monkeypatch, parent_has_gpu):
    encoded, helped = [], []

    class Encoder:
        def __init__(self, model, device, precision):
            self.device, self.revision = device, "1"
            self.settings = precision or embeddings.default_precision(device)

        def encode(self, texts, progress):
            encoded.append((self.device, self.settings))
            return np.ones((len(texts), 2), np.float32), np.zeros(len(texts), bool)

    def parent(job):
        embeddings.embed(job, job.snapshot(1), np.arange(30), "model")
        return lambda db: None

    def run_after_the_other_worker(*arguments, run_next=subjobs.run_next):
        if not helped:
            helped.append(run_one(idle, name="other", extras=extras[not parent_has_gpu]))
        return run_next(*arguments)

    extras = {True: ["neural", CUDA], False: ["neural"]}
    idle.api.ok("POST", f"/v1/corpora/{idle.corpus}/imports", json={"documents": documents(30)})
    run_one(idle)
    for name, value in {"Encoder": Encoder, "SHARD_SIZE": 10, "_loaded": {}}.items():
        monkeypatch.setattr(embeddings, name, value)
    monkeypatch.setattr(subjobs, "run_next", run_after_the_other_worker)
    job = gpu_job(idle)
    with handling(test=parent):
        run_one(idle, extras=extras[parent_has_gpu])
    assert job_of(idle, job)["status"] == "succeeded"
    mixed = [("cuda", "float32"), (None, "float32"), (None, "float32")]
    assert encoded == ([("cuda", "float16")] * 3 if parent_has_gpu else mixed)


def test_replicas_take_a_card_each_before_any_shares_one(new_database, tmp_path, monkeypatch):
    program = tmp_path / "nvidia-smi"
    program.write_text("#!/bin/sh\necho GPU-aa-1\necho GPU-bb-2\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    with ExitStack() as running:

        def start_replica():
            running.enter_context(cuda.own_card(tmp_path / "gpus"))
            return os.environ.pop("CUDA_VISIBLE_DEVICES")

        assert [start_replica() for _ in range(4)] == ["3", "GPU-aa-1", "GPU-bb-2", "GPU-aa-1"]
        running.close()
        assert start_replica() == "GPU-aa-1"
