"""A model whose refusal is cheap. Pydantic spends a kilobyte on each fault, and a body can hold millions."""

from typing import Any

from pydantic import BaseModel, GetCoreSchemaHandler, model_validator
from pydantic_core import CoreSchema

_MAX_KEYS = 100


def _fail_fast(schema: Any) -> None:
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "set", "tuple", "dict"):
            schema["fail_fast"] = True
        schema = list(schema.values())
    if isinstance(schema, list | tuple):
        for part in schema:
            _fail_fast(part)


def few_keys(value: Any) -> Any:
    if isinstance(value, dict) and len(value) > _MAX_KEYS:
        raise ValueError(f"has {len(value):,} keys, and few of them can be fields; see /docs")
    return value


class Bounded(BaseModel):
    """Each list or mapping is read only as far as its first bad item."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler, /) -> CoreSchema:
        schema = handler(source)
        _fail_fast(schema)
        return schema

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_flood_of_keys(cls, value: Any) -> Any:
        return few_keys(value)
