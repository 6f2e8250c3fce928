"""Redoing a proof from its report and its population, without the service."""

import math
from typing import Any

import numpy as np
from pydantic import ValidationError

from labelplan.certification.proof.claims import claim
from labelplan.certification.proof.limits import Evidence, Rows
from labelplan.certification.proof.population import CODES, Population
from labelplan.certification.proof.rounds import Assignment, assignment_hash, draw, exposures
from labelplan.certification.proof.schemas import Claim, ProofReport, RoundReport
from labelplan.certification.removals import with_removals
from labelplan.certification.scopes import with_scope
from labelplan.errors import InvalidInput

_ESTIMATES = {"recall": {"estimate"}, "precision": {"estimate"}}


def verify(stated: Any, population: Population) -> ProofReport:
    """Returns the report, or raises `InvalidInput` at the first thing that does not follow."""
    try:
        report = ProofReport.model_validate(stated)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InvalidInput(f"This is not a proof's report: `{place}` is missing or wrong.") from None
    _require(report.digest == report.compute_digest(), "The report has been changed: its digest differs.")
    _require(
        len(population.rounds) == len(report.rounds) and population.coding_hash() == report.coding_hash,
        "The population is not the report's. Download both with no label, round or import in between.",
    )

    a, b = np.zeros((2, len(population.ids)))
    drawn = np.zeros(len(population.ids), bool)
    allowance, follows = -math.log1p(-report.confidence), report.review_id
    if report.disclosures.restores and report.rounds:
        # A restore gives the review a new ID. The first round's commitment still covers its number.
        follows = report.rounds[0].follows
    for number, (each, assignment) in enumerate(zip(report.rounds, population.rounds, strict=True), 1):
        _require(
            (each.number, each.follows, each.confidence) == (number, follows, report.confidence),
            f"Round {number} does not follow from those before it.",
        )
        rows = _redraw(each, population, assignment)
        _check_readings(each, population, rows, is_last=number == len(report.rounds))
        drawn[rows] = True
        if each.counted:
            more_a, more_b = exposures(each.strata, assignment)
            a, b, allowance = a + more_a, b + more_b, allowance + each.penalty
        follows = f"{each.commitment}:{each.nonce}"

    present = population.present
    relevant, irrelevant = (population.final & population.has_code(code) for code in ("positive", "negative"))
    redone = claim(
        report,
        Evidence(a * present, b * present, relevant, irrelevant, allowance),
        in_scope=population.in_scope,
        produced=population.has_code("positive"),
        final=population.final,
        drawn=drawn,
        other_tests=report.disclosures.tests,
    )
    redone.statement = with_removals(
        with_scope(redone.statement, report.scope), report.disclosures.removals, report.review_id
    )
    outside = int((present & ~population.in_scope).sum())
    _require(
        outside == (report.scope.outside if report.scope else 0), "`scope` is not that of the population."
    )
    as_stated = Claim.model_validate(report.model_dump()).model_dump(exclude=_ESTIMATES)
    for name, value in redone.model_dump(exclude=_ESTIMATES).items():
        _require(as_stated[name] == value, f"`{name}` does not follow from the rounds and the labels.")
    return report


def _redraw(stated: RoundReport, population: Population, assignment: Assignment) -> Rows:
    """The rows of the report's draw, in its order."""
    name = f"Round {stated.number}"
    _require(stated.commit() == stated.commitment, f"{name} is not the one that was committed to.")
    _require(
        assignment_hash(population.ids, assignment) == stated.population_hash
        and np.bincount(assignment)[1:].tolist() == [each.population for each in stated.strata],
        f"{name} exposed other documents than the population says.",
    )
    rows = draw(stated.strata, assignment, stated.commitment, stated.nonce)
    row_of = dict(zip(population.ids.take(rows).to_pylist(), rows.tolist(), strict=True))
    _require(
        len(row_of) == len(rows)
        and sorted((each.id, each.stratum) for each in stated.draw)
        == sorted((each, int(assignment[row])) for each, row in row_of.items()),
        f"{name} has another draw than its nonce gives.",
    )
    return np.array([row_of[each.id] for each in stated.draw], np.int64)


def _check_readings(stated: RoundReport, population: Population, rows: Rows, *, is_last: bool) -> None:
    name = f"Round {stated.number}"
    is_answered = all(stated.is_answered(each.stratum, each.readings) for each in stated.draw)
    _require(stated.counted == (is_answered or not is_last), f"{name} is wrongly counted or left out.")
    errors = stated.errors_among([(each.stratum, each.readings) for each in stated.draw]) * stated.counted
    _require(
        stated.errors == len(errors) and math.isclose(stated.penalty, sum(each.penalty for each in errors)),
        f"{name} has another penalty than its labels give.",
    )
    codes = [CODES[each] for each in population.code_numbers[rows]]
    for each, code, is_final in zip(stated.draw, codes, population.final[rows].tolist(), strict=True):
        _require(
            not is_final or each.readings[-1:] == [code], f"{name} has other labels than the population."
        )


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise InvalidInput(otherwise)
