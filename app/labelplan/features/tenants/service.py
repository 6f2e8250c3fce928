from sqlalchemy import select

from labelplan.access import keys, tenants
from labelplan.core.call import Call
from labelplan.errors import NotFound
from labelplan.features.tenants.schemas import (
    CorpusUsage,
    KeyRequest,
    KeyResponse,
    NewKey,
    QuotaChange,
    TenantResponse,
    Usage,
)
from labelplan.http.paging import PageRequest
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus
from labelplan.tables.tenants import Tenant


def found(tenant: Tenant | None) -> Tenant:
    if tenant is None:
        raise NotFound("There is no such tenant. GET /v1/admin/tenants lists them.")
    return tenant


def create_key(call: Call, request: KeyRequest) -> NewKey:
    secret = keys.new_secret()
    key = keys.create_key(call.db, request.tenant, request.name or "", secret, request.role, by=call.key_id)
    return NewKey(**dict(KeyResponse.model_validate(key)), key=secret)


def list_tenants(call: Call, paging: PageRequest) -> Page[TenantResponse]:
    after = select(Tenant).where(Tenant.name > (paging.cursor or "")).order_by(Tenant.name)
    listed = call.db.scalars(after.limit(paging.limit + 1)).all()
    items = [TenantResponse.model_validate(dict(_usage(call, each))) for each in listed[: paging.limit]]
    return Page(items=items, next_cursor=items[-1].tenant if len(listed) > len(items) else None)


def change_quotas(call: Call, name: str, change: QuotaChange) -> Usage:
    tenant = found(tenants.locked(call.db, name))
    for quota in change.model_fields_set:
        setattr(tenant, quota, getattr(change, quota))
    return _usage(call, tenant)


def usage_of(call: Call, name: str) -> Usage:
    return _usage(call, found(call.db.get(Tenant, name)))


def _usage(call: Call, tenant: Tenant) -> Usage:
    figures = select(
        Corpus.id.label("corpus_id"),
        Corpus.external_id,
        Corpus.document_count.label("documents"),
        Corpus.size_bytes.label("bytes"),
        Corpus.job_seconds,
    )
    rows = call.db.execute(figures.where(Corpus.tenant == tenant.name).order_by(Corpus.id.desc()))
    corpora = [CorpusUsage.model_validate(row) for row in rows]
    return Usage(
        tenant=tenant.name,
        created_at=tenant.created_at,
        documents=sum(each.documents for each in corpora),
        bytes=sum(each.bytes for each in corpora),
        job_seconds=round(tenant.past_job_seconds + sum(each.job_seconds for each in corpora), 3),
        max_documents=tenant.max_documents,
        max_bytes=tenant.max_bytes,
        deleting=tenant.deleting,
        corpora=corpora,
    )
