from typing import Annotated

from fastapi import Query

from labelplan.features.estimates import service
from labelplan.features.estimates.schemas import EstimateQuery, EstimateResponse
from labelplan.http.routing import Caller, api_router
from labelplan.tables.reviews import Review

router = api_router("Reviews")


@router.get("/reviews/{review_id}/estimate")
def estimate_prevalence(
    call: Caller, review_id: str, query: Annotated[EstimateQuery, Query()]
) -> EstimateResponse:
    """The share of a sample's population that is relevant, overall and by stratum, by this review."""
    return service.estimate(call, call.get(Review, review_id), query)
