"""What a tenant uses, and its quotas. Each corpus keeps its own figures, so a total reads no file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from labelplan.core.blobs import Blobs
from labelplan.errors import TooLarge
from labelplan.tables.corpora import Corpus, Part
from labelplan.tables.jobs import REMOVAL, Job
from labelplan.tables.tenants import Tenant

_ADD_DOCUMENTS = ("import", "restore")
CHANGE_DOCUMENTS = (*_ADD_DOCUMENTS, REMOVAL)
_MEASURES = {"documents": Corpus.document_count, "bytes": Corpus.size_bytes}


def add_seconds(db: Session, job: Job, seconds: float) -> None:
    """The tenant's total takes them if the corpus is gone, or its restore has not succeeded."""
    corpus = update(Corpus).where(Corpus.id == job.corpus_id, Corpus.tenant == job.tenant)
    if not db.scalar(corpus.values(job_seconds=Corpus.job_seconds + seconds).returning(Corpus.id)):
        # A deleted tenant's name may be a new one's already.
        owner = update(Tenant).where(Tenant.name == job.tenant, Tenant.created_at <= job.created_at)
        db.execute(owner.values(past_job_seconds=Tenant.past_job_seconds + seconds))


def file_sizes(blobs: Blobs, corpus_id: str) -> dict[str, int]:
    """Ask before the transaction, since a bucket may be slow to answer."""
    return blobs.store.files(f"{corpus_id}/outputs")


def measure(db: Session, corpus_id: str, sizes: Mapping[str, int]) -> None:
    """Only the documents' own files count. Caches come and go, and the tenant has no say in them."""
    paths = db.scalars(select(Part.path).where(Part.corpus_id == corpus_id).distinct()).all()
    size = sum(sizes.get(f"{corpus_id}/{path}", 0) for path in paths)
    db.execute(update(Corpus).where(Corpus.id == corpus_id).values(size_bytes=size))


@contextmanager
def within_quota(db: Session, job: Job, sizes: Mapping[str, int]) -> Iterator[None]:
    """Goes around the storing of a job's result. What does not grow passes, also past a lowered quota."""
    if job.kind not in CHANGE_DOCUMENTS:
        yield
        return
    figures = select(*_MEASURES.values()).where(Corpus.id == job.corpus_id)
    before = db.execute(figures).one()
    yield
    measure(db, job.corpus_id, sizes)
    if job.kind in _ADD_DOCUMENTS:
        after = db.execute(figures).one()
        # Held until the commit, so that two corpora's jobs cannot both take the last of the room.
        tenant = db.get(Tenant, job.tenant, with_for_update=True)
        for unit, old, new in zip(_MEASURES, before, after, strict=True):
            if tenant and new > old:
                _check(db, tenant, unit, counted=new - old)


def refuse_if_full(db: Session, tenant_name: str, job_kind: str) -> None:
    """An import may only correct documents, so a full count of them cannot refuse it unread."""
    if job_kind in _ADD_DOCUMENTS and (tenant := db.get(Tenant, tenant_name)):
        for unit in ["bytes"] if job_kind == "import" else _MEASURES:
            _check(db, tenant, unit, counted=0)


def _check(db: Session, tenant: Tenant, unit: str, counted: int) -> None:
    """`counted` is the growth that the corpora's figures already hold. With none, one more must fit."""
    quota = getattr(tenant, f"max_{unit}")
    if quota is None:
        return
    total = int(db.scalar(select(func.sum(_MEASURES[unit])).where(Corpus.tenant == tenant.name)) or 0)
    if total + (not counted) > quota:
        used = total - counted
        more = f", and this would add {counted:,}" if counted else ""
        raise TooLarge(
            f"The tenant holds {used:,} of its quota of {quota:,} {unit}{more}. Nothing was stored. Delete a "
            "corpus or remove documents, or ask the operator to raise the quota.",
            code="over-quota",
            values={"unit": unit, "quota": quota, "used": used},
        )
