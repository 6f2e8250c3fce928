"""The job that draws a sample."""

from labelplan.features.samples.schemas import SampleRequest
from labelplan.jobs.params import JobParams


class SampleParams(JobParams):
    kind = "sample"

    version: int
    draw: str
    request: SampleRequest

    def lane(self, corpus_id: str) -> str:
        # Each draw must see all the samples before it.
        return f"samples:{corpus_id}"
