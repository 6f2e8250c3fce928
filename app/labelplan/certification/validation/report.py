import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from labelplan.certification.validation.history import ValidationLabel
from labelplan.certification.validation.schemas import ValidationResponse
from labelplan.kit.schemas import ResponseModel


@dataclass(slots=True)
class DrawnDocument:
    id: str
    stratum: str | None
    """Null while a blind validation awaits its labels."""


class Step(ResponseModel):
    text: str
    command: str | None = None


class ReportExplanation(ResponseModel):
    meaning: str
    """What the bound says, and what it does not."""
    method: list[str]
    assumptions: list[str]
    redo: list[Step]
    """How to repeat the draw and the bound without this software."""


class Elsewhere(ResponseModel):
    """Validations of the same account that `other_validations` cannot list."""

    requests_without_draw: int
    """On this corpus: jobs that were cancelled or failed before they drew, and so showed nothing."""
    on_deleted_corpora: int
    """Requested on corpora that have since been deleted, whatever those held."""


class ValidationReport(ValidationResponse):
    corpus_name: str
    generated_at: datetime
    generated_by: str
    """The version of labelplan that wrote this report."""
    digest: str = ""
    """SHA-256 of all the other fields but `generated_at`. The printed report shows it too."""
    explanation: ReportExplanation
    elsewhere: Elsewhere
    draw: list[DrawnDocument]
    """In the order of reading. Of a sequential draw, as many as there are labels."""
    labels: list[ValidationLabel]
    """Every label ever given, oldest first."""


def digest_of(report: dict[str, Any]) -> str:
    """Hash a report's JSON as it stands, so that one with fewer fields than today's keeps its digest."""
    content = {name: value for name, value in report.items() if name not in ("generated_at", "digest")}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
