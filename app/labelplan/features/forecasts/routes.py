from labelplan.features.forecasts import service
from labelplan.features.forecasts.schemas import ForecastRequest, ForecastResponse, ForecastSummary
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.forecasts import Forecast
from labelplan.tables.reviews import Review

router = api_router("Forecasts")


@router.post("/reviews/{review_id}/forecasts", status_code=202)
def start_forecast(call: Caller, review_id: str, body: ForecastRequest) -> JobResponse:
    """What each recall target will still cost, and when to stop. Needs a fully labelled random sample."""
    return service.start_forecast(call, call.get(Review, review_id), body)


@router.get("/reviews/{review_id}/forecasts")
def list_forecasts(call: Caller, review_id: str, paging: Paging) -> Page[ForecastSummary]:
    """The review's forecasts, newest first."""
    of_review = Forecast.review_id == call.get(Review, review_id).id
    return page(call, paging, Forecast, lambda each: service.summarize(call, each), of_review)


@router.get("/forecasts/{forecast_id}")
def get_forecast(call: Caller, forecast_id: str) -> ForecastResponse:
    """The forecast as it was made, and whether labels or documents have changed since."""
    return service.describe(call, call.get(Forecast, forecast_id))
