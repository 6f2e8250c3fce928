from labelplan.core.call import Call
from labelplan.features.corpora.removed import refuse_if_overtaken, removed_ids
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.labels import ledger
from labelplan.features.labels.ordering import refuse_while_loading
from labelplan.features.labels.pairs import Known
from labelplan.features.labels.params import OverlayParams
from labelplan.features.labels.reading import read_json
from labelplan.features.labels.schemas import EntryResponse, LabelsRequest, OverlayOptions
from labelplan.http.uploads import Upload
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.tables.corpora import Corpus
from labelplan.tables.labels import LedgerEntry
from labelplan.tables.reviews import Review


def add_labels(call: Call, review: Review, request: LabelsRequest) -> EntryResponse:
    refuse_while_loading(call.db, review, OverlayParams.kind)
    snapshot = snapshot_of(call, call.get(Corpus, review.corpus_id))
    known = Known(snapshot.ids, removed=lambda: removed_ids(call.db, review.corpus_id))
    comparison = ledger.compare(call.db, review, read_json(request, review, known), snapshot)
    entry = ledger.append(call.db, review, comparison, call.key_id)
    refuse_if_overtaken(call.db, snapshot)
    return describe(entry)


def submit_overlay(call: Call, review: Review, upload: Upload) -> JobResponse:
    """The overlays of one review are read in the order in which they came."""
    upload.expect("file", "options")
    params = OverlayParams(
        review_id=review.id,
        filename=upload.filenames.get("file", "file"),
        options=upload.parse(OverlayOptions, "options"),
    )
    return jobs.submit(call, review.corpus_id, params, files={"file": upload.parts["file"]})


def describe(entry: LedgerEntry) -> EntryResponse:
    return EntryResponse(
        id=entry.id,
        review_id=entry.review_id,
        ledger_position=entry.position,
        key_id=entry.key_id,
        created_at=entry.created_at,
        **entry.summary,
    )
