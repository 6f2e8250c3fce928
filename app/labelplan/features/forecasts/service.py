from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.features.corpora.lookup import sample_for
from labelplan.features.forecasts import statements
from labelplan.features.forecasts.latest import platform_scores_id
from labelplan.features.forecasts.params import ForecastParams
from labelplan.features.forecasts.proved import proved_recall
from labelplan.features.forecasts.sampling import basis_of
from labelplan.features.forecasts.schemas import ForecastRequest, ForecastResponse, ForecastSummary
from labelplan.features.reviews.attempts import declared
from labelplan.features.reviews.ranking import submit_ranking
from labelplan.features.reviews.scopes import changed_since
from labelplan.jobs.schemas import JobResponse
from labelplan.stats import confidence_per_attempt
from labelplan.stats.certification import check_power
from labelplan.stats.coding_errors import check_error_rates
from labelplan.tables.corpora import Corpus
from labelplan.tables.forecasts import Forecast
from labelplan.tables.reviews import Review


def start_forecast(call: Call, review: Review, request: ForecastRequest) -> JobResponse:
    request.confidence, request.attempts, draws = declared(call.db, review, request)
    check_power(request.power)
    check_error_rates(request.miss_rate, request.false_hit_rate)
    confidence_per_attempt(request.confidence, request.attempts)
    if request.sample_id is not None:
        sample_for(call, review, request.sample_id)
    corpus = call.get(Corpus, review.corpus_id)
    try:
        basis_of(call.db, call.blobs, corpus, review, request.sample_id)
    except InvalidInput as lack:
        # Nobody should label a sample only to learn that the work was done.
        proved = proved_recall(call.db, call.blobs, corpus, review)
        if proved and proved.recall >= request.target_recall:
            raise InvalidInput(f"{statements.stop(proved)} There is nothing to forecast.") from None
        raise InvalidInput(lack.detail + statements.proof_under_way(proved), **lack.members) from None
    return submit_ranking(call, review, ForecastParams(review_id=review.id, request=request, draws=draws))


def summarize(call: Call, forecast: Forecast) -> ForecastSummary:
    reasons, review = [], call.get(Review, forecast.review_id)
    if changes := review.ledger_position - forecast.ledger_position:
        reasons.append(f"Labels have been added, changed or withdrawn since: {changes:,} in all.")
    if call.get(Corpus, forecast.corpus_id).version != forecast.corpus_version:
        reasons.append("Documents have been added or replaced since.")
    if changed_since(call.db, review, forecast.created_at):
        reasons.append("The review's scope, or labels that it follows, have changed since.")
    if platform_scores_id(call.db, review) != forecast.platform_scores_id:
        reasons.append("A platform's scores have been added, replaced or dropped since.")
    return ForecastSummary(
        id=forecast.id,
        review_id=forecast.review_id,
        corpus_id=forecast.corpus_id,
        corpus_version=forecast.corpus_version,
        ledger_position=forecast.ledger_position,
        stale=bool(reasons),
        stale_reasons=reasons,
        statement=forecast.statement,
        created_at=forecast.created_at,
    )


def describe(call: Call, forecast: Forecast) -> ForecastResponse:
    return ForecastResponse.model_validate({**forecast.result, **dict(summarize(call, forecast))})
