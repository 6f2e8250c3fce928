"""The job that reads a coding overlay."""

from labelplan.features.labels.ordering import InOrderParams
from labelplan.features.labels.schemas import OverlayOptions


class OverlayParams(InOrderParams):
    kind = "labels"

    filename: str
    options: OverlayOptions
