from datetime import datetime
from typing import Annotated

from pydantic import Field

from labelplan.access.keys import Role
from labelplan.kit.schemas import Body, Name, Number, ResponseModel, example

Quota = Annotated[int, Field(ge=0, le=2**62), Number]


class KeyRequest(Body):
    model_config = example({"tenant": "acme", "name": "review platform", "role": "read"})

    tenant: Name
    """A name that is new makes a tenant."""
    name: Annotated[str, Field(max_length=200)] | None = None
    """A note on whose key it is."""
    role: Role = "write"


class KeyResponse(ResponseModel):
    id: str
    tenant: str
    name: str
    role: Role
    created_at: datetime
    revoked_at: datetime | None


class NewKey(KeyResponse):
    key: str
    """It is shown only this once."""


class OwnKey(ResponseModel):
    tenant: str
    role: Role
    key_id: str


class QuotaChange(Body):
    """Null lifts a quota. One that is left out stays as it is."""

    model_config = example({"max_documents": 5_000_000, "max_bytes": 100_000_000_000})

    max_documents: Quota | None = None
    max_bytes: Quota | None = None


class _Figures(ResponseModel):
    documents: int
    bytes: int
    """Of texts, fields and supplied vectors, compressed as they are stored. Caches do not count."""
    job_seconds: float
    """How long workers have spent on its jobs. A tenant's include those of deleted corpora."""


class CorpusUsage(_Figures):
    corpus_id: str
    external_id: str | None


class TenantResponse(_Figures):
    tenant: str
    created_at: datetime
    max_documents: int | None
    max_bytes: int | None
    deleting: bool
    """Its deletion has begun. If that was cut short, send the DELETE again."""


class Usage(TenantResponse):
    corpora: list[CorpusUsage]
    """Each of them, newest first."""
