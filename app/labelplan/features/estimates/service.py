from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from labelplan import stats
from labelplan.core.call import Call
from labelplan.features.corpora.lookup import sample_for
from labelplan.features.estimates import bounds, statements
from labelplan.features.estimates.schemas import EstimateQuery, EstimateResponse, Prevalence, StratumEstimate
from labelplan.features.labels import ledger
from labelplan.features.labels.amendments import sample_codes
from labelplan.features.labels.codes import Code, Codes
from labelplan.tables.base import Json
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Sample


def estimate(call: Call, review: Review, query: EstimateQuery) -> EstimateResponse:
    sample = sample_for(call, review, query.sample_id)
    position = ledger.position_at(call.db, review, query.ledger_position)
    codes = sample_codes(call.db, review, sample, position)
    is_past = position < review.ledger_position
    relabeled = is_past and (codes != sample_codes(call.db, review, sample)).any()

    tallies = _tallies(sample, codes)
    hits, open_counts = tallies[:, Code.POSITIVE], tallies[:, Code.UNCODED] + tallies[:, Code.NEUTRAL]
    counts = [
        stats.Count(each["population"], each["size"], found)
        for each, found in zip(sample.strata, hits.tolist(), strict=True)
    ]
    limits = bounds.overall(counts, open_counts.tolist(), query.confidence, query.sides)
    whole = _prevalence(tallies.sum(axis=0), limits)
    own = bounds.by_stratum(counts, open_counts.tolist(), query.confidence, query.sides, query.simultaneous)
    strata = [
        StratumEstimate(**each, **dict(part), **_relative(part, whole))
        for each, part in zip(sample.strata, map(_prevalence, tallies, own), strict=True)
    ]
    corpus = call.get(Corpus, review.corpus_id)
    rich = [each for each in strata if (each.lift or 0) > 1 + 1e-9]
    return EstimateResponse(
        **dict(whole),
        method=limits.method,
        guarantee="conservative" if open_counts.any() else limits.guarantee,
        sides=query.sides,
        confidence=query.confidence,
        statement=statements.statement(whole, sample, query),
        review_id=review.id,
        sample_id=sample.id,
        ledger_position=position,
        population=sample.population_size,
        size=sample.size,
        complete=not whole.unlabeled,
        stale=bool(relabeled) or sample.corpus_version < corpus.version,
        strata=strata,
        simultaneous=query.simultaneous,
        richest=[each.name for each in sorted(rich, key=lambda each: (-each.low, -(each.lift or 0)))],
        cautions=statements.cautions(call.db, corpus, review, sample, query.confidence),
    )


def _tallies(sample: Sample, codes: Codes) -> NDArray[np.int64]:
    """Strata × codes."""
    cells = np.array(sample.stratum_of) * len(Code) + codes
    return np.bincount(cells, minlength=len(sample.strata) * len(Code)).reshape(-1, len(Code))


def _prevalence(tally: NDArray[np.int64], limits: stats.Interval) -> Prevalence:
    counts = {code.word or "unlabeled": int(tally[code]) for code in Code}
    # The documents that get labelled first are seldom a fair share of the sample.
    withheld = {"estimate": None, "count_estimate": None} if tally[Code.UNCODED] else {}
    return Prevalence.model_validate(counts | asdict(limits) | withheld)


def _relative(part: Prevalence, whole: Prevalence) -> Json:
    if not whole.estimate or not whole.count_estimate:
        return {"lift": None, "share_of_relevant": None}
    return {
        "lift": (part.estimate or 0) / whole.estimate,
        "share_of_relevant": (part.count_estimate or 0) / whole.count_estimate,
    }
