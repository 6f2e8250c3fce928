from itertools import compress

import numpy as np
import pyarrow as pa
from fastapi import Response
from numpy.typing import NDArray
from sqlalchemy import func, select

from labelplan.core.call import Call
from labelplan.errors import Conflict, NotFound
from labelplan.features.batches import serving
from labelplan.features.batches.params import BatchParams
from labelplan.features.batches.schemas import BatchRequest, BatchResponse
from labelplan.features.corpora.downloads import download_ids
from labelplan.features.corpora.schemas import DownloadOptions, Population
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.labels.codes import Code, is_among, tally
from labelplan.features.labels.ledger import current_labels, read_lines
from labelplan.features.labels.lines import Lines
from labelplan.features.populations.rows import pinned
from labelplan.features.proofs.serving import refuse_unless_open
from labelplan.features.reviews.ranking import submit_ranking
from labelplan.features.reviews.scopes import draw_count
from labelplan.features.scores.lookup import scores_from
from labelplan.features.scores.service import check_rankable
from labelplan.features.selections.staleness import is_stale
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import seed_or_fresh
from labelplan.loadfiles.rows import Mask
from labelplan.tables.base import lock, now
from labelplan.tables.batches import Batch
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Sample
from labelplan.tables.selections import Selection


def start_batch(call: Call, review: Review, request: BatchRequest) -> JobResponse:
    """A review's batches are made one at a time, each from the labels that are in when its turn comes."""
    corpus = call.get(Corpus, review.corpus_id)
    request.population = pinned(call.db, corpus.id, request.population)
    if request.goal == "prove":
        refuse_unless_open(call, review, request.size)
    elif request.goal == "check":
        if not len(_servable(call, review, corpus, request.population).checkable):
            raise Conflict(serving.NOTHING_TO_CHECK)
    else:
        _refuse_if_none_to_read(call, review, corpus, request.population)
    settled = request.model_copy(update={"seed": seed_or_fresh(request.seed)})
    return submit_ranking(call, review, BatchParams(review_id=review.id, request=settled))


def _servable(call: Call, review: Review, corpus: Corpus, population: Population) -> serving.Servable:
    snapshot = snapshot_of(call, corpus)
    labels = current_labels(call.db, review).of(snapshot.ids)
    return serving.servable(call.db, call.blobs, review, snapshot, labels, population)


def _refuse_if_none_to_read(call: Call, review: Review, corpus: Corpus, population: Population) -> None:
    if population != Population() or not _has_plenty(call, review, corpus):
        rows = _servable(call, review, corpus, population)
        serving.refuse_unless_any_open(rows.population, rows.open)
    if scores_from(call.db, review, "platform") is None:
        check_rankable(corpus)


def _has_plenty(call: Call, review: Review, corpus: Corpus) -> bool:
    """Counts alone, with no ID read, show that most reviews have something left."""
    if review.scope_count or review.share_labels_with_copies or draw_count(call.db, review):
        return False
    sizes = (
        select(func.sum(Selection.size)).join(Batch).where(Batch.review_id == review.id),
        select(func.sum(Sample.size)).where(Sample.corpus_id == corpus.id),
    )
    out = sum(int(call.db.scalar(each) or 0) for each in sizes)
    return review.positive + review.negative + review.neutral + out < corpus.document_count


def get_batch(call: Call, review: Review, batch_id: str) -> Batch:
    batch = call.get(Batch, batch_id)
    if batch.review_id != review.id:
        raise NotFound("That batch is another review's. Check the review's ID.")
    return batch


def release(call: Call, review: Review, batch: Batch) -> Batch:
    lock(call.db, review)
    lock(call.db, batch)
    if batch.released_at is None:
        batch.released_at = now()
        batch.released_position = review.ledger_position
    return batch


def download_unread(call: Call, review: Review, batch: Batch, options: DownloadOptions) -> Response:
    selection = call.get(Selection, batch.id)
    is_unread = _is_unread(batch, selection, *_lines_of(selection, read_lines(call.db, review)))
    return download_ids(call, selection, list(compress(selection.ids, is_unread)), options)


def _lines_of(selection: Selection, ledger: Lines) -> tuple[Lines, NDArray[np.int64]]:
    """Returns the lines about its documents, and the ledger's length before each."""
    is_own = is_among(ledger.ids, pa.array(selection.ids, pa.string()))
    return ledger.keep(is_own), np.flatnonzero(is_own)


def _is_unread(batch: Batch, selection: Selection, lines: Lines, positions: NDArray[np.int64]) -> Mask:
    parameters = selection.provenance["parameters"]
    if parameters.get("step") == "second_look":
        lines = lines.keep(positions >= parameters["ledger_position"])
    labels = lines.outcome().of(selection.ids)
    return ~labels.final if batch.needs_final else np.asarray(labels.codes == Code.UNCODED)


def describe(call: Call, batch: Batch, ledger: Lines) -> BatchResponse:
    selection = call.get(Selection, batch.id)
    parameters = selection.provenance["parameters"]
    lines, positions = _lines_of(selection, ledger)
    codes = lines.outcome().codes_of(selection.ids)
    if batch.released_position is not None:
        then = lines.keep(positions < batch.released_position).outcome()
        codes = codes[then.codes_of(selection.ids) != Code.UNCODED]
    counts = tally(codes).tolist()
    outstanding = int(_is_unread(batch, selection, lines, positions).sum())
    return BatchResponse(
        id=batch.id,
        review_id=batch.review_id,
        goal=parameters["goal"],
        step=parameters.get("step"),
        basis=parameters["basis"],
        ledger_position=parameters["ledger_position"],
        stale=is_stale(call, selection),
        size=selection.size,
        positive=counts[Code.POSITIVE],
        negative=counts[Code.NEGATIVE],
        neutral=counts[Code.NEUTRAL],
        outstanding=0 if batch.released_at else outstanding,
        needs_final=batch.needs_final,
        released_at=batch.released_at,
        ids_url=f"{selection.url}/ids",
        unread_url=f"/v1/reviews/{batch.review_id}/batches/{batch.id}/unread",
        created_at=batch.created_at,
    )
