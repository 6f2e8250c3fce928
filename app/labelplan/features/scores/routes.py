from typing import Annotated, Any

from fastapi import Query, Response

from labelplan.features.scores import service
from labelplan.features.scores.schemas import (
    ScoreDownload,
    ScoreFileOptions,
    ScoresRequest,
    ScoresResponse,
    ScoresSummary,
    WhichScores,
)
from labelplan.http.routing import Caller, api_router
from labelplan.http.uploads import Uploaded, upload_body
from labelplan.jobs.schemas import JobResponse
from labelplan.tables.reviews import Review

router = api_router("Reviews")

_BODY = upload_body({"file": "A column of IDs and a column of scores."}, ScoreFileOptions, ScoresRequest)
_FOR_A_FILE: dict[int | str, dict[str, Any]] = {202: {"model": JobResponse, "description": "For a file."}}
_FORMATS: dict[int | str, dict[str, Any]] = {
    200: {"model": ScoresResponse, "content": {"text/plain": {}, "text/csv": {}}}
}


@router.post("/reviews/{review_id}/scores", status_code=202)
def start_scoring(call: Caller, review_id: str) -> JobResponse:
    """Train our model on the labels so far and score every document, without serving a batch."""
    return service.start_scoring(call, call.get(Review, review_id))


@router.put(
    "/reviews/{review_id}/scores", openapi_extra=_BODY, response_model=ScoresSummary, responses=_FOR_A_FILE
)
def put_scores(call: Caller, review_id: str, upload: Uploaded) -> ScoresSummary | JobResponse:
    """Use the platform's scores in place of ours, and of any sent before: JSON at once, a file as a job."""
    review = call.get(Review, review_id)
    if upload.multipart:
        return service.submit_file(call, review, upload)
    return service.put_scores(call, review, upload.parse(ScoresRequest))


@router.get("/reviews/{review_id}/scores", responses=_FORMATS)
def download_scores(call: Caller, review_id: str, options: Annotated[ScoreDownload, Query()]) -> Response:
    """Every document's score, highest first. Ours run from 0 to 1, and are not probabilities."""
    return service.download(call, call.get(Review, review_id), options)


@router.get("/reviews/{review_id}/scores/summary")
def get_scores_summary(call: Caller, review_id: str, which: Annotated[WhichScores, Query()]) -> ScoresSummary:
    """Where the scores came from, and whether they are up to date."""
    review = call.get(Review, review_id)
    return service.describe(call, review, service.get_scores(call, review, which.source))


@router.delete("/reviews/{review_id}/scores", status_code=204)
def drop_platform_scores(call: Caller, review_id: str) -> None:
    """Forget the platform's scores, and go back to ours."""
    service.drop_platform_scores(call, call.get(Review, review_id))
