from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from labelplan.jobs import leases
from labelplan.jobs.sweeper import sweep
from labelplan.tables.jobs import Job
from tests.support.jobs import claimant, queue_job


def expire(service, job_id):
    with service.runtime.transaction() as db:
        db.execute(update(Job).where(Job.id == job_id).values(lease_ends=0))
    sweep(service.runtime)


def claim(service, **options):
    job = leases.claim(service.runtime, claimant(**options))
    return job and job.id


def test_racing_workers_claim_each_job_once(idle):
    queued = [queue_job(idle, idle.api, idle.corpus) for _ in range(30)]

    def take_all(name):
        return list(iter(lambda: claim(idle, name=name), None))

    with ThreadPoolExecutor(6) as pool:
        taken = [job for jobs in pool.map(take_all, "abcdef") for job in jobs]
    assert sorted(taken) == queued


def test_a_worker_whose_lease_ran_out_can_write_nothing(idle):
    job_id = queue_job(idle, idle.api, idle.corpus)
    frozen = leases.claim(idle.runtime, claimant())
    sweep(idle.runtime)
    assert claim(idle) is None

    expire(idle, job_id)
    successor = leases.claim(idle.runtime, claimant("worker_b"))
    assert (frozen.attempt, successor.attempt) == (1, 2)
    with idle.runtime.transaction() as db:
        assert not leases.write(db, frozen, status="succeeded")
        assert leases.is_held(db, successor)


def test_the_third_crash_fails_the_job_and_the_queue_moves_on(idle):
    poison, innocent = (queue_job(idle, idle.api, idle.corpus) for _ in range(2))
    for _ in range(3):
        assert claim(idle) == poison
        expire(idle, poison)
    job = idle.api.ok("GET", f"/v1/jobs/{poison}")
    assert job["status"] == "failed"
    assert "lost the database 3 times" in job["error"]["detail"]
    assert claim(idle) == innocent


def test_a_lane_runs_one_job_at_a_time_in_order(idle):
    first, second = (queue_job(idle, idle.api, idle.corpus, lane="one") for _ in range(2))
    other = queue_job(idle, idle.api, idle.corpus, lane="two")
    assert [claim(idle), claim(idle), claim(idle)] == [first, other, None]
    expire(idle, first)
    assert claim(idle) == first
    idle.api.ok("POST", f"/v1/jobs/{first}/cancel")
    assert claim(idle) == second


def test_a_worker_takes_only_its_queues(idle):
    job = queue_job(idle, idle.api, idle.corpus, queue="gpu")
    assert [claim(idle, queues=["cpu"]), claim(idle, queues=["gpu"])] == [None, job]


def test_a_tenant_with_nothing_running_goes_first(idle):
    busy = [queue_job(idle, idle.api, idle.corpus) for _ in range(3)]
    assert claim(idle) == busy[0]
    with idle.client() as other:
        late = queue_job(idle, other, other.corpus())
    assert [claim(idle), claim(idle)] == [late, busy[1]]


def test_the_sweeper_announces_queued_jobs_again(idle):
    queue_job(idle, idle.api, idle.corpus, queue="gpu")
    woken = []
    idle.runtime.wake = woken.append
    sweep(idle.runtime)
    assert set(woken) == {"gpu"}


@pytest.mark.parametrize("new_database", [lambda: None], ids=["sqlite"])
def test_choosing_a_job_takes_steps_in_proportion_to_the_queue(idle):
    def steps_after_adding(count):
        job = {"tenant": "a", "key_id": "a", "corpus_id": idle.corpus, "kind": "test", "queue": "cpu"}
        steps = []
        with idle.runtime.transaction() as db:
            db.add_all(Job(**job, params={}, lane="one" if each % 2 else None) for each in range(count))
            db.flush()
            driver = db.connection().connection.driver_connection
            driver.set_progress_handler(lambda: steps.append(1), 100)
            assert db.scalar(leases.next_job(claimant()))
            driver.set_progress_handler(None, 0)
        return len(steps)

    assert steps_after_adding(100) * 12 > steps_after_adding(900)
