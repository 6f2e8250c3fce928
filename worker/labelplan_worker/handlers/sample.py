"""A probability sample: freeze and split a population, or take up an earlier sample's, then draw."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.orm import undefer

from labelplan import __version__
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.populations.rows import resolve
from labelplan.features.samples import design, pilots, strata, volumes
from labelplan.features.samples.frames import Frame, frame_of, freeze
from labelplan.features.samples.params import SampleParams
from labelplan.features.samples.schemas import ByClusters, ByField, SampleRequest
from labelplan.features.samples.service import as_given
from labelplan.kit.hashing import population_hash
from labelplan.tables.samples import Draw, Sample
from labelplan_worker.pipelines.clusters import by_clusters
from labelplan_worker.runtime.attempt import Attempt, Finish, storing


def run(job: Attempt) -> Finish:
    params = job.params(SampleParams)
    request = params.request
    with job.read() as db:
        draw = db.get_one(Draw, params.draw)
        whole = [undefer(Sample.ids), undefer(Sample.stratum_of)]
        start = db.get(Sample, draw.extends, options=whole) if draw.extends else None
    if start:
        start, frame = _widen(job, params.version, start, request)
    else:
        start, frame = _freeze(job, params.version, request)

    job.stage("drawing")
    if (allocation := request.allocation) and allocation.review:
        with job.read() as db:
            pilot = pilots.pilot_labels(db, job.corpus_id, allocation.review)
        allocation.prevalence = pilots.guesses(pilot, frame, start.strata) | allocation.prevalence
    plan = design.plan(start.strata, request)
    given = [each.get("size", 0) for each in start.strata]
    added = design.draw(frame.ids, frame.places, draw.seed, plan.sizes, given)
    ids = [*start.ids, *(frame.ids[place] for place in added.tolist())]
    provenance = start.provenance | {
        "name": request.name or start.provenance.get("name"),
        "draw_id": draw.id,
        "seed_chosen_by": draw.seed_chosen_by,
        "extends": draw.extends,
        "allocation": allocation.model_dump() if allocation else None,
        "confidence": request.confidence,
        "prevalence": request.prevalence,
        "expected_margin": plan.expected_margin,
        "simple_random_margin": plan.simple_random_margin,
        "overlaps": _overlaps(job, draw.seed, ids),
        "software_version": __version__,
    }
    sample = Sample(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        corpus_version=start.corpus_version,
        seed=draw.seed,
        size=len(ids),
        population_size=len(frame.ids),
        stages=[*start.stages, len(ids)],
        ids=ids,
        strata=[
            each | {"size": size, "weight": each["population"] / size}
            for each, size in zip(start.strata, plan.sizes, strict=True)
        ],
        stratum_of=[*start.stratum_of, *frame.places[added].tolist()],
        frame_path=start.frame_path,
        provenance=provenance,
    )
    return storing(sample, sample.url)


def _freeze(job: Attempt, version: int, request: SampleRequest) -> tuple[Sample, Frame]:
    """An empty sample, never stored, for the first draw to extend."""
    job.stage("freezing")
    snapshot, wanted = job.snapshot(version), request.stratify_by
    with job.read() as db:
        population = design.population_of(db, job.corpus_id, request)
        rows = resolve(db, snapshot, population)
    partition = _split(job, snapshot, rows, request)
    file = job.outputs / "population.parquet"
    frame = freeze(file, snapshot.ids.take(rows), partition.places)
    empty = Sample(
        corpus_version=snapshot.version,
        stages=[],
        ids=[],
        strata=partition.strata,
        stratum_of=[],
        frame_path=job.stored_path(file),
        provenance={
            "design": "stratified" if wanted else "simple",
            "stratify_by": as_given(request).get("stratify_by"),
            "scores_id": partition.scores_id,
            "population": population.model_dump(mode="json", exclude_defaults=True),
            "population_hash": population_hash(frame.ids),
        },
    )
    return empty, frame


def _widen(job: Attempt, version: int, sample: Sample, request: SampleRequest) -> tuple[Sample, Frame]:
    """Returns the sample with an empty stratum for each group of newcomers. That copy is never stored."""
    snapshot = job.snapshot(version)
    old = frame_of(job.runtime.blobs, sample)
    with job.read() as db:
        rows, joining = volumes.newcomers(db, job.runtime.blobs, snapshot, sample, request)
    if not len(rows):
        return sample, old
    job.stage("freezing")
    file = job.outputs / "population.parquet"
    ids = pa.array([*old.ids, *snapshot.ids_at(rows)], pa.string())
    frame = freeze(file, ids, np.append(old.places, joining.places + len(sample.strata)))
    widened = Sample(
        corpus_version=version,
        stages=sample.stages,
        ids=sample.ids,
        strata=[*sample.strata, *joining.strata],
        stratum_of=sample.stratum_of,
        frame_path=job.stored_path(file),
        provenance=sample.provenance
        | {
            "design": "stratified",
            "population": request.population.model_dump(mode="json", exclude_defaults=True),
            "population_hash": population_hash(frame.ids),
        },
    )
    return widened, frame


def _split(job: Attempt, snapshot: Snapshot, rows: Rows, request: SampleRequest) -> strata.Partition:
    wanted = request.stratify_by
    if wanted is None or not len(rows):
        return strata.unstratified(len(rows))
    if isinstance(wanted, ByField):
        return strata.by_field(snapshot, rows, wanted)
    if isinstance(wanted, ByClusters):
        return by_clusters(job, snapshot, rows, wanted)
    with job.read() as db:
        return strata.by_review_scores(db, snapshot, rows, wanted)


def _overlaps(job: Attempt, seed: int, ids: Sequence[str]) -> dict[str, int]:
    drawn = set(ids)
    others = select(Sample.id, Sample.ids).where(Sample.corpus_id == job.corpus_id, Sample.seed != seed)
    with job.read() as db:
        shared = {other.id: len(drawn.intersection(other.ids)) for other in db.execute(others).all()}
    return {sample_id: shared[sample_id] for sample_id in sorted(shared) if shared[sample_id]}
