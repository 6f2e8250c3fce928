"""Self-contained HTML: one inline style sheet, no script and no outside request."""

import base64
import hashlib
import math
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from labelplan import __version__
from labelplan.certification import wording
from labelplan.certification.proof.schemas import ProofReport
from labelplan.certification.validation.history import Replay, latest
from labelplan.certification.validation.protocol import Drawn
from labelplan.certification.validation.report import ValidationReport
from labelplan.certification.validation.statements import confidence_in_words, low_in_words
from labelplan.features.calc.budget import BudgetRequest, BudgetResponse
from labelplan.tables.base import now

_STYLE = (files(__package__) / "templates" / "report.css").read_text(encoding="utf-8")
STYLE_HASH = f"'sha256-{base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()}'"
POLICY = f"default-src 'none'; style-src {STYLE_HASH}"
# About 25 pages. The JSON report lists them all.
MAX_LISTED = 5000

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"style": Markup(_STYLE), "policy": POLICY, "version": __version__, "most": MAX_LISTED}
_templates.filters |= {
    "given": wording.given,
    "about": wording.about,
    "at_least": wording.at_least,
    "confidence": confidence_in_words,
    "low": low_in_words,
    "whole": "{:,.0f}".format,
    "amount": wording.amount,
    "time": "{:%Y-%m-%d %H:%M} UTC".format,
}


def proof_page(report: ProofReport) -> str:
    disputed = [
        (drawn.number, drawn.strata[each.stratum - 1].produced, each)
        for drawn in report.rounds
        for each in drawn.draw
        if any(drawn.strata[each.stratum - 1].hits(each.readings))
    ]
    return _templates.get_template("proof.html").render(r=report, disputed=disputed)


def validation_page(report: ValidationReport) -> str:
    labels = latest(report.labels)
    if report.verdict:
        drawn = [Drawn(each.id, each.stratum) for each in report.draw if each.stratum]
        labels = Replay(report, drawn, report.labels, report.verdict_upload).labels
    uploads = {label.upload: label for label in report.labels}
    return _templates.get_template("validation.html").render(
        r=report,
        counted=labels,
        uploads=list(uploads.values()),
        attempts=sorted([report, *report.other_validations], key=lambda each: each.id),
    )


def budget_page(request: BudgetRequest, answer: BudgetResponse, title: str) -> str:
    top = max(max(point.cost, point.running_proof_cost) for point in answer.curve)
    everything = answer.read_everything.cost.expected
    # Far above the curve, the line for reading everything would flatten it.
    top = max(top, everything) if everything < 2 * top else top
    targets = [point.target_recall for point in answer.curve]
    return _templates.get_template("budget.html").render(
        q=request,
        a=answer,
        title=title,
        generated_at=now(),
        x=_Axis.covering(min(targets), max(targets), 80, 620),
        y=_Axis.covering(0, top, 200, 15),
    )


@dataclass(frozen=True)
class _Axis:
    ticks: list[float]
    start: float
    end: float

    @classmethod
    def covering(cls, low: float, high: float, start: float, end: float) -> "_Axis":
        """Round ticks from `low` to `high`, drawn from `start` to `end`."""
        rough = (high - low or 0.1) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(round(low / step, 6))
        last = max(math.ceil(round(high / step, 6)), first + 1)
        return cls([round(number * step, 12) for number in range(first, last + 1)], start, end)

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)
