import hashlib
import logging
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from labelplan.access import tenants
from labelplan.core.runtime import Runtime
from labelplan.core.stores import make_durable
from labelplan.errors import InvalidInput, NotFound, Unauthorized
from labelplan.tables.audit import AuditEvent
from labelplan.tables.base import now
from labelplan.tables.keys import ApiKey
from labelplan.tables.tenants import ADMIN

log = logging.getLogger(__name__)
DEFAULT_TENANT = "default"
KEY_FILE = "api-key"
FROM_ENVIRONMENT = "LABELPLAN_API_KEY"
LIVE_KEYS = select(ApiKey.tenant, ApiKey.id, ApiKey.role).where(ApiKey.revoked_at.is_(None))
_BY_DIGEST = LIVE_KEYS.where(ApiKey.digest == bindparam("digest"))
_REVOKED = "This API key is unknown or revoked."

Role = Literal["write", "read"]


class Identity(NamedTuple):
    tenant: str
    key_id: str
    role: str


_ADMIN = Identity(ADMIN, "admin", "admin")


def new_secret() -> str:
    return "lp_" + secrets.token_urlsafe(32)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create_key(
    db: Session, tenant: str, name: str, secret: str, role: Role = "write", by: str | None = None
) -> ApiKey:
    if name == FROM_ENVIRONMENT:
        # A start would take it for the variable's earlier value, and revoke it.
        raise InvalidInput(f"name: {FROM_ENVIRONMENT} is kept for the key in that variable. Choose another.")
    return _add_key(db, tenant, name, secret, role, by)


def _add_key(db: Session, tenant: str, name: str, secret: str, role: Role, by: str | None) -> ApiKey:
    tenants.ensure(db, tenant)
    key = ApiKey(tenant=tenant, name=name, role=role, digest=_digest(secret))
    db.add_all([key, AuditEvent(tenant=tenant, key_id=by, action="create_key", resource_id=key.id)])
    return key


def list_keys(db: Session) -> Sequence[ApiKey]:
    return db.scalars(select(ApiKey).order_by(ApiKey.id)).all()


def revoke_key(db: Session, key_id: str, by: str | None = None) -> None:
    key = db.get(ApiKey, key_id)
    if key is None or tenants.locked(db, key.tenant) is None:
        raise NotFound("There is no such key. `labelplan keys list` and GET /v1/admin/keys show their IDs.")
    key.revoked_at = key.revoked_at or now()
    db.add(AuditEvent(tenant=key.tenant, key_id=by, action="revoke_key", resource_id=key.id))


def hold_key(db: Session, key_id: str) -> None:
    """Raises if the key has been revoked. Otherwise a revocation waits until this transaction has ended."""
    live = LIVE_KEYS.where(ApiKey.id == key_id).with_for_update(read=True)
    if key_id != _ADMIN.key_id and db.execute(live).first() is None:
        raise Unauthorized(_REVOKED)


def identify(runtime: Runtime, secret: str) -> Identity:
    """Nothing is cached, so a revocation holds at once."""
    digest, admin_key = _digest(secret), runtime.settings.admin_key
    # This comes first, so that the admin key reads no document even if it was once a tenant's.
    if admin_key and secrets.compare_digest(digest, _digest(admin_key.get_secret_value().strip())):
        return _ADMIN
    found = runtime.rows.first(_BY_DIGEST, digest=digest)
    if found is None:
        raise Unauthorized(_REVOKED)
    return Identity(*found)


def ensure_first_key(runtime: Runtime) -> Path | None:
    """Sees that there is a key to start with. Returns the file that holds it, if the service made it."""
    file = runtime.settings.data_dir / KEY_FILE
    with runtime.transaction() as db:
        if runtime.settings.api_key:
            _adopt(db, runtime.settings.api_key.get_secret_value().strip())
            return None
        if not list_keys(db):
            secret = new_secret()
            with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as out:
                out.write(secret + "\n")
            make_durable(file)
            create_key(db, DEFAULT_TENANT, "first key", secret)
    return file if file.exists() else None


def _adopt(db: Session, secret: str) -> None:
    key = db.scalar(select(ApiKey).where(ApiKey.digest == _digest(secret)))
    if key is None:
        key = _add_key(db, DEFAULT_TENANT, FROM_ENVIRONMENT, secret, "write", by=None)
    elif key.revoked_at:
        log.warning("LABELPLAN_API_KEY holds a key that was revoked, and opens nothing; set a new one")
    # Whoever changes the variable means to retire its old value.
    for other in list_keys(db):
        if other is not key and other.name == FROM_ENVIRONMENT and not other.revoked_at:
            revoke_key(db, other.id)
