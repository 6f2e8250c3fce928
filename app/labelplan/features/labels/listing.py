"""Reading a review's labels back: as they stand, line by line, and as IDs for a platform."""

import numpy as np
import pyarrow as pa
from fastapi import Response
from sqlalchemy import select

from labelplan.core.call import Call
from labelplan.features.corpora.downloads import download_ids
from labelplan.features.corpora.lookup import sample_for
from labelplan.features.corpora.removed import rows_unless_removed
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.labels import amendments, ledger
from labelplan.features.labels.codes import WORDS, Code, Labels, Word, is_among
from labelplan.features.labels.schemas import CurrentLabel, ExportQuery, IdsQuery, LedgerLine
from labelplan.http.downloads import attachment
from labelplan.http.paging import PageRequest, bad_cursor
from labelplan.kit.schemas import Page
from labelplan.loadfiles.overlays import write_overlay
from labelplan.tables.corpora import Corpus
from labelplan.tables.labels import LedgerEntry
from labelplan.tables.reviews import Review


def list_labels(
    call: Call,
    review: Review,
    paging: PageRequest,
    value: Word | None,
    final: bool | None,
    reviewer: str | None,
) -> Page[CurrentLabel]:
    """The cursor names the ledger's position, so that new labels neither drop nor repeat a row."""
    position, start = _cursor(call, review, paging)
    labels = _narrow(ledger.current_labels(call.db, review, position), value, final, reviewer)
    end = start + paging.limit
    items = [
        CurrentLabel.model_validate(
            {
                "id": labels.ids[index].as_py(),
                "value": Code(labels.codes[index]).word,
                "final": bool(labels.final[index]),
                "reviewer": labels.reviewers[index] or None,
                "text_changed": labels.reviewers[index] == amendments.NEW_TEXT,
            }
        )
        for index in range(len(labels))[start:end]
    ]
    return Page(items=items, next_cursor=f"{position}.{end}" if end < len(labels) else None)


def _narrow(labels: Labels, value: str | None, final: bool | None, reviewer: str | None) -> Labels:
    if value is not None:
        labels = labels.keep(labels.codes == WORDS.get(value, Code.UNCODED))
    if final is not None:
        labels = labels.keep(labels.final == final)
    if reviewer is not None:
        labels = labels.keep(labels.reviewers == reviewer)
    return labels


def list_lines(call: Call, review: Review, paging: PageRequest, document: str | None) -> Page[LedgerLine]:
    position, start = _cursor(call, review, paging)
    lines = ledger.read_lines(call.db, review, 0, position)
    indices = np.arange(len(lines.ids))
    if document is not None:
        indices = indices[is_among(lines.ids, pa.array([document]))]
        if not len(indices):
            rows_unless_removed(
                call.db, snapshot_of(call, call.get(Corpus, review.corpus_id)), [document], "id"
            )
    end = start + paging.limit
    # An entry that changed nothing shares its position with the one before, and sorts after it.
    entries = call.db.execute(
        select(
            LedgerEntry.position,
            LedgerEntry.id,
            LedgerEntry.key_id,
            LedgerEntry.created_at,
            LedgerEntry.summary,
        )
        .where(LedgerEntry.review_id == review.id)
        .order_by(LedgerEntry.position, LedgerEntry.id)
    ).all()
    owners = np.searchsorted([entry.position for entry in entries], indices[start:end], side="right")
    items = [
        LedgerLine(
            position=index + 1,
            id=lines.ids[index].as_py(),
            value=Code(lines.after[index]).word,
            previous=Code(lines.before[index]).word,
            final=bool(lines.final[index]),
            reviewer=lines.reviewers[index] or None,
            cause=entries[owner].summary.get("cause"),
            entry_id=entries[owner].id,
            key_id=entries[owner].key_id,
            created_at=entries[owner].created_at,
        )
        for index, owner in zip(indices[start:end].tolist(), owners.tolist(), strict=True)
    ]
    return Page(items=items, next_cursor=f"{position}.{end}" if end < len(indices) else None)


def _cursor(call: Call, review: Review, paging: PageRequest) -> tuple[int, int]:
    if paging.cursor is None:
        return review.ledger_position, 0
    try:
        position, start = map(int, paging.cursor.split("."))
        ledger.position_at(call.db, review, position)
    except ValueError:
        raise bad_cursor() from None
    if not 0 <= start <= position:
        raise bad_cursor()
    return position, start


def download_coded(call: Call, review: Review, among: pa.Array, query: IdsQuery) -> Response:
    if query.sample_id:
        drawn = pa.array(sample_for(call, review, query.sample_id).ids, pa.string())
        among = drawn.filter(is_among(drawn, among))
    labels = ledger.current_labels(call.db, review).of(among)
    labels = _narrow(labels, query.value, query.final, query.reviewer)
    return download_ids(call, review, labels.ids.to_pylist(), query)


def export_labels(call: Call, review: Review, query: ExportQuery) -> Response:
    labels = ledger.current_labels(call.db, review)
    words = [code.word for code in Code]
    columns = {
        "value": (words[code] for code in labels.codes.tolist()),
        "tier": ("final" if final else "first-pass" for final in labels.final.tolist()),
        "reviewer": labels.reviewers.tolist(),
    }
    ids = labels.ids.to_pylist()
    lines = write_overlay(ids, query.format, id_header=query.id_header, bom=query.bom, columns=columns)
    return attachment(lines, f"{review.id}.{query.format}")
