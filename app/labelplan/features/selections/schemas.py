from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from labelplan.features.corpora.schemas import Population
from labelplan.features.selections.catalog import METHODS, REPRESENTATIONS
from labelplan.jobs.schemas import GpuReport
from labelplan.kit.schemas import Body, ResponseModel, Seed, Size, example


def _one_of(names: dict[str, Any]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"is unknown; use one of {', '.join(names)}")
        return name

    return AfterValidator(check)


MethodName = Annotated[str, Field(json_schema_extra={"enum": [*METHODS]}), _one_of(METHODS)]
RepresentationName = Annotated[
    str, Field(json_schema_extra={"enum": [*REPRESENTATIONS]}), _one_of(REPRESENTATIONS)
]


class SelectionRequest(Body):
    model_config = example({"size": 20, "seed": 1})

    size: Size
    method: MethodName = "coverage"
    representation: RepresentationName | None = None
    """`lsa`, unless the operator has set another default."""
    dimensions: int | None = Field(default=None, ge=2, le=1024)
    """Dimensions or topics of a fitted representation, in place of its own default."""
    seed: Seed | None = None
    """Made up and returned if missing."""
    population: Population = Field(default_factory=Population)
    already_labeled: list[str] = Field(default_factory=list)
    """IDs that are never picked, and that the picks should complement."""


class Provenance(ResponseModel):
    """What produced a selection."""

    method: str
    representation: str | None
    seed: int
    parameters: dict[str, Any] = Field(default_factory=dict)
    population_size: int
    population_hash: str
    """SHA-256 of the population's IDs in byte order, each followed by a line feed."""
    pool_size: int | None = None
    """How many candidates the method looked at."""
    model: str | None = None
    model_revision: str | None = None
    share_cut: float | None = None
    """The share of texts that were longer than the encoder reads."""
    device: str = "cpu"
    needs_final: bool = False
    """Whether a batch's labels must be sent as final."""
    software_version: str


class SelectionResponse(Provenance):
    id: str
    corpus_id: str
    corpus_version: int
    stale: bool
    """True once the corpus has changed, or a label that a batch's model knew has. The IDs stay."""
    size: int
    ids_url: str
    explanation_url: str | None
    map_url: str | None
    """Both null for the method `random` and for a review's batches."""
    created_at: datetime


class Pick(ResponseModel):
    id: str
    stands_for: int
    """Documents that are more like this pick than any other, itself and copies included."""


class CoveragePoint(ResponseModel):
    size: int
    selected: float
    """Mean cosine of each document to the nearest of the first `size` picks, or to a labelled document."""
    random: float
    """The same for the method `random` with this seed."""


class Explanation(ResponseModel):
    statement: str
    measured_on: int
    estimated: bool
    """True if the figures are scaled up from a draw of `measured_on` documents."""
    covered_by_labeled: int
    """Documents that are more like one in `already_labeled` than any pick."""
    unmatched: int
    """Documents that are empty, or like no pick at all."""
    random_needs: int | None
    """Random picks that reach the selection's coverage; null if ten times as many do not."""
    coverage: list[CoveragePoint]
    picks: list[Pick]
    """In pick order."""


class Point(ResponseModel):
    id: str
    x: float
    y: float
    """Both from 0 to 1. Neighbours are alike; long distances and the axes mean nothing."""
    value: str | None = None
    """The document's cell in the field asked for."""


class PickPoint(Point, Pick):
    pass


class DocumentPoint(Point):
    pick: str | None
    """The ID of the pick that stands for it."""


class Map(ResponseModel):
    picks: list[PickPoint]
    """The first 1,000."""
    documents: list[DocumentPoint]
    """Up to 2,000 others, drawn at random."""


class Share(ResponseModel):
    value: str
    """Empty for a blank cell."""
    documents: int
    picks: int
    document_share: float
    pick_share: float


class Spread(ResponseModel):
    field: str
    by: Literal["value", "month", "year"]
    values: list[Share]
    """The 50 commonest values, or a date field's periods in order. A cell may list several."""
    distinct_values: int
    values_without_pick: int


class Offer(ResponseModel):
    name: str
    summary: str
    default: bool


class Unavailable(ResponseModel):
    name: str
    reason: str


class Methods(ResponseModel):
    methods: list[Offer]
    representations: list[Offer]
    """Those that this deployment can run."""
    unavailable: list[Unavailable]
    gpus: list[GpuReport]
    """One for each live worker of the `gpu` queue."""
