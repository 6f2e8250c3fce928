from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from labelplan.features.corpora.schemas import Population
from labelplan.features.selections.catalog import METHODS
from labelplan.features.selections.schemas import MethodName, RepresentationName
from labelplan.features.studies.results import StudyFindings, StudyRun
from labelplan.kit.schemas import Body, Name, Number, OpenRate, ResponseModel, Seed, Size, example


def _as_stored(value: Any) -> Any:
    """An import keeps JSON's `true` and `1` as the texts "true" and "1"."""
    return str(value).lower() if isinstance(value, bool | int | float) else value


Value = Annotated[str, BeforeValidator(_as_stored, json_schema_input_type=str | bool | float)]
Distinct = AfterValidator(lambda items: list(dict.fromkeys(items)))
Dimensions = Annotated[int, Field(ge=2, le=1024)]


class StudyRequest(Body):
    model_config = example(
        {
            "label_field": "Responsive",
            "positive_values": ["Responsive"],
            "methods": ["coverage", "kmeans"],
            "budgets": [25, 50, 100],
            "splits": 3,
            "seed": 1,
        }
    )

    label_field: Name
    positive_values: list[Value] = Field(min_length=1, max_length=1000)
    """Letter case is ignored, and a cell such as `Hot; Privileged` holds two values."""
    negative_values: list[Value] | None = Field(default=None, min_length=1, max_length=1000)
    """By default, every other value. `""` stands for a blank."""
    blank_is_negative: bool = False
    """Whether a blank means not relevant. Otherwise it means not coded, and the document is left out."""
    methods: Annotated[list[MethodName], Field(min_length=1), Distinct] = Field(default=[*METHODS])
    """Each runs on each representation. `random` always runs."""
    representations: Annotated[list[RepresentationName], Field(min_length=1), Distinct] | None = None
    """By default, the deployment's default."""
    budgets: Annotated[list[Size], Field(min_length=1, max_length=20), Distinct] | None = None
    """By default, those of 50, 100, 200, 400 and 800 that are at most half of the training documents."""
    splits: Annotated[int, Field(ge=1, le=30), Number] = 5
    test_share: OpenRate = 0.2
    classifier: Literal["naive_bayes", "logistic_regression"] = "naive_bayes"
    dimensions: dict[RepresentationName, Dimensions] = Field(default_factory=dict)
    """Dimensions or topics of fitted representations, such as `{"topics": 20}`."""
    max_documents: int = Field(default=10_000, ge=20, le=50_000)
    """Of more coded documents than this, a random sample of this many is studied."""
    population: Population = Field(default_factory=Population)
    confidence: OpenRate = 0.95
    seed: Seed | None = None
    """Made up and returned if missing."""


class StudyLeftOut(ResponseModel):
    """The population's documents that are not coded, each under the first reason that holds."""

    blank_label: int
    other_label: int
    """In neither `positive_values` nor `negative_values`."""
    without_text: int


class StudyDocuments(ResponseModel):
    population: int
    population_hash: str
    coded: int
    """Those with a class and a text."""
    left_out: StudyLeftOut | None = None
    studied: int
    positives: int
    """Among those studied."""
    train: int
    test: int
    negative_values: list[str]
    """The commonest values that counted as negative, at most 20."""


class StudyRepresentation(ResponseModel):
    name: str
    dimensions: int
    seconds: float
    """To compute it, or to read it from the corpus's cache."""
    model: str | None
    model_revision: str | None
    share_cut: float | None


class StudySkipped(ResponseModel):
    """A representation whose model could not be loaded."""

    name: str
    reason: str


class StudySummary(ResponseModel):
    id: str
    corpus_id: str
    corpus_version: int
    created_at: datetime
    statement: str
    seed: int
    parameters: dict[str, Any]
    """The request with its defaults filled in. Sending it again repeats the study."""


class StudyResult(StudyFindings):
    documents: StudyDocuments
    representations: list[StudyRepresentation]
    skipped: list[StudySkipped]
    guarantee: Literal["approximate"] = "approximate"
    """Of the intervals."""
    device: str
    software_version: str


class StudyResponse(StudyResult, StudySummary):
    tables: dict[str, str]
    """The path of each table."""
    plots: dict[str, str]
    """The path of each plot."""


class StudyRuns(ResponseModel):
    runs: list[StudyRun]


TableName = Literal["cells", "ranking", "regression", "overlap", "random_curve", "runs"]
PlotName = Literal["learning", "grid", "regression", "overlap", "time", "calibration"]
