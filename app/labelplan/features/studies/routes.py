from typing import Any, Literal

from fastapi import Response

from labelplan.features.studies import export, service
from labelplan.features.studies.schemas import (
    PlotName,
    StudyRequest,
    StudyResponse,
    StudyResult,
    StudyRuns,
    StudySummary,
    TableName,
)
from labelplan.http.downloads import attachment
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus
from labelplan.tables.studies import Study

router = api_router("Studies")

_IMAGE_TYPES = {"svg": "image/svg+xml", "png": "image/png"}


def _as(*media_types: str) -> dict[str, Any]:
    content: dict[str, Any] = {media_type: {} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


@router.post("/corpora/{corpus_id}/studies", status_code=202)
def start_study(call: Caller, corpus_id: str, body: StudyRequest) -> JobResponse:
    """On a corpus that is coded already, simulate how good a classifier each way of picking would train."""
    return service.start_study(call, call.get(Corpus, corpus_id), body)


@router.get("/corpora/{corpus_id}/studies")
def list_studies(call: Caller, corpus_id: str, paging: Paging) -> Page[StudySummary]:
    """The corpus's studies, newest first."""
    of_corpus = Study.corpus_id == call.get(Corpus, corpus_id).id
    return page(call, paging, Study, StudySummary.model_validate, of_corpus)


@router.get("/studies/{study_id}")
def get_study(call: Caller, study_id: str) -> StudyResponse:
    """The study's findings, and what produced them."""
    return service.describe(call.get(Study, study_id))


@router.get("/studies/{study_id}/runs")
def get_study_runs(call: Caller, study_id: str) -> StudyRuns:
    """The scores of every training set."""
    return StudyRuns.model_validate(call.get(Study, study_id))


@router.get("/studies/{study_id}/tables/{table}", **_as("text/csv"))
def download_study_table(call: Caller, study_id: str, table: TableName) -> Response:
    """One of the study's tables, as CSV."""
    study = call.get(Study, study_id)
    rows = export.rows_of(table, {"runs": study.runs} if table == "runs" else study.result)
    return attachment([export.to_csv(rows)], f"{study.id}-{table}.csv")


@router.get("/studies/{study_id}/plots/{plot}", **_as(*_IMAGE_TYPES.values()))
def draw_study_plot(
    call: Caller, study_id: str, plot: PlotName, format: Literal["svg", "png"] = "svg"
) -> Response:
    """One of the study's plots."""
    from labelplan.features.studies import plots

    findings = StudyResult.model_validate(call.get(Study, study_id).result)
    return Response(plots.draw(plot, findings, format), media_type=_IMAGE_TYPES[format])
