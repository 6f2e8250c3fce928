"""The job that reads an upload."""

from labelplan.features.imports.schemas import ImportOptions
from labelplan.jobs.params import JobParams


def corpus_lane(corpus_id: str) -> str:
    """The jobs that change a corpus's documents run one at a time, in the order sent."""
    return f"import:{corpus_id}"


class ImportParams(JobParams):
    kind = "import"

    options: ImportOptions
    filenames: dict[str, str]
    """By the name of the form's part."""

    def lane(self, corpus_id: str) -> str:
        return corpus_lane(corpus_id)
