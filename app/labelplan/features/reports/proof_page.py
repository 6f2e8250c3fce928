"""A proof's report as one page to print."""

from labelplan.certification.proof.schemas import ProofReport
from labelplan.features.reports.pages import _templates


def proof_page(report: ProofReport) -> str:
    disputed = [
        (drawn.number, drawn.strata[each.stratum - 1].produced, each)
        for drawn in report.rounds
        for each in drawn.draw
        if any(drawn.strata[each.stratum - 1].hits(each.readings))
    ]
    return _templates.get_template("proof.html").render(r=report, disputed=disputed)
