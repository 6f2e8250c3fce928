"""Starting a validation, and ending it."""

import secrets
from collections.abc import Sequence

from sqlalchemy import select

from labelplan.certification.validation.history import ValidationLabel, counted_labels
from labelplan.certification.validation.schemas import ValidationPlan, ValidationRequest
from labelplan.certification.validation.verdicts import judge
from labelplan.core.call import Call
from labelplan.errors import Conflict
from labelplan.features.forecasts.latest import forecast_recall
from labelplan.features.imports.params import ImportParams
from labelplan.features.labels.params import OverlayParams
from labelplan.features.validations import planning
from labelplan.features.validations.files import FrozenSets
from labelplan.features.validations.params import ValidationParams
from labelplan.features.validations.responses import read_history
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import seed_or_fresh
from labelplan.tables.base import lock, now
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import OPEN, Job
from labelplan.tables.reviews import Review
from labelplan.tables.validations import Validation


def preview(call: Call, review: Review, request: ValidationRequest) -> ValidationPlan:
    documents = call.get(Corpus, review.corpus_id).document_count
    populations = planning.populations_of(request.design, documents, review.positive, review.negative)
    terms = planning.next_terms(call.db, call.blobs, review, review.ledger_position, request)
    return planning.plan(terms, populations, request, forecast_recall(call.db, review))


def start(call: Call, review: Review, request: ValidationRequest) -> JobResponse:
    """Freeze the sets, and only then make the nonce.

    No route shows a job's parameters. So nothing of the draw can be known until the job stores the
    validation, and with it the attempt; a job that is cancelled or crashes tells nothing and spends nothing.
    """
    importing = (Job.kind == ImportParams.kind) & (Job.corpus_id == review.corpus_id)
    labeling = (Job.kind == OverlayParams.kind) & (Job.review_id == review.id)
    changing = (importing | labeling) & Job.status.in_(OPEN)
    if job_id := call.db.scalar(select(Job.id).where(changing).limit(1)):
        raise Conflict(
            f"The job {job_id} is still adding documents or labels, which the validation would leave out. "
            "Wait for it to end."
        )
    expectation = preview(call, review, request).plan
    params = ValidationParams(
        review_id=review.id,
        request=request,
        version=call.get(Corpus, review.corpus_id).version,
        position=review.ledger_position,
        forecast=expectation.expected_recall if expectation.expected_recall_from == "forecast" else None,
        seed=seed_or_fresh(request.seed),
        nonce=secrets.token_hex(16),
    )
    return jobs.submit(call, review.corpus_id, params)


def abandon(call: Call, validation: Validation) -> None:
    lock(call.db, validation)
    if validation.verdict is not None:
        raise Conflict("The validation has its verdict, which is final. There is nothing to abandon.")
    decide(validation, FrozenSets(call.blobs, validation), read_history(call.db, validation), abandoned=True)


def decide(
    validation: Validation, frozen: FrozenSets, history: Sequence[ValidationLabel], *, abandoned: bool = False
) -> None:
    protocol = validation.protocol
    drawn = frozen.drawn(len(history))
    labels = counted_labels(protocol, drawn, history)
    if verdict := judge(protocol, drawn, labels, abandoned=abandoned):
        validation.verdict = verdict.model_dump(mode="json")
        validation.verdict_upload, validation.decided_at = validation.uploads, now()
