"""What all tables have in common."""

import secrets
import time
from datetime import UTC, datetime
from typing import Any, ClassVar, TypeVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    MetaData,
    TypeDecorator,
    update,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from labelplan.errors import NotFound

Json = dict[str, Any]
VERBATIM = {"verbatim": True}
"""The `info` of a column in which a restore must not replace records' IDs. None may be looked up."""


def now() -> datetime:
    return datetime.now(UTC)


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets the zone and Postgres answers in the server's, so store UTC without one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        int: BigInteger,
        float: Double,
        datetime: UtcTime,
        Json: JSON(none_as_null=True),
        list[str]: JSON(none_as_null=True),
        list[Json]: JSON(none_as_null=True),
    }


class Owned(Base):
    """Belongs to one tenant. Its ID is made with the object, and IDs sort by age."""

    __abstract__ = True
    noun: ClassVar[str]
    """Begins the ID, and names the thing in a 404."""

    id: Mapped[str] = mapped_column(primary_key=True, sort_order=-3)
    tenant: Mapped[str] = mapped_column(index=True, sort_order=-2)
    created_at: Mapped[datetime] = mapped_column(sort_order=-1)

    def __init__(self, **columns: Any) -> None:
        fresh = f"{self.noun}_{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"
        super().__init__(**{"id": fresh, "created_at": now(), **columns})


class OfCorpus(Owned):
    """Goes when its corpus is deleted."""

    __abstract__ = True
    corpus_id: Mapped[str] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"), index=True)


OwnedT = TypeVar("OwnedT", bound=Owned)


def get_owned(db: Session, table: type[OwnedT], record_id: str, tenant: str) -> OwnedT:
    record = db.get(table, record_id)
    if record is None or record.tenant != tenant:
        raise NotFound(
            f"There is no such {table.noun}. Check the ID, and that the key is of the same tenant."
        )
    return record


def lock(db: Session, record: Owned) -> None:
    """Hold the record until the commit and read it afresh, so that a check and its write cannot be parted."""
    table = type(record)
    held = update(table).where(table.id == record.id).values(created_at=table.created_at).returning(table.id)
    if db.scalar(held.execution_options(synchronize_session=False)) is None:
        raise NotFound(f"The {table.noun} has been deleted.")
    db.refresh(record)
