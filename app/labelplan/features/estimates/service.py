from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from labelplan import stats
from labelplan.certification.scopes import DisclosedScope
from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.features.corpora.lookup import sample_for
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.estimates import bounds, statements
from labelplan.features.estimates.schemas import EstimateQuery, EstimateResponse, Prevalence, StratumEstimate
from labelplan.features.labels import ledger
from labelplan.features.labels.amendments import sample_labels
from labelplan.features.labels.codes import Code, Codes
from labelplan.features.reviews.scopes import disclosed_scope, rows_in_scope
from labelplan.features.samples import parts
from labelplan.features.samples.parts import SamplePart
from labelplan.tables.base import Json
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Sample


def estimate(call: Call, review: Review, query: EstimateQuery) -> EstimateResponse:
    sample = sample_for(call, review, query.sample_id)
    part, scope = _in_scope(call, review, sample)
    position = ledger.position_at(call.db, review, query.ledger_position)
    codes = sample_labels(call.db, review, sample, position).codes_of(part.ids)
    is_past = position < review.ledger_position
    relabeled = is_past and (codes != sample_labels(call.db, review, sample).codes_of(part.ids)).any()

    tallies = _tallies(part, codes)
    hits, open_counts = tallies[:, Code.POSITIVE], tallies[:, Code.UNCODED] + tallies[:, Code.NEUTRAL]
    counts = [
        stats.Count(each["population"], each["size"], found)
        for each, found in zip(part.strata, hits.tolist(), strict=True)
    ]
    limits = bounds.overall(counts, open_counts.tolist(), query.confidence, query.sides)
    whole = _prevalence(tallies.sum(axis=0), limits)
    own = bounds.by_stratum(counts, open_counts.tolist(), query.confidence, query.sides, query.simultaneous)
    strata = [
        StratumEstimate(**each, **dict(rate), **_relative(rate, whole))
        for each, rate in zip(part.strata, map(_prevalence, tallies, own), strict=True)
    ]
    corpus = call.get(Corpus, review.corpus_id)
    rich = [each for each in strata if (each.lift or 0) > 1 + 1e-9]
    return EstimateResponse(
        **dict(whole),
        method=limits.method,
        guarantee="conservative" if open_counts.any() else limits.guarantee,
        sides=query.sides,
        confidence=query.confidence,
        statement=statements.statement(whole, part.population, query, scope),
        review_id=review.id,
        sample_id=sample.id,
        ledger_position=position,
        population=part.population,
        size=len(part.ids),
        complete=not whole.unlabeled,
        stale=bool(relabeled) or sample.corpus_version < corpus.version,
        strata=strata,
        scope=scope,
        simultaneous=query.simultaneous,
        richest=[each.name for each in sorted(rich, key=lambda each: (-each.low, -(each.lift or 0)))],
        cautions=[
            *statements.cautions(call.db, corpus, review, sample, query.confidence),
            *statements.scope_cautions(call.db, review, sample, part.population, scope),
        ],
    )


def _in_scope(call: Call, review: Review, sample: Sample) -> tuple[SamplePart, DisclosedScope | None]:
    if not review.scope_count:
        return parts.whole(sample), None
    snapshot = snapshot_of(call, call.get(Corpus, review.corpus_id))
    rows = rows_in_scope(call.db, review, snapshot)
    part = parts.part_among(call.blobs, sample, snapshot.ids.take(rows))
    if not part.ids:
        raise InvalidInput(
            "sample_id: none of its documents is in the review's scope. Draw one from the scope."
        )
    return part, disclosed_scope(call.db, review, snapshot, rows)


def _tallies(sample: SamplePart, codes: Codes) -> NDArray[np.int64]:
    """Strata × codes."""
    cells = sample.places * len(Code) + codes
    return np.bincount(cells, minlength=len(sample.strata) * len(Code)).reshape(-1, len(Code))


def _prevalence(tally: NDArray[np.int64], limits: stats.Interval) -> Prevalence:
    counts = {code.word or "unlabeled": int(tally[code]) for code in Code}
    # The documents that get labelled first are seldom a fair share of the sample.
    withheld = {"estimate": None, "count_estimate": None} if tally[Code.UNCODED] or not tally.any() else {}
    return Prevalence.model_validate(counts | asdict(limits) | withheld)


def _relative(part: Prevalence, whole: Prevalence) -> Json:
    if part.estimate is None or not whole.estimate or not whole.count_estimate:
        return {"lift": None, "share_of_relevant": None}
    return {
        "lift": part.estimate / whole.estimate,
        "share_of_relevant": (part.count_estimate or 0) / whole.count_estimate,
    }
