from typing import Annotated

from fastapi import Query, Request
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool

from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.jobs import service
from labelplan.jobs.schemas import JobResponse, Status
from labelplan.jobs.waiting import Backlog
from labelplan.kit.schemas import Page
from labelplan.tables.jobs import FAULTS_FILE, OPEN, Job

router = api_router("Jobs")
MAX_WAIT_SECONDS = 300


@router.get("/jobs")
def list_jobs(
    call: Caller,
    paging: Paging,
    status: Status | None = None,
    kind: str | None = None,
    corpus_id: str | None = None,
    review_id: str | None = None,
) -> Page[JobResponse]:
    """The tenant's jobs, newest first."""
    filters = ((Job.status, status), (Job.kind, kind), (Job.corpus_id, corpus_id), (Job.review_id, review_id))
    chosen = [column == value for column, value in filters if value]
    return page(call, paging, Job, Backlog(call).describe, Job.parent_id.is_(None), *chosen)


@router.get("/jobs/{job_id}")
async def get_job(
    call: Caller,
    request: Request,
    job_id: str,
    wait: Annotated[float, Query(ge=0, allow_inf_nan=False, description="Seconds; at most 300 count.")] = 0,
) -> JobResponse:
    """The job. With `wait`, the response comes when the job ends or the time is up."""
    job = await run_in_threadpool(service.poll, call, job_id)
    if not wait or job.status not in OPEN:
        return job
    await request.app.state.watcher.wait(job_id, min(wait, MAX_WAIT_SECONDS))
    return await run_in_threadpool(service.poll, call, job_id)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(call: Caller, job_id: str) -> JobResponse:
    """End a queued or running job. It stores no result."""
    job = call.get(Job, job_id)
    service.cancel(call, job)
    return JobResponse.model_validate(job)


@router.get(
    "/jobs/{job_id}/faults", response_class=FileResponse, responses={200: {"content": {"text/csv": {}}}}
)
def download_job_faults(call: Caller, job_id: str) -> FileResponse:
    """Every bad row of an uploaded file, as CSV."""
    file = service.faults_file(call, call.get(Job, job_id))
    return FileResponse(file, media_type="text/csv", filename=FAULTS_FILE)
