import os
import signal
import time
from pathlib import Path


def run(job):
    if job.record.params.get("poison"):
        os.kill(os.getpid(), signal.SIGKILL)
    report = job.stage("holding")
    while not Path(job.record.params["until"]).exists():
        report(0, 1)
        time.sleep(0.05)
    return lambda db: "/v1/jobs"
