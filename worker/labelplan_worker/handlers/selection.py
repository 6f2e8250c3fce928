"""A selection: the documents to label for training."""

from labelplan import __version__
from labelplan.features.corpora.removed import rows_unless_removed
from labelplan.features.populations.rows import resolve
from labelplan.features.selections.params import SelectionParams
from labelplan.features.selections.schemas import Provenance
from labelplan.kit.hashing import population_hash
from labelplan.tables.selections import Selection
from labelplan_worker.pipelines.explaining.explanation import explain
from labelplan_worker.pipelines.selection import Recipe, pick
from labelplan_worker.runtime.attempt import Attempt, Finish, storing


def run(job: Attempt) -> Finish:
    params = job.params(SelectionParams)
    request = params.request
    assert request.seed is not None
    snapshot = job.snapshot(params.version)
    with job.read() as db:
        population = resolve(db, snapshot, request.population)
        labeled = rows_unless_removed(db, snapshot, request.already_labeled, "already_labeled")
    recipe = Recipe(request.size, request.seed, request.method, request.representation, request.dimensions)
    picks = pick(job, snapshot, population, labeled, recipe)

    provenance = Provenance(
        method=request.method,
        representation=request.representation,
        seed=request.seed,
        parameters=request.model_dump(
            mode="json", include={"dimensions", "population", "already_labeled"}, exclude_defaults=True
        ),
        population_size=len(population),
        population_hash=population_hash(snapshot.ids_at(population)),
        device=job.device or "cpu",
        software_version=__version__,
    )
    selection = Selection(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        corpus_version=snapshot.version,
        size=request.size,
        ids=snapshot.ids_at(picks.rows),
    )
    if pool := picks.pool:
        provenance.pool_size = len(pool.rows) - len(pool.task.labeled)
        provenance.model = pool.represented.model
        provenance.model_revision = pool.represented.model_revision
        provenance.share_cut = pool.represented.share_cut
        explanation, layout = explain(snapshot, picks.rows, pool, job.stage("explaining"))
        selection.explanation, selection.map = explanation.model_dump(), layout.model_dump()
    selection.provenance = provenance.model_dump(mode="json")
    return storing(selection, selection.url)
