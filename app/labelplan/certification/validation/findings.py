"""The parts of an answer that follow from its verdict, draw and labels."""

from collections.abc import Sequence

from labelplan.certification.validation import statements
from labelplan.certification.validation.history import ValidationLabel, counted, hindsight, latest
from labelplan.certification.validation.protocol import Drawn
from labelplan.certification.validation.schemas import SequentialProgress, ValidationResponse
from labelplan.certification.validation.verdicts import labeled_prefix, reading, tally
from labelplan.stats import sequential_size


def add_findings(
    answer: ValidationResponse, drawn: Sequence[Drawn], history: Sequence[ValidationLabel]
) -> None:
    verdict = answer.verdict
    # No upload is empty, so none has a higher number than there are labels.
    labels = latest(history if verdict else counted(answer, drawn, history, len(history)))
    answer.labeled = len(labels)
    answer.status, answer.outcome = (
        (verdict.status, verdict.outcome) if verdict else ("awaiting_labels", None)
    )
    answer.recall = verdict.recall if verdict else None
    answer.hindsight = (
        hindsight(answer, drawn, history, verdict, answer.verdict_upload or 0) if verdict else None
    )
    answer.progress = None
    if verdict is None and answer.design == "sequential":
        counts = tally(answer, labeled_prefix(drawn, labels), labels)
        pile = counts[1].count()
        needed = sequential_size(answer.found, pile, answer.target_recall, confidence=answer.level)
        answer.progress = SequentialProgress(prefix=pile.sample, hits=pile.hits, needed=needed)
        answer.recall = reading(answer, counts) if pile.sample else None
    answer.statement = statements.statement(answer)
    answer.cautions = statements.cautions(answer)
    if late := sum(labels[each] != value for each, value in latest(history).items()):
        answer.cautions.append(statements.too_late(answer, late))
