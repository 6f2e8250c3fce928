import numpy as np

from labelplan.core.call import Call
from labelplan.errors import Conflict, InvalidInput
from labelplan.features.corpora.removed import rows_unless_removed
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.populations.references import refuse_if_named
from labelplan.features.populations.rows import pinned, resolve
from labelplan.features.selections import catalog
from labelplan.features.selections.feasibility import check_selection, repays_a_gpu
from labelplan.features.selections.params import SelectionParams
from labelplan.features.selections.schemas import (
    Methods,
    Offer,
    SelectionRequest,
    SelectionResponse,
    Unavailable,
)
from labelplan.features.selections.staleness import is_stale
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.jobs.workers import general_workers, gpus, has_gpu, why_unavailable
from labelplan.kit.schemas import seed_or_fresh
from labelplan.tables.base import lock
from labelplan.tables.batches import Batch
from labelplan.tables.corpora import Corpus
from labelplan.tables.selections import Selection


def start_selection(call: Call, corpus: Corpus, request: SelectionRequest) -> JobResponse:
    request.population = pinned(call.db, corpus.id, request.population)
    snapshot = snapshot_of(call, corpus)
    population = resolve(call.db, snapshot, request.population)
    labeled = rows_unless_removed(call.db, snapshot, request.already_labeled, "already_labeled")
    available = int(np.isin(population, labeled, invert=True).sum())
    if not len(snapshot):
        raise InvalidInput("size: the corpus is empty. Import documents first, and wait for that job to end.")
    if request.size > available:
        left = " that are not labelled already" if len(labeled) else ""
        raise InvalidInput(
            f"size: {request.size:,} is more than the population's {available:,} documents{left}."
        )
    name, needs = None, catalog.REPRESENTATIONS["lsa"]
    if request.method != "random":
        name = request.representation or call.settings.default_representation
        needs = catalog.REPRESENTATIONS[name]
        check_content(corpus, name)
        check_selection(request.method, name, available, request.size, request.dimensions, corpus.dimensions)
    settled = request.model_copy(update={"representation": name, "seed": seed_or_fresh(request.seed)})
    params = SelectionParams(version=corpus.version, request=settled)
    is_large = repays_a_gpu(request.method, available, request.size, corpus.dimensions or 0)
    if name == "supplied" and is_large and has_gpu(call):
        return jobs.submit(call, corpus.id, params, queue="gpu", extra="neural")
    return jobs.submit(call, corpus.id, params, queue=needs.queue, extra=needs.extra)


def check_content(corpus: Corpus, representation: str) -> None:
    if representation == "supplied" and corpus.dimensions is None:
        raise InvalidInput("representation: no document has a `vector`. Import vectors, or use `lsa`.")
    if representation != "supplied" and not corpus.has_text:
        instead = 'representation "supplied"' if corpus.dimensions else 'method "random", or draw a sample'
        raise InvalidInput(f"The corpus has no text column. Import the texts, or use {instead}.")


def describe(call: Call, selection: Selection) -> SelectionResponse:
    return SelectionResponse(
        id=selection.id,
        corpus_id=selection.corpus_id,
        corpus_version=selection.corpus_version,
        stale=is_stale(call, selection),
        size=selection.size,
        ids_url=f"{selection.url}/ids",
        explanation_url=f"{selection.url}/explanation" if selection.is_explained else None,
        map_url=f"{selection.url}/map" if selection.is_explained else None,
        created_at=selection.created_at,
        **selection.provenance,
    )


def list_methods(call: Call) -> Methods:
    reasons = {
        name: why_unavailable(call, each.queue, each.extra) for name, each in catalog.REPRESENTATIONS.items()
    }
    return Methods(
        methods=[
            Offer(name=name, summary=each.summary, default=name == "coverage")
            for name, each in catalog.METHODS.items()
        ],
        representations=[
            Offer(name=name, summary=each.summary, default=name == call.settings.default_representation)
            for name, each in catalog.REPRESENTATIONS.items()
            if not reasons[name]
        ],
        unavailable=[Unavailable(name=name, reason=reason) for name, reason in reasons.items() if reason],
        gpus=gpus(general_workers(call.db, call.settings.lease_seconds)),
    )


def delete_selection(call: Call, selection: Selection) -> None:
    lock(call.db, selection)
    if batch := call.db.get(Batch, selection.id):
        raise Conflict(
            "A batch is part of its review's record. To have its documents served again, release it: "
            f"POST /v1/reviews/{batch.review_id}/batches/{batch.id}/release."
        )
    refuse_if_named(call.db, selection)
    call.db.delete(selection)
