"""A review's labels and scores take effect in the order in which they were sent."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.errors import Conflict
from labelplan.jobs.params import ReviewJobParams
from labelplan.tables.jobs import OPEN, Job
from labelplan.tables.reviews import Review


class InOrderParams(ReviewJobParams):
    """A review's files, scorings and batches share a lane, so that each follows those sent before it."""

    def lane(self, corpus_id: str) -> str:
        return f"ranking:{self.review_id}"


def refuse_while_loading(db: Session, review: Review, kind: str) -> None:
    """A request that acts at once would be undone by an earlier file of this `kind` that is still waiting."""
    waiting = select(Job.id, Job.params).where(Job.review_id == review.id, Job.kind == kind)
    for job in db.execute(waiting.where(Job.status.in_(OPEN)).order_by(Job.id.desc())):
        if not job.params["options"].get("dry_run"):
            raise Conflict(
                f"A file of {kind} sent earlier has not been loaded yet. Wait for /v1/jobs/{job.id}, "
                "or cancel it, and send this request again.",
                code="job-running",
                job_id=job.id,
            )
