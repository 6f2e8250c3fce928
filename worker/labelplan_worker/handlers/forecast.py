"""A forecast of the rest of a review, from its labels as they are when the job starts."""

import numpy as np

from labelplan import __version__
from labelplan.features.forecasts.history import history_of
from labelplan.features.forecasts.params import ForecastParams
from labelplan.features.forecasts.projection import Evidence, project
from labelplan.features.forecasts.sampling import basis_of, since_draw
from labelplan.features.forecasts.schemas import ReviewCounts, SampleUsed, Scoring
from labelplan.features.labels.codes import Code
from labelplan.features.scores.lookup import scores_by_row
from labelplan.stats.gain_curves import PlacedSample
from labelplan.tables.corpora import Corpus
from labelplan.tables.forecasts import Forecast
from labelplan.tables.reviews import Review
from labelplan_worker.ml.ranking.cross_validation import Coded, HeldOut, depths_in
from labelplan_worker.pipelines.training_data import ranking_features, training_set
from labelplan_worker.runtime.attempt import Attempt, Finish, storing


def run(job: Attempt) -> Finish:
    params = job.params(ForecastParams)
    request = params.request
    with job.read() as db:
        # The review first, so that the corpus holds every document that it has labelled.
        review = db.get_one(Review, params.review_id)
        corpus = db.get_one(Corpus, job.corpus_id)
    snapshot = job.snapshot(corpus.version)
    with job.read() as db:
        basis = basis_of(db, job.runtime.blobs, corpus, review, request.sample_id)
        sample = Coded(snapshot.rows_of(basis.sample.ids, "sample_id"), basis.relevant)
        weights, history = np.array(basis.sample.weights), history_of(db, review)
        fresh, found_since = since_draw(db, job.runtime.blobs, review, basis)
        training = Coded(*training_set(db, review, snapshot))
        theirs = scores_by_row(db, basis.platform_scores, snapshot) if basis.platform_scores else None
    unread = np.flatnonzero(basis.labels.codes_of(snapshot.ids) == Code.UNCODED)

    scoring: Scoring = "platform"
    if theirs is None:
        held_out = HeldOut(ranking_features(job, snapshot), training, sample)
        scoring = "cross_fitted" if held_out.cross_fitted else "held_out"
        scores, depths = held_out.place(unread, job.stage("scoring the sample"))
        points = held_out.learning_points(weights, job.stage("tracing the learning curve"))
    else:
        # Batches serve unscored documents last.
        theirs = np.where(np.isnan(theirs), -np.inf, theirs)
        scores, depths, points = theirs[sample.rows], depths_in(theirs[unread], theirs[sample.rows]), []

    job.stage("forecasting")
    evidence = Evidence(
        counts=ReviewCounts(
            documents=len(snapshot), labeled=len(basis.labels), found=review.positive, unread=len(unread)
        ),
        trained=int(training.relevant.sum()),
        used=SampleUsed(
            id=basis.sample.id,
            size=basis.sample.size,
            hits=int(sample.relevant.sum()),
            labeled_before=int((~fresh).sum()),
            scoring=scoring,
            uncovered=basis.uncovered,
        ),
        sample=PlacedSample(depths, sample.relevant, weights, fresh, found_since),
        scores=scores,
        points=points,
        history=history,
        has_platform_scores=basis.platform_scores_id is not None,
        draws=params.draws,
    )
    result = project(evidence, request)
    provenance = {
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
