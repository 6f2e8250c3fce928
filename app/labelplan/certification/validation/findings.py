"""The parts of a response that follow from its verdict, draw and labels."""

from collections.abc import Sequence

from labelplan.certification.validation import statements
from labelplan.certification.validation.history import ValidationLabel, counted_labels, hindsight, latest
from labelplan.certification.validation.protocol import Drawn
from labelplan.certification.validation.schemas import (
    SequentialProgress,
    ValidationFindings,
    ValidationRecord,
    ValidationResponse,
)
from labelplan.certification.validation.verdicts import labeled_prefix, recall_bound, tally
from labelplan.stats import sequential_size


def with_findings(
    record: ValidationRecord, drawn: Sequence[Drawn], history: Sequence[ValidationLabel]
) -> ValidationResponse:
    verdict = record.verdict
    labels = latest(history) if verdict else counted_labels(record, drawn, history)
    recall = verdict.recall if verdict else None
    progress = None
    if verdict is None and record.design == "sequential":
        counts = tally(record, labeled_prefix(drawn, labels), labels)
        pile = counts[1].count()
        needed = sequential_size(record.found, pile, record.target_recall, confidence=record.level)
        progress = SequentialProgress(prefix=pile.sample, hits=pile.hits, needed=needed)
        recall = recall_bound(record, counts) if pile.sample else None
    derived = {
        "status": verdict.status if verdict else "awaiting_labels",
        "outcome": verdict and verdict.outcome,
        "recall": recall,
        "labeled": len(labels),
        "progress": progress,
        "hindsight": verdict and hindsight(record, drawn, history, verdict, record.verdict_upload or 0),
    }
    findings = ValidationFindings.model_validate(dict(record) | derived)
    late = sum(labels[each] != value for each, value in latest(history).items())
    cautions = list(statements.cautions(findings, late))
    return ValidationResponse(**dict(findings), statement=statements.statement(findings), cautions=cautions)
