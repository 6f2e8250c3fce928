"""Base classes and field types for requests and responses."""

import re
import secrets
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from labelplan.kit.bounded import Bounded

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def _storable(value: Any) -> bool:
    if isinstance(value, str):
        return not _UNSTORABLE.search(value)
    if isinstance(value, dict):
        return all(map(_storable, value)) and all(map(_storable, value.values()))
    return not isinstance(value, list) or all(map(_storable, value))


class Body(Bounded):
    """This is a request's body. Unknown fields, NaN and text that Postgres cannot store are refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @field_validator("*")
    @classmethod
    def _refuse_unstorable(cls, value: Any) -> Any:
        if not _storable(value):
            raise ValueError("holds a NUL or half of a surrogate pair; remove it")
        return value


class ResponseModel(BaseModel):
    """This is a response's body. `model_validate` takes a record or a dataclass."""

    model_config = ConfigDict(
        from_attributes=True, use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


def example(*bodies: dict[str, Any]) -> ConfigDict:
    """`model_config = example({...})` puts a body that works as it stands into the OpenAPI document."""
    return ConfigDict(json_schema_extra={"examples": list(bodies)})


ItemT = TypeVar("ItemT")


class Page(ResponseModel, Generic[ItemT]):
    items: list[ItemT]
    next_cursor: str | None
    """Pass it as `cursor` for the next page; null on the last."""


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def _fraction(value: float) -> float:
    if 1 < value <= 100:
        raise ValueError(f"is a fraction: write {value / 100:.10g} for {value:.10g}%")
    if not 0 <= value <= 1:
        raise ValueError("must be a fraction from 0 to 1")
    return value


def _open_fraction(value: float) -> float:
    if _fraction(value) in (0, 1):
        raise ValueError("must be above 0 and below 1")
    return value


Number = BeforeValidator(_not_boolean)
Rate = Annotated[
    float, Field(json_schema_extra={"minimum": 0, "maximum": 1}), Number, AfterValidator(_fraction)
]
OpenRate = Annotated[
    float,
    Field(json_schema_extra={"exclusiveMinimum": 0, "exclusiveMaximum": 1}),
    Number,
    AfterValidator(_open_fraction),
]
Size = Annotated[int, Field(ge=1, le=10**9), Number]
Seed = Annotated[int, Field(ge=0, le=2**63 - 1), Number]
Name = Annotated[str, Field(min_length=1, max_length=200)]


def seed_or_fresh(seed: int | None) -> int:
    return secrets.randbelow(10**9) if seed is None else seed


class FieldFault(ResponseModel):
    field: str
    message: str
    code: str = "invalid-input"
    """What is wrong, such as `missing` or `less_than_equal`."""
    values: dict[str, Any] = Field(default_factory=dict)
    """The numbers in the message, such as a limit."""


class RowFault(ResponseModel):
    row: int
    column: str | None
    id: str | None
    message: str


_IfAny = Annotated[ItemT | None, Field(exclude_if=lambda value: value is None)]


class Problem(ResponseModel):
    """RFC 9457. The members after `detail` come only where they apply."""

    model_config = ConfigDict(extra="allow", json_schema_serialization_defaults_required=False)

    type: str
    """The kind of error, such as `urn:labelplan:invalid-input`."""
    title: str
    status: int
    detail: str
    """The cause and the fix."""
    code: _IfAny[str] = None
    """The cause, for a program to test, such as `hits-above-sample`; or else the end of `type`."""
    field: _IfAny[str] = None
    """The field at fault."""
    values: _IfAny[dict[str, Any]] = None
    """The numbers and IDs in `detail`."""
    errors: _IfAny[list[FieldFault]] = None
    """The request's faulty fields."""
    faults: _IfAny[list[RowFault]] = None
    """The first of a file's `fault_count` faults. For a job, `faults_url` has them all."""
    fault_count: _IfAny[int] = None
    faults_url: _IfAny[str] = None
    columns: _IfAny[list[str]] = None
    """A file's columns, to choose from."""
