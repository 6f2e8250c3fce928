"""Runs matters through a deployment while it breaks, then checks all that was acknowledged.

The seed fixes the faults, their order and their pauses; where each strikes is up to the scheduler.
"""

import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from tests.faults.faults import FAULTS, LEASE_SECONDS, small_disk
from tests.faults.matters import CLAWED_BACK, LABELED, SAMPLED, VALIDATED, redraw, work_through
from tests.support.api import Api
from tests.support.deployments import deployed
from tests.support.servers import eventually
from tests.support.traces import unpacked

_CLIENTS, _KINDS_OF_MATTER = 2, 3
_SETTINGS = {
    "lease_seconds": LEASE_SECONDS,
    "stray_seconds": 8,
    # Otherwise an innocent job that is struck three times would rightly be given up.
    "max_crashes": 1000,
}


def withstand(kind, folder, rounds, seed, workers=1):
    """Each kind of fault strikes `rounds` times. Returns counts; a broken promise is an AssertionError."""
    rng = random.Random(seed)
    faults = FAULTS[kind] * rounds
    rng.shuffle(faults)
    with (
        small_disk(folder / "disk") as disk,
        deployed(kind, folder, workers, data_dir=disk / "data", **_SETTINGS) as deployment,
    ):
        undisturbed = [work_through(deployment.api, each) for each in range(_KINDS_OF_MATTER)]
        matters = _work_during(deployment, faults, rng)
        for matter in matters:
            assert matter.picks == undisturbed[matter.seed].picks
            _check_writes(deployment.api, matter)
            _check_jobs(deployment.api, matter)
        everything = [*undisturbed, *matters]
        corpora = {each["id"] for each in _all(deployment.api, "/v1/corpora")}
        assert corpora == {matter.corpus for matter in everything}
        eventually(
            lambda: _check_files(deployment, everything) or True, 60, (AssertionError, FileNotFoundError)
        )
    jobs = [job for matter in matters for job in matter.endings.values()]
    return {
        "faults": dict(Counter(fault.__name__ for fault in faults)),
        "matters": len(matters),
        "jobs": len(jobs),
        "jobs started more than once": sum(job["attempt"] > 1 for job in jobs),
        "jobs failed on a full disk": sum(job["status"] == "failed" for job in jobs),
        "requests refused on a full disk": sum(matter.refused_for_space for matter in matters),
    }


def _work_during(deployment, faults, rng):
    over, numbers = Event(), itertools.count()

    def work():
        done = []
        with Api(deployment.url, deployment.key) as api:
            while not over.is_set():
                done.append(work_through(api, next(numbers) % _KINDS_OF_MATTER))
        return done

    with ThreadPoolExecutor(_CLIENTS) as pool:
        clients = [pool.submit(work) for _ in range(_CLIENTS)]
        try:
            for fault in faults:
                _await_moment(deployment.api, rng, lambda: any(each.done() for each in clients))
                fault(deployment, rng)
        finally:
            over.set()
        return [matter for client in clients for matter in client.result()]


def _await_moment(api, rng, given_up):
    """Mostly in one of the next few jobs, so that faults meet every kind; at times while still recovering."""
    seen, wanted = set(), rng.randrange(6)

    def enough_have_run():
        jobs = api.get("/v1/jobs", params={"status": "running"})
        seen.update(job["id"] for job in jobs.json().get("items", []))
        return len(seen) >= wanted or given_up()

    eventually(enough_have_run, seconds=300)
    time.sleep(rng.expovariate(20))


def _all(api, path, **params):
    while True:
        page = api.ok("GET", path, params={"limit": 1000, **params})
        yield from page["items"]
        if page["next_cursor"] is None:
            return
        params["cursor"] = page["next_cursor"]


def _check_writes(api, matter):
    corpus, review = f"/v1/corpora/{matter.corpus}", f"/v1/reviews/{matter.review}"
    assert api.ok("GET", corpus)["version"] == 5
    assert sum(each["size"] for each in _all(api, f"{corpus}/removals")) == 1
    stored = _all(api, f"{corpus}/documents", include_text=True)
    assert [{"id": each["id"], "text": each["text"], **each["fields"]} for each in stored] == matter.documents
    assert [each["id"] for each in _all(api, f"{corpus}/selections")] == [matter.selection]
    assert api.ok("GET", f"/v1/selections/{matter.selection}/ids")["ids"] == matter.picks

    assert [each["id"] for each in _all(api, f"{corpus}/reviews")] == [matter.review]
    labels = {each["id"]: each["value"] for each in _all(api, f"{review}/labels")}
    assert labels == dict(list(matter.codes.items())[:LABELED])
    assert [each["added"] for each in _all(api, f"{review}/ledger")] == [LABELED // 2] * 2

    assert [each["left"] for each in _all(api, f"{review}/scopes")] == [1]
    assert [each["size"] for each in _all(api, f"{corpus}/samples")] == [SAMPLED, SAMPLED // 2]
    assert [each["id"] for each in _all(api, f"{corpus}/validations")] == [matter.validation]
    validation = api.ok("GET", f"/v1/validations/{matter.validation}")
    assert (validation["attempt"], validation["labeled"]) == (1, VALIDATED)
    assert validation["status"] in ("passed", "failed")
    assert api.ok("GET", validation["ids_url"])["ids"] == redraw(matter, validation["nonce"])


def _check_jobs(api, matter):
    """No job that was not acknowledged, and none that changed after it was seen to end."""
    assert {job["id"]: job for job in _all(api, "/v1/jobs", corpus_id=matter.corpus)} == matter.endings


def _check_files(deployment, matters):
    data_dir = deployment.data_dir
    assert not [*(data_dir / "trash").iterdir(), *(data_dir / "spool").iterdir()]
    stored = [each.relative_to(data_dir / "corpora").parts for each in data_dir.glob("corpora/*/*/*")]
    if deployment.storage_url:
        stored = [key.split("/")[:3] for key in deployment.s3.contents(deployment.storage_url)]
    assert {corpus for corpus, _, _ in stored} == {matter.corpus for matter in matters}
    kept = {
        (matter.corpus, "outputs", f"{id}-{job['attempt']}")
        for matter in matters
        for id, job in matter.endings.items()
        if job["status"] == "succeeded"
    }
    # A removal stores its files before it ends, so they may be those of an attempt that was lost.
    removals = tuple(id for each in matters for id, job in each.endings.items() if job["kind"] == "removal")
    for corpus, area, name in stored:
        is_removals = area == "outputs" and name.startswith(removals)
        assert area.startswith("cache") or (corpus, area, name) in kept or is_removals
    files = [file for file in data_dir.rglob("*") if file.is_file()]
    assert not any(CLAWED_BACK.encode() in unpacked(file) for file in files)
