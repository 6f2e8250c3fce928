from typing import Annotated

from fastapi import Query

from labelplan.features.culling import service
from labelplan.features.culling.schemas import CullingQuery, CullingResponse
from labelplan.http.routing import Caller, api_router
from labelplan.tables.reviews import Review

router = api_router("Reviews")


@router.get("/reviews/{review_id}/culling")
def measure_culling(call: Caller, review_id: str, query: Annotated[CullingQuery, Query()]) -> CullingResponse:
    """How many relevant documents lie outside the review's `reading`, with limits."""
    return service.measure(call, call.get(Review, review_id), query)
