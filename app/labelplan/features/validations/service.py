"""Starting a validation, and ending it."""

import secrets

from sqlalchemy import select

from labelplan.certification.validation.verdicts import Verdict
from labelplan.core import events
from labelplan.core.call import Call
from labelplan.errors import Conflict, InvalidInput
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.imports.params import ImportParams
from labelplan.features.labels.ledger import current_labels
from labelplan.features.labels.params import OverlayParams
from labelplan.features.validations import advice, planning
from labelplan.features.validations.params import ValidationParams
from labelplan.features.validations.responses import read_history, replay
from labelplan.features.validations.schemas import SizedValidation, ValidationPlan, ValidationRequest
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import seed_or_fresh
from labelplan.tables.base import lock, now
from labelplan.tables.batches import Batch
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import OPEN, Job
from labelplan.tables.reviews import Review
from labelplan.tables.selections import Selection
from labelplan.tables.validations import Validation


def preview(call: Call, review: Review, request: ValidationRequest) -> ValidationPlan:
    draw = _next_draw(call, review, request)
    open_documents = _open_documents(call, review)
    draws = call.db.scalars(
        select(Validation).where(Validation.review_id == review.id).order_by(Validation.attempt)
    )
    open_validations = [each.id for each in draws if each.verdict is None]
    return ValidationPlan(
        **dict(draw),
        open_documents=open_documents,
        open_validations=open_validations,
        statement=advice.statement(draw),
        warnings=list(advice.warnings(draw, request, open_documents, len(open_validations))),
    )


def _open_documents(call: Call, review: Review) -> int:
    batches = (
        select(Selection.ids).join(Batch).where(Batch.review_id == review.id, Batch.released_at.is_(None))
    )
    served = {each for ids in call.db.scalars(batches) for each in ids}
    return len(served.difference(current_labels(call.db, review).ids.to_pylist()))


def _next_draw(call: Call, review: Review, request: ValidationRequest) -> SizedValidation:
    snapshot = snapshot_of(call, call.get(Corpus, review.corpus_id))
    return planning.next_draw(call.db, call.blobs, review, snapshot, review.ledger_position, request)[0]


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
            "Wait for it to end.",
            code="job-running",
            values={"job_id": job_id},
        )
    # What the job would refuse is refused now.
    _refuse_hopeless(_next_draw(call, review, request), request)
    params = ValidationParams(
        review_id=review.id,
        request=request,
        version=call.get(Corpus, review.corpus_id).version,
        position=review.ledger_position,
        seed=seed_or_fresh(request.seed),
        nonce=secrets.token_hex(16),
    )
    return jobs.submit(call, review.corpus_id, params)


def _refuse_hopeless(draw: SizedValidation, request: ValidationRequest) -> None:
    """A forecast under the target keeps an attempt from being wasted, even if it is stale."""
    is_poor = (
        draw.plan.expected_recall_from == "forecast" and draw.plan.expected_recall <= draw.apparent_target
    )
    if (
        is_poor
        and draw.design != "blind"
        and draw.plan.power is not None
        and draw.plan.power < request.power
        and not request.size
    ):
        raise InvalidInput(
            f"{advice.statement(draw)} Review further and forecast again; `expected_recall` or `size` "
            "overrides this."
        )


def abandon(call: Call, validation: Validation) -> None:
    lock(call.db, validation)
    if validation.verdict is not None:
        raise Conflict("The validation has its verdict, which is final. There is nothing to abandon.")
    history = read_history(call.db, validation)
    conclude(validation, replay(call.blobs, validation, history).verdict(abandoned=True))
    events.record_verdict(call.db, validation)


def conclude(validation: Validation, verdict: Verdict | None) -> None:
    """Record the verdict, if there is one."""
    if verdict:
        validation.verdict = verdict.model_dump(mode="json")
        validation.verdict_upload = validation.uploads
        validation.decided_at = now()
