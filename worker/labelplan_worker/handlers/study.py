"""A study: the paper's simulation on a coded corpus."""

import time

from labelplan import __version__
from labelplan.errors import Unavailable
from labelplan.features.studies.coding import read_coding
from labelplan.features.studies.params import StudyParams
from labelplan.features.studies.schemas import (
    StudyDocuments,
    StudyRepresentation,
    StudyResult,
    StudySkipped,
)
from labelplan.kit.hashing import population_hash
from labelplan.tables.studies import Study
from labelplan_worker.ml.features import Progress
from labelplan_worker.ml.representations.bag_of_words import MAX_CHARACTERS, count_grams
from labelplan_worker.pipelines.representation import represent
from labelplan_worker.pipelines.studies.findings import list_runs, summarise
from labelplan_worker.pipelines.studies.simulation import Design, Run, Simulation
from labelplan_worker.runtime.attempt import Attempt, Finish, storing


def run(job: Attempt) -> Finish:
    params = job.params(StudyParams)
    request = params.request
    assert request.seed is not None and request.budgets and request.representations
    snapshot = job.snapshot(params.version)
    with job.read() as db:
        coding = read_coding(db, snapshot, request)
    counts, _ = count_grams(snapshot.texts(coding.rows, MAX_CHARACTERS), job.stage("counting terms"))
    design = Design(request.budgets, request.splits, request.seed, request.test_share, request.classifier)
    simulation = Simulation(counts, coding.truth, snapshot.text_hashes[coding.rows], design)

    runs: list[Run] = []
    described, skipped = [], []
    methods = [method for method in request.methods if method != "random"]
    # Random picks are the last step.
    steps = len(request.representations) * len(methods) + 1
    for index, name in enumerate(request.representations):
        start = time.perf_counter()
        try:
            represented = represent(job, snapshot, coding.rows, name, request.dimensions.get(name))
        except Unavailable as error:
            skipped.append(StudySkipped(name=name, reason=error.detail))
            continue
        described.append(
            StudyRepresentation(
                name=name,
                dimensions=represented.features.vectors.shape[1],
                seconds=time.perf_counter() - start,
                model=represented.model,
                model_revision=represented.model_revision,
                share_cut=represented.share_cut,
            )
        )
        for step, method in enumerate(methods, index * len(methods)):
            report = _step(job, step, steps)
            runs += simulation.runs(method, name, represented.features, job.device, report)
    if not described:
        raise Unavailable(skipped[0].reason)
    runs = [*simulation.random_runs(_step(job, steps - 1, steps)), *runs]

    findings = summarise(simulation, runs, request.confidence)
    findings.statement += coding.caveat()
    result = StudyResult(
        **dict(findings),
        documents=StudyDocuments(
            population=len(coding.population),
            population_hash=population_hash(snapshot.ids_at(coding.population)),
            coded=coding.coded,
            left_out=coding.left_out,
            studied=len(coding.rows),
            positives=int(coding.truth.sum()),
            train=simulation.train_size,
            test=simulation.test_size,
            negative_values=coding.negative_values,
        ),
        representations=described,
        skipped=skipped,
        device=job.device or "cpu",
        software_version=__version__,
    )
    study = Study(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        corpus_version=snapshot.version,
        seed=request.seed,
        statement=result.statement,
        parameters=request.model_dump(mode="json"),
        result=result.model_dump(mode="json"),
        runs=[each.model_dump(mode="json") for each in list_runs(runs)],
    )
    return storing(study, study.url)


def _step(job: Attempt, step: int, steps: int) -> Progress:
    """Reports one method's progress as a part of the whole study's, in hundredths of a step."""
    whole = job.stage("comparing the methods")

    def report(done: int, total: int) -> None:
        whole(100 * step + 100 * done // max(total, 1), 100 * steps)

    report(0, 0)
    return report
