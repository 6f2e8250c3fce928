"""The jobs that write and read an archive."""

from labelplan.features.imports.params import corpus_lane
from labelplan.jobs.params import JobParams


class ExportParams(JobParams):
    kind = "export"

    def lane(self, corpus_id: str) -> str:
        """It is that of imports and removals, so that no archive catches a removal half done."""
        return corpus_lane(corpus_id)


class RestoreParams(JobParams):
    kind = "restore"
