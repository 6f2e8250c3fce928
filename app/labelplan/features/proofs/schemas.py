from typing import Annotated, Literal

from pydantic import Field

from labelplan.kit.schemas import Body, Number, OpenRate, Rate, example

Price = Annotated[float, Field(gt=0, le=10**9), Number]


class CostsRequest(Body):
    """Of one label, in any currency."""

    first_pass: Price
    final: Price
    currency: Annotated[str, Field(max_length=4)] = ""
    """A symbol or code, only for display."""


class ProofRequest(Body):
    model_config = example({"target_recall": 0.8})

    target_recall: OpenRate
    target_precision: OpenRate | None = None
    confidence: OpenRate = 0.95
    """The first round fixes it for good. After that it may be left out."""
    sensitivity: Annotated[Rate, Field(gt=0)] = 1
    """The share of missed documents that the final reader is assumed to recognise. The claim says so."""
    second_look: bool = False
    """In rounds drawn from now on, each error found awaits a second final label, which decides."""
    costs: CostsRequest | None = None
    """They price what is left, and decide how far first-pass reading goes to spare final labels."""


class ProofView(Body):
    by: str | None = None
    """A field, such as `custodian`, for whose values to give limits too."""
    ledger_position: int | None = Field(default=None, ge=0)
    """Also judge the coding as it stood then, such as a vendor's."""
    include_family: bool = False
    """Also judge the production with its families in scope, as it is handed over."""


class ReportView(ProofView):
    format: Literal["json", "html"] | None = None


class PopulationOptions(Body):
    format: Literal["csv", "dat"] = "csv"
