"""A tenant's row: made with its first key, and locked by whatever must not race its deletion."""

from sqlalchemy import update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from labelplan.errors import Conflict, InvalidInput
from labelplan.tables.tenants import Tenant

MAX_NAME_LENGTH = 200


def locked(db: Session, name: str) -> Tenant | None:
    hold = update(Tenant).where(Tenant.name == name).values(deleting=Tenant.deleting).returning(Tenant)
    return db.scalar(hold.execution_options(populate_existing=True))


def ensure(db: Session, name: str) -> None:
    tenant = locked(db, name)
    if tenant is None:
        _check_name(name)
        insert = sqlite.insert if db.get_bind().dialect.name == "sqlite" else postgresql.insert
        db.execute(insert(Tenant).values(name=name).on_conflict_do_nothing())
        tenant = locked(db, name)
    if tenant is None or tenant.deleting:
        raise Conflict("The tenant is being deleted. If that was cut short, send the DELETE again.")


def _check_name(name: str) -> None:
    """It must stand in a URL's path as it is. Names in brackets are the service's own."""
    is_plain = name[:1].isalnum() and name.isprintable() and name == name.strip()
    if not is_plain or len(name) > MAX_NAME_LENGTH or set(name) & set("/\\?#%"):
        raise InvalidInput(
            f"tenant: begin it with a letter or digit, keep it to {MAX_NAME_LENGTH} characters, and leave "
            "out / \\ ? # % and any space at its end."
        )
