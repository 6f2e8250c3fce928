"""A query parameter that a route would ignore is an error, since it may be a filter that was meant."""

from collections.abc import Iterator
from typing import Any, get_args, get_origin

from fastapi import Request
from fastapi.dependencies.models import Dependant
from pydantic import BaseModel

from labelplan.kit.faults import invalid_fields


async def refuse_ignored_parameters(request: Request) -> None:
    route = request.scope["route"]
    # A browser may add its own parameters to the console's pages, which are not in the schema.
    if not request.scope["query_string"] or not route.include_in_schema:
        return
    declared = dict(_parameters(route.dependant))
    seen = set()
    for name, _ in request.query_params.multi_items():
        if name not in declared:
            message = f"is not a query parameter of this route, which takes {', '.join(declared) or 'none'}"
        elif name in seen and not _is_list(declared[name]):
            message = "is given more than once, and takes one value"
        else:
            seen.add(name)
            continue
        raise invalid_fields([{"type": "value_error", "loc": ("query", name), "msg": message}])


def _parameters(dependant: Dependant) -> Iterator[tuple[str, Any]]:
    """Yields the name and type of each. A model stands for its fields."""
    for parameter in dependant.query_params:
        kind = parameter.field_info.annotation
        if get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from ((field.alias or name, field.annotation) for name, field in kind.model_fields.items())
        else:
            yield parameter.alias, kind
    for dependency in dependant.dependencies:
        yield from _parameters(dependency)


def _is_list(kind: Any) -> bool:
    return get_origin(kind) is list or any(map(_is_list, get_args(kind)))
