import asyncio
import threading

import httpx

from tests.support.jobs import queue_job


def test_a_wait_that_runs_out_returns_the_open_job(idle):
    job = queue_job(idle, idle.api, idle.corpus)
    assert idle.api.ok("GET", f"/v1/jobs/{job}?wait=0.05")["status"] == "queued"
    assert "wait" in idle.api.refused("GET", f"/v1/jobs/{job}?wait=nan")


def test_jobs_are_listed_by_status_and_cancelling_twice_is_harmless(idle):
    first, second = (queue_job(idle, idle.api, idle.corpus) for _ in range(2))
    for _ in range(2):
        cancelled = idle.api.post(f"/v1/jobs/{first}/cancel")
        assert (cancelled.status_code, cancelled.json()["status"]) == (200, "cancelled")
    assert [job["id"] for job in idle.api.ok("GET", "/v1/jobs?status=queued")["items"]] == [second]


def test_500_long_polls_hold_no_thread_or_connection_and_all_end_with_the_job(idle):
    job, threads_before = queue_job(idle, idle.api, idle.corpus), threading.active_count()
    request = f"GET /v1/jobs/{job}?wait=300 HTTP/1.1\r\nHost: x\r\nConnection: close\r\n"
    request += f"Authorization: Bearer {idle.api.key}\r\n\r\n"

    async def poll():
        reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(idle.url).port)
        writer.write(request.encode())
        response = await reader.read()
        writer.close()
        return response

    async def all_polls():
        polls = asyncio.gather(*(poll() for _ in range(500)))
        while len(idle.app.state.watcher._waiting) < 500:
            assert not polls.done()
            await asyncio.sleep(0.05)
        # The watcher's query and the sweeper's.
        assert idle.runtime.engine.pool.checkedout() <= 3
        assert threading.active_count() - threads_before <= 41
        idle.api.ok("POST", f"/v1/jobs/{job}/cancel")
        return await polls

    responses = asyncio.run(asyncio.wait_for(all_polls(), 120))
    assert all(b'"status":"cancelled"' in response for response in responses)
