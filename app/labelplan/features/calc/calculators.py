"""The calculators without a service, for the command line."""

from importlib import import_module
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from labelplan.kit.faults import invalid_fields

# A module is imported only when it is asked for, since building its models takes longer than answering.
_MODULES = {
    "sample-size": "design",
    "interval": "prevalence",
    "allocation": "design",
    "stratified": "prevalence",
    "recall": "recall",
    "recall-plan": "recall",
    "stopping": "stopping",
    "lift": "lift",
    "learning-curve": "learning",
    "budget": "budget",
}


def answer(name: str, body: dict[str, Any]) -> Any:
    """Return what `POST /v1/calc/NAME` would, or raise the error that it would."""
    calculate = getattr(import_module(f"{__package__}.{_MODULES[name]}"), name.replace("-", "_"))
    model = get_type_hints(calculate, include_extras=True)["request"]
    try:
        request = TypeAdapter(model).validate_python(body, from_attributes=True)
    except ValidationError as error:
        raise invalid_fields([fault | {"loc": ("body", *fault["loc"])} for fault in error.errors()]) from None
    return calculate(request).model_dump(mode="json")
