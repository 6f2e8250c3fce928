"""The job that takes documents out."""

from labelplan.features.imports.params import corpus_lane
from labelplan.features.removals.schemas import RemovalRequest
from labelplan.jobs.params import JobParams
from labelplan.tables.jobs import REMOVAL


class RemovalParams(JobParams):
    kind = REMOVAL

    request: RemovalRequest | None = None
    """A removal erases it, and those of earlier dry runs, since its conditions may repeat fields."""

    def lane(self, corpus_id: str) -> str:
        return corpus_lane(corpus_id)
