"""The job that reads an upload."""

from labelplan.features.imports.schemas import ImportOptions
from labelplan.jobs.params import JobParams


class ImportParams(JobParams):
    kind = "import"

    options: ImportOptions
    filenames: dict[str, str]
    """By the name of the form's part."""

    def lane(self, corpus_id: str) -> str:
        return f"import:{corpus_id}"
