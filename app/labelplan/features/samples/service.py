import orjson
from fastapi import Response

from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.features.corpora.fields import field_name
from labelplan.features.corpora.lookup import chain_of
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.populations.rows import pinned, resolve
from labelplan.features.samples import design, draws, strata, volumes
from labelplan.features.samples.frames import frame_of
from labelplan.features.samples.params import SampleParams
from labelplan.features.samples.pilots import pilot_labels
from labelplan.features.samples.schemas import (
    Allocation,
    ByClusters,
    ByField,
    ByScores,
    SampleRequest,
    SampleResponse,
)
from labelplan.features.selections import catalog
from labelplan.features.selections.service import check_content
from labelplan.http.downloads import attachment
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.loadfiles.overlays import OverlayFormat, write_overlay
from labelplan.tables.base import Json, lock, now
from labelplan.tables.corpora import Corpus
from labelplan.tables.samples import Draw, Sample


def start_sample(call: Call, corpus: Corpus, request: SampleRequest) -> JobResponse:
    if request.allocation and request.allocation.review:
        pilot_labels(call.db, corpus.id, request.allocation.review)
    extended, needs = None, catalog.REPRESENTATIONS["lsa"]
    if request.extends:
        extended = _extended(call, corpus, request)
        if request.allocation is None and (inherited := extended.provenance["allocation"]):
            # With the guesses as they were: the sample's own labels must not steer it unasked.
            request.allocation = Allocation(**inherited | {"review": None})
        request.population = pinned(call.db, corpus.id, volumes.conditions_of(extended))
        _, joining = volumes.newcomers(call.db, call.blobs, snapshot_of(call, corpus), extended, request)
        design.plan([*extended.strata, *joining.strata], request)
    else:
        request.population = pinned(call.db, corpus.id, request.population)
        _check_first_draw(call, corpus, request)
        if isinstance(request.stratify_by, ByClusters):
            needs = catalog.REPRESENTATIONS[request.stratify_by.representation or "lsa"]
    seed = draws.reserve_seed(call, corpus, request.seed, extended)
    chooser = "service" if request.seed is None else "user"
    draw = Draw(
        tenant=call.tenant,
        corpus_id=corpus.id,
        key_id=call.key_id,
        seed=seed,
        seed_chosen_by=extended.provenance["seed_chosen_by"] if extended else chooser,
        extends=extended and extended.id,
        size=request.size,
        margin=request.margin,
    )
    params = SampleParams(version=corpus.version, draw=draw.id, request=request)
    job = jobs.submit(call, corpus.id, params, queue=needs.queue, extra=needs.extra)
    draw.job_id = job.id
    call.db.add(draw)
    return job


def as_given(request: SampleRequest) -> Json:
    return request.model_dump(mode="json", exclude_defaults=True)


def _check_first_draw(call: Call, corpus: Corpus, request: SampleRequest) -> None:
    """Refuses what can be refused before the job, and fills in what `stratify_by` leaves open."""
    snapshot, wanted = snapshot_of(call, corpus), request.stratify_by
    if not len(snapshot):
        raise InvalidInput("The corpus is empty. Import documents first, and wait for that job to end.")
    if request.allocation and not wanted:
        raise InvalidInput("allocation: it splits a sample over strata. Give `stratify_by` too.")
    rows = resolve(call.db, snapshot, design.population_of(call.db, corpus.id, request))
    design.plan([{"name": "all", "population": len(rows)}], request.model_copy(update={"allocation": None}))
    if isinstance(wanted, ByField):
        wanted.field = field_name(corpus.fields, wanted.field, "stratify_by")
        design.plan(strata.by_field(snapshot, rows, wanted).strata, request)
    elif isinstance(wanted, ByScores):
        design.plan(strata.by_review_scores(call.db, snapshot, rows, wanted).strata, request)
    elif isinstance(wanted, ByClusters):
        if wanted.representation is None:
            wanted.representation = "supplied" if corpus.dimensions and not corpus.has_text else "lsa"
        check_content(corpus, wanted.representation)
        design.check_room(wanted.clusters, min(2 * wanted.clusters, len(rows)), request)


def _extended(call: Call, corpus: Corpus, request: SampleRequest) -> Sample:
    """The largest sample of the chain, whichever the request names."""
    named = call.db.get(Sample, request.extends)
    if named is None or named.corpus_id != corpus.id:
        raise InvalidInput(f"extends: this corpus has no sample {str(request.extends)[:60]!r}.")
    if request.seed not in (None, named.seed):
        raise InvalidInput(f"seed: an extension keeps its sample's seed, {named.seed}. Leave `seed` out.")
    if isinstance(wanted := request.stratify_by, ByField):
        wanted.field = field_name(corpus.fields, wanted.field, "stratify_by")
    given, frozen = as_given(request), named.provenance
    differs = {
        "population": request.population not in (Population(), volumes.conditions_of(named)),
        "stratify_by": not given.get("stratify_by", {}).items() <= (frozen["stratify_by"] or {}).items(),
        "disjoint": request.disjoint,
        "allocation": request.allocation and not frozen["stratify_by"],
    }
    for name in (name for name in differs if differs[name]):
        raise InvalidInput(
            f"{name}: an extension keeps its sample's conditions and strata, and takes in new volumes by "
            f"itself. Leave `{name}` out, or draw a new sample."
        )
    return chain_of(call.db, named)[-1]


def release(call: Call, sample: Sample) -> Sample:
    """An extension holds the documents of the sample that it extends, so they are released together."""
    lock(call.db, sample)
    for each in chain_of(call.db, sample):
        each.released_at = each.released_at or now()
    return sample


def describe(call: Call, sample: Sample) -> SampleResponse:
    columns = ("id", "corpus_id", "corpus_version", "seed", "size", "stages", "population_size", "strata")
    return SampleResponse(
        **{name: getattr(sample, name) for name in columns},
        stale=sample.corpus_version < call.get(Corpus, sample.corpus_id).version,
        released_at=sample.released_at,
        rule=sample.rule,
        ids_url=f"{sample.url}/ids",
        population_url=f"{sample.url}/population",
        created_at=sample.created_at,
        **sample.provenance,
    )


def download_population(call: Call, sample: Sample, format: OverlayFormat | None) -> Response:
    frame, names = frame_of(call.blobs, sample), [each["name"] for each in sample.strata]
    named = [names[place] for place in frame.places.tolist()]
    if format is None:
        return Response(orjson.dumps({"ids": frame.ids, "strata": named}), media_type="application/json")
    lines = write_overlay(frame.ids, format, columns={"stratum": named})
    return attachment(lines, f"{sample.id}-population.{format}")
