from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from labelplan.features.corpora.schemas import Population
from labelplan.kit.schemas import Body, Name, Number, OpenRate, Rate, ResponseModel, Seed, Size, example
from labelplan.stats.allocation import AllocationMethod

MAX_STRATA = 2_000
MAX_SIZE = 1_000_000

SeedChooser = Literal["user", "service"]


class ByField(Body):
    field: Name
    top: Annotated[int, Field(ge=1, lt=MAX_STRATA), Number] | None = None
    """Keep this many of the commonest values apart, and pool the rest."""
    period: Literal["year", "quarter", "month"] | None = None
    """Read the field as dates, and make a stratum of each period."""
    order: Literal["month_first", "day_first"] | None = None
    """With `period`: how to read 01/02/2003, unless other dates of the same import show it."""


class ByClusters(Body):
    clusters: Annotated[int, Field(ge=2, le=200), Number]
    representation: Literal["lsa", "minilm", "supplied"] | None = None
    """Unless told, `lsa`, or `supplied` for a corpus without text."""


class ByScores(Body):
    scores: str
    """The ID of the review whose current scores make the bands."""
    bands: Annotated[int, Field(ge=2, le=100), Number] = 10
    """Of about equal size. Documents with equal scores stay together."""
    edges: Annotated[list[Annotated[float, Number]], Field(min_length=1, max_length=99)] | None = None
    """In place of `bands`: the scores at which a higher band begins."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.edges and "bands" in self.model_fields_set:
            raise ValueError("takes `bands` or `edges`, not both")
        return self


def _as_strata(given: Any) -> Any:
    """Chosen by its key, so that a mistake gets the error of the kind that was meant."""
    if isinstance(given, str):
        return ByField(field=given)
    for key, kind in (("field", ByField), ("clusters", ByClusters), ("scores", ByScores)):
        if isinstance(given, dict) and key in given:
            return kind.model_validate(given)
    raise ValueError('must be a field\'s name, {"field": NAME}, {"clusters": N} or {"scores": REVIEW_ID}')


StratifyBy = Annotated[
    ByField | ByClusters | ByScores,
    BeforeValidator(_as_strata, json_schema_input_type=str | ByField | ByClusters | ByScores),
]


class Allocation(Body):
    method: AllocationMethod = "neyman"
    prevalence: dict[str, Rate] = {}
    """Guesses by stratum name, in any letter case. Other strata get the request's `prevalence`."""
    review: str | None = None
    """The ID of a review whose labels of earlier samples supply the guesses that are not given."""
    minimum: Size = 2
    """The fewest documents from a stratum that has as many."""


AllocationOrMethod = Annotated[
    Allocation,
    BeforeValidator(
        lambda given: {"method": given} if isinstance(given, str) else given,
        json_schema_input_type=AllocationMethod | Allocation,
    ),
]


class SampleRequest(Body):
    model_config = example({"size": 50})

    name: Name | None = None
    """What the sample is for, such as `control` or `test`."""
    size: Annotated[int, Field(ge=1, le=MAX_SIZE), Number] | None = None
    """Give this or `margin`. With `extends` it is the new total; without it, new volumes get the old rate."""
    margin: OpenRate | None = None
    """The half-width that the overall interval should have."""
    confidence: OpenRate = 0.95
    prevalence: Rate = 0.5
    """A guess for sizing. One half is the safe one: a margin then holds whatever is found."""
    seed: Seed | None = None
    """Best left out: the log says who chose it, and anyone can work out a seed's sample beforehand."""
    population: Population = Field(default_factory=Population)
    disjoint: bool = False
    """Leave the documents of all the corpus's earlier samples out of the population."""
    stratify_by: StratifyBy | None = None
    allocation: AllocationOrMethod | None = None
    """`proportional` unless told."""
    extends: str | None = None
    """A sample to enlarge. Its seed, strata and documents are kept."""
    new_volumes: bool = True
    """With `extends`: documents that have since come to meet its conditions join it, as new strata."""

    @model_validator(mode="after")
    def _is_sized(self) -> Self:
        is_top_up = self.extends and self.size is None and self.margin is None
        if (self.size is None) == (self.margin is None) and not is_top_up:
            raise ValueError("give exactly one of `size` and `margin`")
        return self


class SampleStratum(ResponseModel):
    name: str
    population: int
    size: int
    weight: float
    """How many documents each sampled one stands for."""
    terms: list[str] | None = None
    """Of a cluster: the words that mark it out."""
    score_low: float | None = None
    score_high: float | None = None


class SampleProvenance(ResponseModel):
    name: str | None
    draw_id: str
    seed_chosen_by: SeedChooser
    extends: str | None
    design: Literal["simple", "stratified"]
    stratify_by: dict[str, Any] | None
    scores_id: str | None
    """The scores that the bands were cut from."""
    allocation: dict[str, Any] | None
    population: dict[str, Any]
    """The conditions that were applied."""
    population_hash: str
    """SHA-256 of the population's IDs in byte order, each followed by a line feed."""
    confidence: float
    prevalence: float
    expected_margin: float
    """Of the overall interval, at that confidence and the guessed prevalence."""
    simple_random_margin: float
    """The same for an unstratified sample of this size."""
    overlaps: dict[str, int]
    """For each earlier sample that holds some of these documents, how many. Those it extends are left out."""
    software_version: str


class SampleResponse(SampleProvenance):
    id: str
    corpus_id: str
    corpus_version: int
    stale: bool
    """True once the corpus has a later version. The sample still speaks for its frozen population."""
    seed: int
    size: int
    stages: list[int]
    """The sizes of the samples that it extends, then its own."""
    population_size: int
    strata: list[SampleStratum]
    """A simple sample has one."""
    released_at: datetime | None
    rule: str
    ids_url: str
    population_url: str
    created_at: datetime


class DrawResponse(ResponseModel):
    id: str
    seed: int
    seed_chosen_by: SeedChooser
    key_id: str
    extends: str | None
    size: int | None
    margin: float | None
    job_id: str
    status: str
    """Its job's."""
    sample_url: str | None
    created_at: datetime


class PopulationResponse(ResponseModel):
    ids: list[str]
    """In byte order."""
    strata: list[str]
    """The stratum of each."""
