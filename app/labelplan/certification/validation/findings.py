"""The parts of a response that follow from its verdict, draw and labels."""

from collections.abc import Sequence

from labelplan.certification.validation import statements
from labelplan.certification.validation.bounds import recall_bound
from labelplan.certification.validation.history import Replay, ValidationLabel, hindsight, latest
from labelplan.certification.validation.schemas import (
    SequentialProgress,
    ValidationFindings,
    ValidationRecord,
    ValidationResponse,
)
from labelplan.certification.validation.verdicts import counts_of, labeled_prefix, tally
from labelplan.stats import sequential_size


def with_findings(
    record: ValidationRecord, replay: Replay, history: Sequence[ValidationLabel]
) -> ValidationResponse:
    """`replay` is as of the verdict, if there is one."""
    verdict = record.verdict
    labels = latest(history) if verdict else replay.labels
    recall = verdict.recall if verdict else None
    progress = None
    if verdict is None and record.design == "sequential":
        counts = counts_of(tally(record, labeled_prefix(replay.drawn, replay.settled), labels))
        [pile] = counts.discarded
        needed = sequential_size(record.found, pile, record.apparent_target, confidence=record.level)
        progress = SequentialProgress(prefix=pile.sample, hits=pile.hits, needed=needed)
        recall = recall_bound(record, counts) if pile.sample else None
    derived = {
        "status": verdict.status if verdict else "awaiting_labels",
        "outcome": verdict and verdict.outcome,
        "recall": recall,
        "precision": verdict and verdict.precision,
        "labeled": len(labels),
        "awaiting_second_look": 0 if verdict else len(replay.awaiting),
        "progress": progress,
        "hindsight": verdict and hindsight(replay, history, verdict, record.verdict_upload or 0),
    }
    findings = ValidationFindings.model_validate(dict(record) | derived)
    late = sum(labels[each] != value for each, value in latest(history).items())
    cautions = list(statements.cautions(findings, late))
    return ValidationResponse(**dict(findings), statement=statements.statement(findings), cautions=cautions)
