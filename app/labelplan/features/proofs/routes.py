from typing import Annotated

from fastapi import Query, Response

from labelplan.certification.proof.schemas import ProofResponse
from labelplan.features.proofs import reporting, service
from labelplan.features.proofs.record import ProofRecord
from labelplan.features.proofs.schemas import PopulationOptions, ProofRequest, ProofView
from labelplan.http.routing import Caller, api_router
from labelplan.tables.reviews import Review

router = api_router("Proofs")


@router.put("/reviews/{review_id}/proof")
def put_proof(call: Caller, review_id: str, body: ProofRequest) -> ProofResponse:
    """Start the review's running proof, or change its targets. Then read batches with the goal `prove`."""
    review = call.get(Review, review_id)
    service.set_terms(call, review, body)
    return service.describe(call.db, ProofRecord(call.db, call.blobs, review))


@router.get("/reviews/{review_id}/proof")
def get_proof(call: Caller, review_id: str, view: Annotated[ProofView, Query()]) -> ProofResponse:
    """The recall and precision that are proved now, and the labels that are likely to be left."""
    return service.describe(call.db, ProofRecord(call.db, call.blobs, call.get(Review, review_id)), view)


@router.get(
    "/reviews/{review_id}/proof/population",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}, "text/plain": {}}}},
)
def download_proof_population(
    call: Caller, review_id: str, options: Annotated[PopulationOptions, Query()]
) -> Response:
    """Each document's label, and its stratum in every round. `labelplan verify` takes it with the report."""
    return reporting.download_population(
        ProofRecord(call.db, call.blobs, call.get(Review, review_id)), options
    )
