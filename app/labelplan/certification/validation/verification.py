"""Checks a JSON report against the frozen IDs, with no service. Any difference is an `InvalidInput`."""

import math
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from labelplan import __version__
from labelplan.certification.validation.explanation import explain
from labelplan.certification.validation.findings import with_findings
from labelplan.certification.validation.history import counted_labels
from labelplan.certification.validation.protocol import STRATA, Drawn, Sets, commitment, draw
from labelplan.certification.validation.report import DrawnDocument, ValidationReport
from labelplan.certification.validation.sizing import prospects
from labelplan.certification.validation.verdicts import judge
from labelplan.errors import InvalidInput
from labelplan.kit.hashing import population_hash
from labelplan.stats import confidence_per_attempt
from labelplan.stats.inputs import MAX_POPULATION


def verify(stated: Any, sets: Sets) -> ValidationReport:
    """Rebuilds the report from its terms, nonce and labels. `sets` may lack an unsampled stratum."""
    report = _parse(stated)
    digest = report.compute_digest()
    try:
        _rebuild(report, stated, sets)
        if digest != report.digest:
            raise InvalidInput("digest: something in the report was changed after it was written.")
    except InvalidInput as error:
        if report.generated_by == __version__:
            raise
        raise InvalidInput(
            f"{error.detail} This is labelplan {__version__}; check again with {report.generated_by[:40]!r}, "
            "which wrote the report."
        ) from None
    return report


def _rebuild(report: ValidationReport, stated: Any, sets: Sets) -> None:
    if report.nonce is None:
        raise InvalidInput("The report withholds its nonce. Download it again after the verdict.")
    _check_sets(report, sets)
    _check_attempts(report)
    report.commitment = commitment(report, report.nonce)
    drawn = draw(report, report.nonce, sets)
    listed = drawn[: len(report.labels)] if report.design == "sequential" else drawn
    report.draw = [DrawnDocument(id=each.id, stratum=each.stratum) for each in listed]
    # The causes before their effects, so that the message names what was changed.
    _compare(report, stated, "commitment", "draw")
    _check_labels(report, drawn)

    upload = report.verdict_upload
    labels = counted_labels(report, listed, report.labels, upload)
    report.verdict = judge(report, listed, labels, abandoned=report.outcome == "abandoned")
    if upload and judge(report, listed, counted_labels(report, listed, report.labels, upload - 1)):
        raise InvalidInput("verdict_upload: an earlier upload had already brought a verdict.")
    _compare(report, stated, "verdict")
    report.stale = bool(report.stale_reasons)
    outlook = prospects(report, report.strata, report.plan.expected_recall)
    report.plan = report.plan.model_copy(update=dict(outlook))
    response = with_findings(report, listed, report.labels)
    _compare(report.model_copy(update=dict(response, explanation=explain(response))), stated)


def _parse(stated: Any) -> ValidationReport:
    try:
        report = ValidationReport.model_validate(stated)
    except ValidationError as error:
        fault = error.errors()[0]
        path = ".".join(map(str, fault["loc"])) or "its top"
        raise InvalidInput(f"This is not a validation's JSON report. At {path}: {fault['msg']}.") from None
    is_possible = (
        tuple(each.name for each in report.strata) == STRATA[report.design]
        and all(0 <= each.size <= each.population for each in report.strata)
        and 0 < report.found <= report.found + report.discarded <= MAX_POPULATION
        and all(0 <= count <= MAX_POPULATION for _, count in report.circumstances)
        and 0 < report.plan.expected_recall <= 1
    )
    if not is_possible:
        raise InvalidInput("The report's counts or plan are impossible.")
    for each in (report, *report.other_validations, *report.inherited):
        confidence_per_attempt(each.declared_confidence, each.attempts)
    return report


def _check_sets(report: ValidationReport, sets: Sets) -> None:
    everything = [each for ids in sets.values() for each in ids]
    if len(set(everything)) < len(everything):
        raise InvalidInput("The ID file lists a document twice.")
    advice = f"It must be the whole frozen population, not the sample: GET {report.population_url:.100}"
    if sets.keys() - STRATA[report.design]:
        raise InvalidInput(f"The ID file lacks the strata of the {report.design} design. {advice}")
    for stratum in report.strata:
        if stratum.name == "produced" and report.design != "blind" and "produced" not in sets:
            continue
        ids = sets.get(stratum.name, [])
        if len(ids) != stratum.population:
            raise InvalidInput(
                f"The report counts {stratum.population:,} {stratum.name} documents, the ID file "
                f"{len(ids):,}. {advice}"
            )
        if population_hash(ids) != stratum.population_hash:
            raise InvalidInput(
                f"The {stratum.name} IDs do not have the report's hash: an ID or the hash was changed."
            )
    if "produced" in sets and population_hash(everything) != report.population_hash:
        raise InvalidInput("population_hash: the IDs together do not have this hash.")


def _check_attempts(report: ValidationReport) -> None:
    own = [report, *(each for each in report.other_validations if each.review_id == report.review_id)]
    if sorted(each.attempt for each in own) != list(range(1, len(own) + 1)):
        raise InvalidInput("other_validations: an attempt of this review is missing or listed twice.")
    if len({(each.attempts, each.declared_confidence) for each in own}) > 1:
        raise InvalidInput("other_validations: this review's attempts differ in what they declare.")
    failed = {each.id: each.error for each in report.other_validations if each.status == "failed"}
    if any(failed.get(each.id) != each.error for each in report.inherited):
        raise InvalidInput("inherited: other_validations lists no such failed validation.")


def _check_labels(report: ValidationReport, drawn: list[Drawn]) -> None:
    previous = (1, 0)
    for index, label in enumerate(report.labels):
        if not 0 < label.number <= len(drawn) or drawn[label.number - 1].id != label.id:
            raise InvalidInput(f"labels[{index}]: {label.id!r} is not number {label.number} of the draw.")
        if (label.upload, label.number) <= previous or label.upload > previous[0] + 1:
            raise InvalidInput(f"labels[{index}]: the uploads are out of order, or one is missing.")
        previous = label.upload, label.number


def _compare(report: ValidationReport, stated: Any, *fields: str) -> None:
    for name, value in report.model_dump(mode="json", include=set(fields) or None).items():
        for difference in _differences(name, stated.get(name), value):
            raise InvalidInput(difference)


def _differences(path: str, stated: Any, recomputed: Any) -> Iterator[str]:
    if stated == recomputed:
        return
    if isinstance(stated, dict) and isinstance(recomputed, dict):
        for name, value in recomputed.items():
            yield from _differences(f"{path}.{name}", stated.get(name), value)
    elif isinstance(stated, list) and isinstance(recomputed, list):
        for index, pair in enumerate(zip(stated, recomputed, strict=False)):
            yield from _differences(f"{path}[{index}]", *pair)
        if len(stated) != len(recomputed):
            yield f"{path}: the report lists {len(stated):,}, but there should be {len(recomputed):,}."
    # Another machine's last digit may differ.
    elif not (
        isinstance(stated, float) and isinstance(recomputed, float) and math.isclose(stated, recomputed)
    ):
        yield f"{path}: the report says {stated!r:.300}, but it should be {recomputed!r:.300}."
