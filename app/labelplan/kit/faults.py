"""Pydantic's faults in a request, as an error that does not echo the input."""

from collections.abc import Mapping
from typing import Any

from labelplan.errors import InvalidInput

_MAX_FAULTS = 20


def invalid_fields(faults: list[Any]) -> InvalidInput:
    """Lists Pydantic's faults, less the input that it would echo."""
    errors = [_describe(fault) | _code_and_values(fault) for fault in faults[:_MAX_FAULTS]]
    detail = "; ".join(f"{each['field']}: {each['message']}" for each in errors[:5])
    return InvalidInput(detail, field=errors[0]["field"], errors=errors)


def _code_and_values(fault: Mapping[str, Any]) -> dict[str, Any]:
    context = fault.get("ctx", {})
    if isinstance(cause := context.get("error"), InvalidInput):
        return {"code": cause.problem()["code"], "values": cause.members.get("values", {})}
    # Only numbers, such as a limit: a text here may be part of the input.
    limits = {name: value for name, value in context.items() if isinstance(value, int | float)}
    return {"code": fault["type"], "values": limits}


def _describe(fault: Mapping[str, Any]) -> dict[str, str]:
    source, *steps = fault["loc"]
    if fault["type"] == "json_invalid":
        return {"field": source, "message": f"is not valid JSON, from character {steps[0]}"}
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in steps).lstrip(".")
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        message = "is not a field of this request; see /docs"
    elif fault["type"] == "union_tag_invalid":
        message = f"{fault['ctx']['discriminator']} must be one of {fault['ctx']['expected_tags']}"
    elif fault["type"] == "union_tag_not_found":
        message = f"{fault['ctx']['discriminator']} is required; see /docs for its values"
    return {"field": field or source, "message": message}
