from labelplan.access import keys
from labelplan.features.operations.audit_routes import AuditEntry, AuditFilters, events
from labelplan.features.tenants import deletion, service
from labelplan.features.tenants.schemas import (
    KeyRequest,
    KeyResponse,
    NewKey,
    OwnKey,
    QuotaChange,
    TenantResponse,
    Usage,
)
from labelplan.http.paging import Paging, page_across_tenants
from labelplan.http.routing import Caller, api_router
from labelplan.kit.schemas import Page
from labelplan.tables.keys import ApiKey
from labelplan.tables.tenants import ADMIN

router = api_router("Tenants")


@router.get("/me")
def get_own_key(call: Caller) -> OwnKey:
    """The tenant and the role of the key that asks."""
    return OwnKey.model_validate(call)


@router.get("/usage")
def get_usage(call: Caller) -> Usage:
    """Documents, bytes and job seconds, for the tenant and for each of its corpora, and the quotas."""
    return service.usage_of(call, call.tenant)


@router.post("/admin/keys", status_code=201)
def create_key(call: Caller, body: KeyRequest) -> NewKey:
    """Make a key, and its tenant if that is new. Like all of `/v1/admin`, it takes LABELPLAN_ADMIN_KEY."""
    return service.create_key(call, body)


@router.get("/admin/keys")
def list_keys(call: Caller, paging: Paging, tenant: str | None = None) -> Page[KeyResponse]:
    """The keys of one tenant or of all, revoked ones too, newest first."""
    chosen = [] if tenant is None else [ApiKey.tenant == tenant]
    return page_across_tenants(
        call, paging, ApiKey, KeyResponse.model_validate, ApiKey.tenant != ADMIN, *chosen
    )


@router.delete("/admin/keys/{key_id}", status_code=204)
def revoke_key(call: Caller, key_id: str) -> None:
    """Refuse the key and its console sessions from now on. Jobs that it started go on."""
    keys.revoke_key(call.db, key_id, by=call.key_id)


@router.get("/admin/tenants")
def list_tenants(call: Caller, paging: Paging) -> Page[TenantResponse]:
    """Every tenant by name, with its usage and quotas."""
    return service.list_tenants(call, paging)


@router.get("/admin/tenants/{tenant:path}")
def get_tenant(call: Caller, tenant: str) -> Usage:
    """What the tenant itself sees at `/v1/usage`."""
    return service.usage_of(call, tenant)


@router.patch("/admin/tenants/{tenant:path}")
def change_quotas(call: Caller, tenant: str, body: QuotaChange) -> Usage:
    """Limit the tenant's documents and bytes. What it already holds stays."""
    return service.change_quotas(call, tenant, body)


@router.delete("/admin/tenants/{tenant:path}", status_code=204)
def delete_tenant(call: Caller, tenant: str) -> None:
    """Remove for good its corpora with their files and jobs, its keys, sessions, webhooks and audit log."""
    deletion.delete_tenant(call, tenant)


@router.get("/admin/audit")
def list_admin_events(call: Caller, paging: Paging, filters: AuditFilters) -> Page[AuditEntry]:
    """What the admin key has changed, and the deletions of deleted tenants' corpora, newest first."""
    return events(call, paging, filters)
