from typing import Annotated, Literal

from fastapi import Header, Query, Response
from fastapi.responses import HTMLResponse

from labelplan.certification.proof.schemas import ProofReport
from labelplan.certification.validation.report import ValidationReport
from labelplan.features.calc.budget import BudgetRequest, budget
from labelplan.features.proofs.record import ProofRecord
from labelplan.features.proofs.reporting import proof_report
from labelplan.features.proofs.schemas import ReportView
from labelplan.features.reports import pages, service
from labelplan.http.routing import Caller, api_router
from labelplan.tables.reviews import Review
from labelplan.tables.validations import Validation

router = api_router("Reports")
_HEADERS = {"Content-Security-Policy": pages.POLICY}


@router.get(
    "/validations/{validation_id}/report",
    response_model=ValidationReport,
    responses={200: {"content": {"text/html": {}}}},
)
def get_validation_report(
    call: Caller,
    validation_id: str,
    format: Literal["json", "html"] | None = None,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> ValidationReport | Response:
    """The whole record: as JSON for `labelplan verify`, or with `format=html` as one page to print."""
    report = service.validation_report(call, call.get(Validation, validation_id))
    if format == "html" or (format is None and accept.startswith("text/html")):
        return HTMLResponse(pages.validation_page(report), headers=_HEADERS)
    return report


@router.get(
    "/reviews/{review_id}/proof/report",
    response_model=ProofReport,
    responses={200: {"content": {"text/html": {}}}},
)
def get_proof_report(
    call: Caller,
    review_id: str,
    view: Annotated[ReportView, Query()],
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> ProofReport | Response:
    """The claim and every round: as JSON for `labelplan verify`, or with `format=html` as a page to print."""
    report = proof_report(call.db, ProofRecord(call.db, call.blobs, call.get(Review, review_id)), view)
    if view.format == "html" or (view.format is None and accept.startswith("text/html")):
        return HTMLResponse(pages.proof_page(report), headers=_HEADERS)
    return report


@router.post("/calc/budget/report", response_class=HTMLResponse)
def print_budget(body: BudgetRequest, title: Annotated[str, Query(max_length=200)] = "") -> HTMLResponse:
    """The answer of `/calc/budget` as one page to print. `title` names the matter."""
    return HTMLResponse(pages.budget_page(body, budget(body), title), headers=_HEADERS)
