"""A validation's fresh labels. The upload that completes the sample brings the verdict with it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from labelplan.certification.validation.history import latest
from labelplan.certification.validation.verdicts import Value
from labelplan.core import events
from labelplan.core.call import Call
from labelplan.errors import InvalidInput, TooLarge
from labelplan.features.labels.codes import Code
from labelplan.features.labels.pairs import Known
from labelplan.features.labels.reading import Received, read_json, read_overlay
from labelplan.features.labels.schemas import LabelsRequest, OverlayOptions
from labelplan.features.validations import responses
from labelplan.features.validations.files import FrozenSets
from labelplan.features.validations.schemas import LabeledValidation, LabelReceipt
from labelplan.features.validations.service import conclude
from labelplan.http.uploads import Upload
from labelplan.tables.base import lock, now
from labelplan.tables.reviews import Review
from labelplan.tables.validations import LabelUpload, Validation

# An overlay is read within the request. This holds 3,000 documents with their text, or millions without.
MAX_OVERLAY_BYTES = 256 * 2**20
_STATE = ("uploads", "verdict", "verdict_upload", "decided_at")
_VALUES: dict[int, Value] = {Code.POSITIVE: "positive", Code.NEGATIVE: "negative", Code.NEUTRAL: "neutral"}


def add_labels(call: Call, validation: Validation, upload: Upload) -> LabeledValidation:
    """Store all or none. The slow work comes before the lock, and is redone if another got in first."""
    drawn = FrozenSets(call.blobs, validation).ids()
    received = _read(call, validation, upload, Known(drawn, "this validation's draw", is_sample=True))
    if received.dry_run:
        return _apply(call, validation, drawn, received)[1]
    seen = validation.uploads, validation.decided_at
    with call.db.no_autoflush:
        record, response = _apply(call, validation, drawn, received)
        outcome = {name: getattr(validation, name) for name in _STATE}
        lock(call.db, validation)
    was_open = validation.verdict is None
    if seen != (validation.uploads, validation.decided_at):
        record, response = _apply(call, validation, drawn, received)
    else:
        for name, value in outcome.items():
            setattr(validation, name, value)
    if record.ids:
        call.db.add(record)
    if was_open:
        events.record_verdict(call.db, validation)
    return response


def _apply(
    call: Call, validation: Validation, drawn: pa.Array, received: Received
) -> tuple[LabelUpload, LabeledValidation]:
    """Store nothing. Unless it is a dry run, change `validation` in memory."""
    history = responses.read_history(call.db, validation)
    before = latest(history)
    # A repeat is a second look only if it is marked final. Otherwise a file sent twice would pass for one.
    due = set(
        responses.awaiting_second_look(call, validation, history) if received.labels.final.any() else ()
    )
    codes = received.labels.codes_of(drawn)
    indices = codes.nonzero()[0]
    values = [_VALUES[code] for code in codes[indices].tolist()]
    given = zip(drawn.take(indices).to_pylist(), (indices + 1).tolist(), values, strict=True)
    new = [(each, number, value) for each, number, value in given if before.get(each) != value or each in due]
    record = LabelUpload(
        validation_id=validation.id,
        upload=validation.uploads + 1,
        key_id=call.key_id,
        created_at=now(),
        ids=[each for each, _, _ in new],
        numbers=[number for _, number, _ in new],
        codes=[value for _, _, value in new],
    )
    after = history + record.labels()
    verdict = None
    if new and validation.verdict is None:
        verdict = responses.replay(call.blobs, validation, after).verdict()
    if new and not received.dry_run:
        validation.uploads = record.upload
        history = after
        conclude(validation, verdict)
    added = sum(each not in before for each in record.ids)
    confirmed = sum(before.get(each) == value for each, _, value in new)
    receipt = LabelReceipt(
        added=added,
        changed=len(new) - added - confirmed,
        confirmed=confirmed,
        unchanged=len(indices) - len(new),
        blank=received.blank,
        repeated=received.repeated,
        read=received.read,
        completes=verdict is not None,
        dry_run=received.dry_run,
        file=received.file,
    )
    response = responses.describe(call, validation, history)
    return record, LabeledValidation(**dict(response), received=receipt)


def _read(call: Call, validation: Validation, upload: Upload, known: Known) -> Received:
    # Under another name: an export's column that is named after the review holds its old codes.
    question = Review(name="Validation", coding=call.get(Review, validation.review_id).coding)
    if upload.multipart:
        upload.expect("file", "options")
    options = upload.parse(OverlayOptions, "options") if upload.multipart else upload.parse(LabelsRequest)
    if options.blank_clears:
        raise InvalidInput(
            "blank_clears: a validation's label can be changed, but not withdrawn. Leave it out."
        )
    if isinstance(options, LabelsRequest):
        return read_json(options, question, known)
    source = upload.parts["file"]
    if source.seek(0, 2) > MAX_OVERLAY_BYTES:
        raise TooLarge(f"The file is over {MAX_OVERLAY_BYTES:,} bytes. Export only the IDs and the codes.")
    source.seek(0)
    unpacked = min(call.settings.max_unpacked_bytes, MAX_OVERLAY_BYTES)
    limits = call.settings.model_copy(update={"max_unpacked_bytes": unpacked})
    # In the corpus's scratch folder, which is swept if this process dies.
    with TemporaryDirectory(dir=call.blobs.area(validation.corpus_id, "scratch")) as folder:
        path, name = Path(folder) / "file", upload.filenames.get("file", "file")
        with path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        return read_overlay(path, name, options, limits, question, known, lambda done, total: None)
