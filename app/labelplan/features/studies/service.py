from typing import get_args

from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.populations.rows import pinned
from labelplan.features.selections import feasibility
from labelplan.features.selections.catalog import METHODS, REPRESENTATIONS
from labelplan.features.selections.service import check_content
from labelplan.features.studies.coding import Coding, read_coding
from labelplan.features.studies.params import StudyParams
from labelplan.features.studies.schemas import PlotName, StudyRequest, StudyResponse, StudySummary, TableName
from labelplan.features.studies.splits import RANDOM_DRAWS, curve_sizes, held_out
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.jobs.workers import why_unavailable
from labelplan.kit.schemas import seed_or_fresh
from labelplan.tables.corpora import Corpus
from labelplan.tables.studies import Study

_BUDGETS = (50, 100, 200, 400, 800)
_SECONDS_A_LABEL = {"naive_bayes": 2e-5, "logistic_regression": 1e-3}
"""Roughly, to tune and train a classifier on one core."""


def start_study(call: Call, corpus: Corpus, request: StudyRequest) -> JobResponse:
    if not corpus.has_text:
        raise InvalidInput(
            "A study trains classifiers on texts, and the corpus has none. Import coded documents with their "
            "texts, and wait for that job to end."
        )
    request.population = pinned(call.db, corpus.id, request.population)
    if request.methods == ["random"]:
        raise InvalidInput("methods: name a method to compare with `random`, which always runs.")
    names = request.representations or [call.settings.default_representation]
    request = request.model_copy(update={"representations": names, "seed": seed_or_fresh(request.seed)})
    snapshot = snapshot_of(call, corpus)
    coding = read_coding(call.db, snapshot, request)
    _check_representations(call, corpus, snapshot, coding, request, names)
    classes = int(coding.truth.sum()), int((~coding.truth).sum())
    train = sum(count - held_out(count, request.test_share) for count in classes)
    request.budgets = _budgets(request.budgets, train)
    _check_time(corpus, request, names, request.budgets, train)

    # A pretrained encoder decides the queue, if there is one.
    needs = max((REPRESENTATIONS[name] for name in names), key=lambda r: (bool(r.model), bool(r.extra)))
    params = StudyParams(version=corpus.version, request=request)
    return jobs.submit(call, corpus.id, params, queue=needs.queue, extra=needs.extra)


def _check_representations(
    call: Call, corpus: Corpus, snapshot: Snapshot, coding: Coding, request: StudyRequest, names: list[str]
) -> None:
    if stray := [name for name in request.dimensions if name not in names]:
        raise InvalidInput(f"dimensions: `{stray[0]}` is not among the study's `representations`.")
    for name in names:
        check_content(corpus, name)
        feasibility.check_dimensions(name, request.dimensions.get(name))
        if reason := why_unavailable(call, REPRESENTATIONS[name].queue, REPRESENTATIONS[name].extra):
            raise InvalidInput(f"representations: this deployment cannot run `{name}`. {reason}")
    if "supplied" in names and (lacking := int((~snapshot.has_vector()[coding.rows]).sum())):
        raise InvalidInput(
            f"representations: {lacking:,} of the coded documents have no `vector`. Import theirs, leave "
            "them out of the population, or drop `supplied`."
        )


def _budgets(asked: list[int] | None, train: int) -> list[int]:
    if asked is None:
        return [budget for budget in _BUDGETS if budget <= train // 2] or [max(2, train // 2)]
    if max(asked) > train:
        raise InvalidInput(f"budgets: {max(asked):,} is more than a split's {train:,} training documents.")
    return sorted(asked)


def _check_time(
    corpus: Corpus, request: StudyRequest, names: list[str], budgets: list[int], train: int
) -> None:
    widths = [feasibility.width(name, request.dimensions.get(name), corpus.dimensions) for name in names]
    methods = [METHODS[name] for name in request.methods if name != "random"]
    selecting = sum(
        method.seconds(method.looks_at(train, budget), budget, width)
        for method in methods
        for budget in (budgets[-1:] if method.nested else budgets)
        for width in widths
    )
    labels = len(methods) * len(names) * sum(budgets) + RANDOM_DRAWS * sum(curve_sizes(budgets, train))
    feasibility.check_time(
        request.splits * (selecting + labels * _SECONDS_A_LABEL[request.classifier]),
        "This study",
        "Ask for fewer `splits`, `methods` or `representations`, smaller `budgets`, or lower `max_documents`",
    )


def describe(study: Study) -> StudyResponse:
    return StudyResponse(
        **{**dict(StudySummary.model_validate(study)), **study.result},
        tables={name: f"{study.url}/tables/{name}" for name in get_args(TableName)},
        plots={name: f"{study.url}/plots/{name}" for name in get_args(PlotName)},
    )
