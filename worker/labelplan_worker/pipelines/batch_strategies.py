"""The ways to fill a batch from the documents that are open to it. None depends on the order of the rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelplan.features.corpora.snapshot import Snapshot
from labelplan.kit.hashing import hashed_order
from labelplan.loadfiles.rows import as_mask
from labelplan_worker.ml.features import Rows
from labelplan_worker.ml.ranking.store import Store
from labelplan_worker.ml.ranking.uncertainty import diverse_batch, pool_size
from labelplan_worker.pipelines.selection import Recipe, pick
from labelplan_worker.runtime.attempt import Attempt

Values = NDArray[np.floating]
"""One for each row of the snapshot; NaN where a document has none."""

_MOST_BY_COVERAGE = 2000


@dataclass(frozen=True)
class Strategies:
    """Each public method gives exactly `size` of the `open` rows."""

    job: Attempt
    snapshot: Snapshot
    taken: Rows
    open: Rows
    size: int
    seed: int

    def relevance_sampling(self, values: Values) -> Rows:
        """Takes the highest values (Cormack and Grossman, 2014)."""
        return self._top(values, self.open, self.size)

    def uncertainty_sampling(self, store: Store, uncertainty: Values, random_share: float = 0) -> Rows:
        """Takes uncertain documents unlike each other (Lewis and Gale, 1994), then some at random."""
        keys = store.keys
        size = self.size - int(self.size * random_share)
        fresh = _without_copies(keys, self.open[~np.isnan(uncertainty[self.open])], self.taken)
        pool = self._distinct_top(keys, uncertainty, fresh, pool_size(size))
        picks = diverse_batch(
            store, pool, uncertainty[pool], min(size, len(pool)), self.job.stage("selecting")
        )
        if len(picks) < self.size:
            # Multiplying by a random odd number shuffles the keys (Dietzfelbinger and others, 1997).
            odd = 2 * np.random.default_rng(self.seed).integers(2**63, dtype=np.uint64) + 1
            lots = (keys * odd).astype(np.float64)
            fresh = _without_copies(keys, np.setdiff1d(fresh, picks, assume_unique=True), picks)
            picks = np.append(picks, self._distinct_top(keys, lots, fresh, self.size - len(picks)))
        if len(picks) < self.size:
            rest = np.setdiff1d(self.open, picks, assume_unique=True)
            picks = np.append(picks, self._top(uncertainty, rest, self.size - len(picks)))
        return picks

    def query_matches(self, store: Store, likeness: Values) -> Rows:
        """Takes a query's best matches, unlike each other since one positive is enough; then coverage."""
        matches = self.open[likeness[self.open] > 0]
        if len(matches) < self.size:
            return self.coverage("lsa", self._top(likeness, matches, len(matches)))
        return self.uncertainty_sampling(
            store, np.where(likeness > 0, 2 * likeness / likeness[matches].max(), np.nan)
        )

    def coverage(self, representation: str, first: Rows | None = None) -> Rows:
        """Takes `first`, then what complements it and all that is taken. A huge batch ends at random."""
        picks = self.open[:0] if first is None else first
        for method, most in (("coverage", _MOST_BY_COVERAGE), ("random", self.size)):
            if size := min(most, self.size - len(picks)):
                recipe = Recipe(size, self.seed, method, representation)
                more = pick(self.job, self.snapshot, self.open, np.append(self.taken, picks), recipe)
                picks = np.append(picks, more.rows)
        return picks

    def _top(self, values: Values, rows: Rows, count: int) -> Rows:
        """Ties go by hashed ID, and NaN comes last."""
        count = min(count, len(rows))
        lows = np.nan_to_num(-values[rows], nan=np.inf)
        near = np.flatnonzero(lows <= np.partition(lows, count - 1)[count - 1])
        near = near[hashed_order(self.snapshot.ids_at(rows[near]), f"batch:{self.seed}")]
        return rows[near[np.argsort(lows[near], kind="stable")[:count]]]

    def _distinct_top(self, keys: NDArray[np.uint64], values: Values, rows: Rows, count: int) -> Rows:
        top, looked_at = rows[:0], 0
        while len(top) < count and looked_at < len(rows):
            looked_at = 4 * looked_at or 2 * count
            top = self._top(values, rows, looked_at)
            is_first = keys[top] == 0
            is_first[np.unique(keys[top], return_index=True)[1]] = True
            top = top[is_first][:count]
        return top


def _without_copies(keys: NDArray[np.uint64], rows: Rows, others: Rows) -> Rows:
    known = pa.array(keys[others][keys[others] != 0])
    fresh: Rows = rows[~as_mask(pc.is_in(pa.array(keys[rows]), value_set=known))]
    return fresh
