"""The job that makes a forecast."""

from labelplan.features.forecasts.schemas import ForecastRequest
from labelplan.jobs.params import ReviewJobParams


class ForecastParams(ReviewJobParams):
    kind = "forecast"

    request: ForecastRequest
    draws: int
    """The validations that the review has drawn."""
