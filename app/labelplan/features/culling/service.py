"""Any random draw from the scope is also one from its culled part, so measuring it takes no further label."""

from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
from sqlalchemy import select

from labelplan import stats
from labelplan.certification import wording
from labelplan.certification.validation.history import latest
from labelplan.core.call import Call
from labelplan.errors import Conflict
from labelplan.features.corpora.lookup import sample_for
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.culling.schemas import CullingQuery, CullingResponse
from labelplan.features.estimates import bounds
from labelplan.features.labels.codes import WORDS, Code, Codes, Labels, is_among
from labelplan.features.labels.ledger import current_labels
from labelplan.features.proofs.record import ProofRecord, find_proof
from labelplan.features.reviews.scopes import culled_rows, rows_in_scope
from labelplan.features.samples.parts import part_among
from labelplan.features.validations.files import FrozenSets
from labelplan.features.validations.responses import read_history
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.validations import Validation

Strata = list[tuple[int, Codes]]
"""Each has its number of culled documents, and the codes of the drawn ones among them."""


class Loss(NamedTuple):
    source: Literal["sample", "validation", "proof"]
    source_id: str
    confidence: float
    estimate: float | None
    low: int
    high: int


def measure(call: Call, review: Review, query: CullingQuery) -> CullingResponse:
    snapshot = snapshot_of(call, call.get(Corpus, review.corpus_id))
    rows = culled_rows(call.db, review, snapshot, rows_in_scope(call.db, review, snapshot))
    ids = snapshot.ids.take(rows)
    labels = current_labels(call.db, review)
    if query.sample_id:
        sample = sample_for(call, review, query.sample_id)
        part = part_among(call.blobs, sample, ids)
        codes = labels.codes_of(part.ids)
        strata = [(each["population"], codes[part.places == place]) for place, each in enumerate(part.strata)]
        loss = Loss("sample", sample.id, query.confidence, *_limits(strata, len(rows), query.confidence))
    elif validation := _latest_validation(call, review):
        limits = _limits(_validated(call, validation, ids), len(rows), query.confidence)
        loss = Loss("validation", validation.id, query.confidence, *limits)
    elif find_proof(call.db, review):
        loss = _by_proof(call, review, snapshot, rows)
    else:
        raise Conflict(
            "Nothing has been drawn from the culled documents. Finish a validation, start a running proof, "
            "or name a labelled sample in `sample_id`."
        )
    produced = int((labels.codes_of(ids) == Code.POSITIVE).sum())
    return CullingResponse(
        review_id=review.id,
        source=loss.source,
        source_id=loss.source_id,
        confidence=loss.confidence,
        documents=len(rows),
        relevant_estimate=loss.estimate,
        relevant_low=loss.low,
        relevant_high=loss.high,
        produced=produced,
        statement=_statement(loss, len(rows), produced),
    )


def _latest_validation(call: Call, review: Review) -> Validation | None:
    """A sequential draw stops by what it finds, which would bias these limits."""
    draws = select(Validation).where(Validation.review_id == review.id).order_by(Validation.attempt.desc())
    for each in call.db.scalars(draws).all():
        if each.verdict and each.verdict["outcome"] != "abandoned" and each.protocol.design != "sequential":
            return each
    return None


def _validated(call: Call, validation: Validation, ids: pa.Array) -> Strata:
    frozen = FrozenSets(call.blobs, validation)
    values = latest(read_history(call.db, validation))
    codes = np.array([WORDS[each] for each in values.values()], np.int8)
    labels = Labels.build(pa.array(list(values), pa.string()), codes)
    drawn = frozen.ids()
    strata = []
    for stratum in validation.protocol.strata:
        members = pa.array(frozen.stratum(stratum.name), pa.string())
        members = members.filter(is_among(members, ids))
        strata.append((len(members), labels.codes_of(members.filter(is_among(members, drawn)))))
    return strata


def _limits(strata: Strata, documents: int, confidence: float) -> tuple[float | None, int, int]:
    """Culled documents that the draw did not cover may all be relevant."""
    if not documents:
        return 0, 0, 0
    uncovered = documents - sum(population for population, _ in strata)
    strata = [each for each in [*strata, (uncovered, np.empty(0, np.int8))] if each[0]]
    counts = [stats.Count(size, len(codes), int((codes == Code.POSITIVE).sum())) for size, codes in strata]
    undecided = [int(np.isin(codes, (Code.UNCODED, Code.NEUTRAL)).sum()) for _, codes in strata]
    limits = bounds.overall(counts, undecided, confidence, "two")
    is_complete = any(len(codes) for _, codes in strata) and all(codes.all() for _, codes in strata)
    assert limits.count_low is not None and limits.count_high is not None
    return limits.count_estimate if is_complete else None, limits.count_low, limits.count_high


def _by_proof(call: Call, review: Review, snapshot: Snapshot, rows: Rows) -> Loss:
    """With nothing produced, every relevant document is a miss."""
    record = ProofRecord(call.db, call.blobs, review, snapshot)
    bound = record.evidence.bound(np.zeros(len(snapshot), bool), rows)
    estimate = None
    if record.chances is not None:
        estimate = float(record.chances[rows].sum().clip(bound.missed, bound.most_missed))
    return Loss("proof", record.proof.id, record.terms.confidence, estimate, bound.missed, bound.most_missed)


def _statement(loss: Loss, documents: int, produced: int) -> str:
    if not documents:
        return "No document in scope is culled: the review has no `reading`, or that leaves nothing out."
    return (
        f"With {wording.given(loss.confidence)} confidence, {loss.low:,} to {loss.high:,} of the "
        f"{wording.documents(documents)} culled from the reading are relevant, taking the labels of the "
        f"{loss.source} as correct. The review codes {produced:,} of them relevant."
    )
