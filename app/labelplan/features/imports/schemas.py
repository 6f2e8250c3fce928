from datetime import datetime
from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from labelplan.kit.bounded import Bounded
from labelplan.kit.schemas import ResponseModel, RowFault, example
from labelplan.loadfiles.options import DocumentOptions


class ImportOptions(DocumentOptions):
    """How to read the file, where that is not recognised, and what to do with its rows."""

    update: bool = Field(default=False, description="Change only the columns that the file has.")
    blank_clears: bool = Field(default=False, description="With `update`, let a blank cell erase a value.")
    replace: bool = Field(default=False, description="Let a row replace the whole document that has its ID.")
    skip_bad_rows: bool = Field(default=False, description="Import the valid rows, and list the others.")
    dry_run: bool = Field(default=False, description="Report the mapping, counts and faults; store nothing.")

    @model_validator(mode="after")
    def _one_way_to_correct(self) -> Self:
        if self.update and self.replace:
            raise ValueError("takes `update` or `replace`, not both")
        if self.blank_clears and not self.update:
            raise ValueError("`blank_clears` needs `update`")
        return self


class ImportRequest(Bounded):
    model_config = ConfigDict(extra="forbid") | example(
        {
            "documents": [
                {"id": "MEMO-1", "text": "The valve failed its inspection.", "custodian": "Operations"},
                {"id": "MEMO-2", "text": "Lunch is at noon.", "custodian": "Sales"},
            ]
        }
    )

    # The worker checks each one, so that faults come by row as they do for a file.
    documents: list[dict[str, Any]] = Field(
        min_length=1, description="Each has `id`, and may have `text` and `vector`. Other keys are fields."
    )
    options: ImportOptions = ImportOptions()


class Counts(ResponseModel):
    rows: int = 0
    """added + updated + replaced + unchanged + rejected. Titles, headers and blank rows are not counted."""
    added: int = 0
    updated: int = 0
    replaced: int = 0
    unchanged: int = 0
    rejected: int = 0
    without_text: int = 0
    """Of the rows that were not rejected."""
    exact_copies: int = 0
    """Of the same rows: those whose text an earlier document of the corpus has too."""


class ImportReport(ResponseModel):
    job_id: str
    filename: str
    sha256: str
    """Of the file as it was sent."""
    dry_run: bool
    counts: Counts
    changed_texts: int = 0
    """Updated or replaced documents whose text is new. Their labels are no longer final."""
    document_count: int
    """Of the corpus after the import; in a dry run, what it would be."""
    columns: list[str]
    mapping: dict[str, Any]
    """How the file was read, under the names of the options."""
    notes: list[str]
    faults: list[RowFault]
    """The first 100 faults of the rejected rows."""
    faults_url: str | None
    """All of them, as CSV."""


class ImportResponse(ImportReport):
    id: str
    corpus_id: str
    corpus_version: int
    """The version that holds these rows. An import that changes nothing makes no new one."""
    created_at: datetime
