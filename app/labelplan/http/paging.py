"""Lists, newest first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query
from sqlalchemy import ColumnElement, select

from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.kit.schemas import ItemT, Page
from labelplan.tables.base import OwnedT


@dataclass(frozen=True)
class PageRequest:
    limit: int
    cursor: str | None


async def _page_request(
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    cursor: Annotated[str | None, Query(description="The `next_cursor` of the page before.")] = None,
) -> PageRequest:
    return PageRequest(limit, cursor)


Paging = Annotated[PageRequest, Depends(_page_request)]


def bad_cursor() -> InvalidInput:
    return InvalidInput("`cursor` must be the `next_cursor` of an earlier page of this list.")


def page(
    call: Call,
    paging: PageRequest,
    table: type[OwnedT],
    describe: Callable[[OwnedT], ItemT],
    *conditions: ColumnElement[bool],
) -> Page[ItemT]:
    return page_across_tenants(call, paging, table, describe, table.tenant == call.tenant, *conditions)


def page_across_tenants(
    call: Call,
    paging: PageRequest,
    table: type[OwnedT],
    describe: Callable[[OwnedT], ItemT],
    *conditions: ColumnElement[bool],
) -> Page[ItemT]:
    query = select(table).where(*conditions).order_by(table.id.desc())
    if paging.cursor:
        if not paging.cursor.startswith(f"{table.noun}_"):
            raise bad_cursor()
        query = query.where(table.id < paging.cursor)
    records = call.db.scalars(query.limit(paging.limit + 1)).all()
    shown = records[: paging.limit]
    next_cursor = shown[-1].id if len(records) > len(shown) else None
    return Page(items=[describe(record) for record in shown], next_cursor=next_cursor)
