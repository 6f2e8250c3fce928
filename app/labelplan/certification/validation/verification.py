"""Checks a JSON report against the frozen IDs, with no service. Any difference is an `InvalidInput`."""

import math
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from labelplan import __version__
from labelplan.certification.validation.explanation import explain
from labelplan.certification.validation.findings import with_findings
from labelplan.certification.validation.history import Replay
from labelplan.certification.validation.prospects import Expected, prospects
from labelplan.certification.validation.protocol import SIDES, Drawn, Sets, commitment, draw
from labelplan.certification.validation.report import DrawnDocument, ValidationReport, digest_of
from labelplan.certification.validation.statements import LABELS_ARE_TRUSTED
from labelplan.errors import InvalidInput
from labelplan.kit.hashing import population_hash
from labelplan.stats import confidence_per_attempt
from labelplan.stats.inputs import MAX_POPULATION


def verify(stated: Any, sets: Sets) -> ValidationReport:
    """Rebuild the report from its terms, nonce and labels. `sets` may lack an unsampled stratum."""
    report = _parse(stated)
    try:
        rebuilt = _rebuild(report, stated, sets)
        if digest_of(stated) != report.digest:
            raise InvalidInput("digest: something in the report was changed after it was written.")
    except InvalidInput as error:
        if report.generated_by == __version__:
            raise
        raise InvalidInput(
            f"{error.detail} This is labelplan {__version__}; check again with {report.generated_by[:40]!r}, "
            "which wrote the report."
        ) from None
    return rebuilt


def _rebuild(report: ValidationReport, stated: Any, sets: Sets) -> ValidationReport:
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
    replay = Replay(report, listed, report.labels, upload)
    report.verdict = replay.verdict(abandoned=report.outcome == "abandoned")
    if upload and Replay(report, listed, report.labels, upload - 1).verdict():
        raise InvalidInput("verdict_upload: an earlier upload had already brought a verdict.")
    _compare(report, stated, "verdict")
    report.stale = bool(report.stale_reasons)
    expected = Expected(report.plan.expected_recall, report.plan.expected_precision)
    outlook = prospects(report, report.strata, None if report.plan.power is None else expected)
    report.plan = report.plan.model_copy(update=dict(outlook))
    response = with_findings(report, replay, report.labels)
    rebuilt = report.model_copy(update=dict(response, explanation=explain(response)))
    # Release 1.0.0, whose reports name no rules, did not end its statement with this sentence.
    if "rules" not in stated and rebuilt.statement == f"{report.statement} {LABELS_ARE_TRUSTED}":
        stated = stated | {"statement": rebuilt.statement}
    _compare(rebuilt, stated)
    return rebuilt


def _parse(stated: Any) -> ValidationReport:
    try:
        report = ValidationReport.model_validate(stated)
    except ValidationError as error:
        fault = error.errors()[0]
        path = ".".join(map(str, fault["loc"])) or "its top"
        raise InvalidInput(f"This is not a validation's JSON report. At {path}: {fault['msg']}.") from None
    is_possible = (
        _has_the_designs_strata(report)
        and (report.nonce or "").isascii()
        and all(0 <= each.size <= each.population for each in report.strata)
        and 0 < report.found <= report.found + report.discarded <= MAX_POPULATION
        and all(0 <= count <= MAX_POPULATION for _, count in report.circumstances)
        and 0 < report.plan.expected_recall <= 1
        and (report.plan.expected_precision is None or 0 < report.plan.expected_precision <= 1)
    )
    if not is_possible:
        raise InvalidInput("The report's counts or plan are impossible.")
    for each in (report, *report.other_validations, *report.inherited):
        confidence_per_attempt(each.declared_confidence, each.attempts)
    return report


def _has_the_designs_strata(report: ValidationReport) -> bool:
    names = [each.name for each in report.strata]
    if report.stratify_by is None:
        return tuple(names) == SIDES[report.design] and all(each.group is None for each in report.strata)
    is_grouped = all(each.side in SIDES[report.design] and each.group_number for each in report.strata)
    return is_grouped and len(set(names)) == len(names) and report.design != "sequential" and report.rules > 1


def _check_sets(report: ValidationReport, sets: Sets) -> None:
    everything = [each for ids in sets.values() for each in ids]
    if len(set(everything)) < len(everything):
        raise InvalidInput("The ID file lists a document twice.")
    advice = f"It must be the whole frozen population, not the sample: GET {report.population_url:.100}"
    if sets.keys() - {each.name for each in report.strata}:
        raise InvalidInput(f"The ID file lacks the strata of the {report.design} design. {advice}")
    for stratum in report.strata:
        if stratum.name == "produced" and not report.samples_production and "produced" not in sets:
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
    is_whole = len(everything) == report.found + report.discarded
    if is_whole and population_hash(everything) != report.population_hash:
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
    for difference in _differences("", stated, report.model_dump(mode="json", include=set(fields) or None)):
        raise InvalidInput(difference.removeprefix("."))


def _differences(path: str, stated: Any, recomputed: Any) -> Iterator[str]:
    if stated == recomputed:
        return
    if isinstance(stated, dict) and isinstance(recomputed, dict):
        # A field that an earlier release did not write has its default, and claims nothing.
        for name in (name for name in recomputed if name in stated):
            yield from _differences(f"{path}.{name}", stated[name], recomputed[name])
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
