from labelplan.certification.scopes import DisclosedScope
from labelplan.features.calc.schemas import Claim
from labelplan.features.samples.schemas import SampleStratum
from labelplan.kit.schemas import Body, OpenRate, ResponseModel
from labelplan.stats.inputs import Sides


class EstimateQuery(Body):
    sample_id: str
    confidence: OpenRate = 0.95
    sides: Sides = "two"
    simultaneous: bool = False
    """Widen the strata's own intervals so that all of them hold together."""
    ledger_position: int | None = None
    """Use the labels as they were at an earlier answer's position."""


class Prevalence(ResponseModel):
    positive: int
    negative: int
    neutral: int
    unlabeled: int
    estimate: float | None
    """The weighted share coded positive. Null while a sampled document has no label."""
    low: float
    """As if no unlabelled or neutral document were relevant."""
    high: float
    """As if all of them were."""
    count_estimate: float | None
    count_low: int
    count_high: int


class StratumEstimate(Prevalence, SampleStratum):
    lift: float | None
    """Its estimate over the overall one."""
    share_of_relevant: float | None


class EstimateResponse(Claim, Prevalence):
    review_id: str
    sample_id: str
    ledger_position: int
    population: int
    size: int
    complete: bool
    """Whether every sampled document has a label."""
    stale: bool
    """True if the corpus has changed since the draw, or a label of the sample since `ledger_position`."""
    strata: list[StratumEstimate]
    scope: DisclosedScope | None
    """Null unless the review has had one. `population` and `size` count only the documents in it."""
    simultaneous: bool
    richest: list[str]
    """The strata estimated above the whole, by their lower limits. Empty until the sample is complete."""
    cautions: list[str]
    """What a reader should know before relying on the limits."""
