"""What can go wrong. Each fault does its harm, waits, and then undoes only what an operator would."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import redis

from tests.support.servers import eventually, need

LEASE_SECONDS = 3
_DISK_BYTES = 2**31


@contextmanager
def small_disk(folder, size=_DISK_BYTES):
    """A real file system that can be filled in a moment."""
    folder.mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder]
    need(
        os.geteuid() == 0 and subprocess.run(mount, capture_output=True).returncode == 0,
        "root, to mount a disk",
    )
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def kill_api(deployment, rng):
    deployment.server.kill()
    deployment.server.wait()
    deployment.start_server()


def kill_worker(deployment, rng):
    worker = rng.choice(eventually(deployment.worker_processes))
    with suppress(psutil.NoSuchProcess):
        worker.kill()
    eventually(lambda: deployment.revive_workers() or not worker.is_running())
    deployment.revive_workers()


def freeze_worker(deployment, rng):
    """All of them, so that whichever holds a job loses its lease."""
    workers = eventually(deployment.worker_processes)
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.suspend()
    time.sleep(rng.uniform(1.5, 3) * LEASE_SECONDS)
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.resume()


def fill_disk(deployment, rng):
    """By shrinking it, which is quick enough to catch a job. With a little room, writes fail half way."""
    disk, room = deployment.data_dir.parent, rng.choice([0, 0, 2**14, 2**16, 2**18])
    eventually(lambda: _resize(disk, shutil.disk_usage(disk).used + room))
    time.sleep(rng.uniform(1, 3))
    assert _resize(disk, _DISK_BYTES)


def _resize(disk, size):
    return subprocess.run(["mount", "-o", f"remount,size={size}", disk], capture_output=True).returncode == 0


def restart_postgres(deployment, rng):
    _restart(deployment.postgres, rng)


def restart_redis(deployment, rng):
    _restart(deployment.redis, rng)


def restart_s3(deployment, rng):
    _restart(deployment.s3, rng)


def freeze_s3(deployment, rng):
    """It accepts connections and answers nothing."""
    server = psutil.Process(deployment.s3.process.pid)
    server.suspend()
    time.sleep(rng.uniform(1.5, 3) * LEASE_SECONDS)
    server.resume()


def empty_redis(deployment, rng):
    with redis.Redis.from_url(deployment.redis.url) as client:
        client.flushall()


def _restart(server, rng):
    server.stop()
    time.sleep(rng.uniform(0, 2))
    server.start()


FAULTS = {"embedded": [kill_api, kill_worker, freeze_worker, fill_disk]}
FAULTS["scaled"] = [*FAULTS["embedded"], restart_postgres, restart_redis, empty_redis]
FAULTS["bucket"] = [kill_api, kill_worker, freeze_worker, fill_disk, restart_s3, freeze_s3]
