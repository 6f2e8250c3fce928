"""Ways to split a population. None depends on the order of its rows, or on the sample's seed."""

from collections import Counter
from dataclasses import dataclass, replace
from unicodedata import normalize

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from labelplan.errors import InvalidInput
from labelplan.features.corpora.dates import NO_DATE, read_days
from labelplan.features.corpora.fields import fold
from labelplan.features.corpora.lookup import review_in
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.samples.schemas import MAX_STRATA, ByField, ByScores
from labelplan.features.scores.lookup import Scores, current_scores, scores_by_row
from labelplan.tables.base import Json

BLANK, OTHER, UNDATED, UNSCORED = "(blank)", "(other)", "(undated)", "(unscored)"


@dataclass(frozen=True)
class Partition:
    strata: list[Json]
    """Each has a `name`, a `population` above zero, and whatever else describes it."""
    places: NDArray[np.int32]
    """For each document, its place in `strata`."""
    scores_id: str | None = None

    @classmethod
    def of(cls, strata: list[Json], places: NDArray[np.integer]) -> "Partition":
        """Counts the strata's documents, and drops those that have none."""
        counts = np.bincount(places, minlength=len(strata))
        filled = [each | {"population": n} for each, n in zip(strata, counts.tolist(), strict=True) if n]
        return cls(filled, (np.cumsum(counts > 0) - 1).astype(np.int32)[places])


def unstratified(size: int) -> Partition:
    return Partition.of([{"name": "all"}], np.zeros(size, np.int32))


def by_field(snapshot: Snapshot, rows: Rows, wanted: ByField) -> Partition:
    cells = _periods(snapshot, wanted).take(rows) if wanted.period else snapshot.field(wanted.field, rows)
    encoded = cells.fill_null("").dictionary_encode()
    cell_of = encoded.indices.to_numpy()
    spellings = [_listed(cell) for cell in encoded.dictionary.to_pylist()]
    keys = dict(zip(spellings, fold(pa.array(spellings)).to_pylist(), strict=True))
    uses: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for spelling, count in zip(spellings, np.bincount(cell_of).tolist(), strict=True):
        uses[spelling] += count
        sizes[keys[spelling]] += count
    kept = sorted(_commonest_first(sizes)[: wanted.top], key=lambda value: (value.startswith("("), value))
    if len(kept) > MAX_STRATA:
        raise InvalidInput(
            f"stratify_by: {wanted.field!r} has {len(kept):,} values; the limit is {MAX_STRATA:,} strata. "
            'Pool the rare ones with {"field": NAME, "top": 20}, or group dates with "period": "year".'
        )
    names = {keys[spelling]: spelling for spelling in reversed(_commonest_first(uses))}
    place_of = {value: place for place, value in enumerate(kept)}
    pooled = place_of.get(OTHER, len(kept))
    places = np.array([place_of.get(keys[spelling], pooled) for spelling in spellings])
    return Partition.of([*({"name": names[value]} for value in kept), {"name": OTHER}], places[cell_of])


def _listed(cell: str) -> str:
    """A document lies in one stratum only, so each set of values, such as `Doe; Roe`, is one of its own."""
    values = {normalize("NFKD", each).lower(): each for each in map(str.strip, cell.split(";")) if each}
    return "; ".join(values[key] for key in sorted(values)) or BLANK


def _commonest_first(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda value: (-counts[value], value))


def _periods(snapshot: Snapshot, wanted: ByField) -> pa.Array:
    """Of each document's earliest date."""
    days, rows = read_days(snapshot, wanted.field, wanted.order, "stratify_by")
    never = np.iinfo(np.int64).max
    months = np.full(len(snapshot), never)
    np.minimum.at(months, rows[days != NO_DATE], days[days != NO_DATE] // 100)
    distinct, places = np.unique(months, return_inverse=True)

    def name(year: int, month: int) -> str:
        within = {"year": "", "quarter": f"-Q{(month + 2) // 3}", "month": f"-{month:02d}"}
        return f"{year:04d}{within[str(wanted.period)]}"

    return pa.array([UNDATED if m == never else name(*divmod(m, 100)) for m in distinct.tolist()]).take(
        places
    )


def by_review_scores(db: Session, snapshot: Snapshot, rows: Rows, wanted: ByScores) -> Partition:
    scores = current_scores(db, review_in(db, snapshot.corpus_id, wanted.scores, "stratify_by.scores"))
    if scores is None:
        raise InvalidInput(
            "stratify_by.scores: the review has no scores yet. Ask for a batch, or upload some."
        )
    return replace(by_score(scores_by_row(db, scores, snapshot)[rows], wanted), scores_id=scores.id)


def by_score(scores: Scores, wanted: ByScores) -> Partition:
    """Band 1 holds the highest scores. NaN stands for no score."""
    scored = ~np.isnan(scores)
    ascending = np.sort(scores[scored])
    edges = np.unique(wanted.edges or _even_edges(ascending, wanted.bands))
    bands = np.split(ascending, np.searchsorted(ascending, edges))[::-1]
    strata: list[Json] = []
    number = 0
    for band in bands:
        number += len(band) > 0
        span = {"score_low": float(band[0]), "score_high": float(band[-1])} if len(band) else {}
        strata.append({"name": f"band {number}", **span})
    places = np.where(scored, len(edges) - np.searchsorted(edges, scores, side="right"), len(bands))
    return Partition.of([*strata, {"name": UNSCORED}], places)


def _even_edges(ascending: Scores, bands: int) -> Scores:
    """A cut that falls among equal scores moves to the nearer end of them."""
    cuts = np.arange(1, bands) * len(ascending) // bands if len(ascending) else np.empty(0, int)
    before, after = (ascending.searchsorted(ascending[cuts], side) for side in ("left", "right"))
    cuts = np.where(cuts - before <= after - cuts, before, after)
    return ascending[cuts[cuts < len(ascending)]]
