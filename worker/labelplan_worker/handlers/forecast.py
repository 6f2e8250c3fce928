"""A forecast of the rest of a review, from its labels as they are when the job starts."""

import numpy as np

from labelplan import __version__
from labelplan.certification.scopes import with_scope
from labelplan.features.forecasts.coding import coded_documents, dry_spell
from labelplan.features.forecasts.history import history_of
from labelplan.features.forecasts.params import ForecastParams
from labelplan.features.forecasts.projection import Evidence, project
from labelplan.features.forecasts.proved import proved_recall
from labelplan.features.forecasts.sampling import basis_of, since_draw
from labelplan.features.forecasts.schemas import ForecastCounts, SampleUsed, Scoring
from labelplan.features.labels.codes import Code
from labelplan.features.reviews.scopes import disclosed_scope
from labelplan.stats.rate_by_rank import PlacedSample
from labelplan.tables.forecasts import Forecast
from labelplan_worker.ml.ranking.cross_validation import Coded, HeldOut, depths_in
from labelplan_worker.ml.ranking.label_errors import out_of_fold_margins
from labelplan_worker.pipelines.ranking_features import ranking_features
from labelplan_worker.pipelines.review_state import read_state
from labelplan_worker.runtime.attempt import Attempt, Finish, storing


def run(job: Attempt) -> Finish:
    params = job.params(ForecastParams)
    request = params.request
    state = read_state(job, params.review_id)
    review, snapshot = state.review, state.snapshot
    with job.read() as db:
        basis = basis_of(db, job.runtime.blobs, state.corpus, review, request.sample_id)
        sample = Coded(snapshot.rows_of(basis.part.ids, "sample_id"), basis.relevant)
        weights = basis.part.weights
        history = history_of(db, review)
        fresh, found_since = since_draw(db, job.runtime.blobs, review, basis)
        dry = dry_spell(db, review, snapshot.version, basis.labels)
        proved = proved_recall(db, job.runtime.blobs, state.corpus, review)
        scope = disclosed_scope(db, review, snapshot, state.in_scope)
    codes = state.labels.codes[state.in_scope]
    unread = state.in_scope[codes == Code.UNCODED]

    scoring: Scoring = "platform"
    if basis.platform_scores is None or state.platform_scores is None:
        store = ranking_features(job, snapshot, review.representation)
        held_out = HeldOut(store, Coded(state.trained, state.relevant), sample)
        scoring = "cross_fitted" if held_out.cross_fitted else "held_out"
        scores, depths = held_out.place(unread, job.stage("scoring the sample"))
        points = held_out.learning_points(weights, job.stage("tracing the learning curve"))
        by_row = np.full(len(snapshot), np.nan)
        by_row[sample.rows] = scores
        if not state.lines.final.all():
            progress = job.stage("looking for coding errors")
            by_row[state.trained] = out_of_fold_margins(
                store, state.trained, state.relevant, state.weights, progress
            )
    else:
        by_row = state.platform_scores.astype(float)
        # Batches serve unscored documents last.
        ranked = np.nan_to_num(by_row, nan=-np.inf)
        scores = ranked[sample.rows]
        depths, points = depths_in(ranked[unread], scores), []

    job.stage("forecasting")
    evidence = Evidence(
        counts=ForecastCounts(
            documents=len(codes),
            labeled=len(basis.labels),
            found=int((codes == Code.POSITIVE).sum()),
            unread=len(unread),
        ),
        trained=int(state.relevant.sum()),
        used=SampleUsed(
            id=basis.sample.id,
            size=len(basis.part.ids),
            hits=int(sample.relevant.sum()),
            labeled_before=int((~fresh).sum()),
            scoring=scoring,
            uncovered=basis.uncovered,
        ),
        sample=PlacedSample(
            depths, sample.relevant, state.labels.final[sample.rows], weights, fresh, found_since, dry
        ),
        scores=scores,
        coded=coded_documents(state.lines, snapshot.ids.take(state.in_scope), by_row[state.in_scope]),
        points=points,
        history=history,
        has_platform_scores=basis.platform_scores_id is not None,
        draws=params.draws,
        proved=proved,
    )
    result = project(evidence, request)
    result.statement = with_scope(result.statement, scope)
    provenance = {
        "scope": scope and scope.model_dump(mode="json"),
        "request": request.model_dump(mode="json"),
        "method": "rate-by-rank",
        "software_version": __version__,
    }
    forecast = Forecast(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        review_id=review.id,
        corpus_version=snapshot.version,
        ledger_position=review.ledger_position,
        platform_scores_id=basis.platform_scores_id,
        statement=result.statement,
        planning_recall=result.planning_recall,
        result=result.model_dump(mode="json") | provenance,
    )
    return storing(forecast, forecast.url)
