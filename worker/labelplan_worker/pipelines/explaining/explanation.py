"""Measures a selection on the uniform draw from which its candidates came."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.selections.schemas import (
    CoveragePoint,
    DocumentPoint,
    Explanation,
    Map,
    Pick,
    PickPoint,
)
from labelplan_worker.ml.features import Progress, Rows
from labelplan_worker.ml.linalg import directions
from labelplan_worker.pipelines.explaining.layout import lay_out
from labelplan_worker.pipelines.explaining.nearest import NOBODY, Nearest
from labelplan_worker.pipelines.selection import Pool

MAX_MEASURED = 20_000
MAP_PICKS, MAP_DOCUMENTS = 1000, 2000
_LABELED = NOBODY - 1


@dataclass(frozen=True)
class _Draw:
    rows: Rows
    texts: Rows
    """Each row's place among the vectors."""
    readable: NDArray[np.bool_]
    population: int

    def curve(
        self, nearest: Nearest, picks: Rows, rows: Rows, sizes: Rows, start: int = 0
    ) -> Iterator[float]:
        """Coverage by the first picks, at each size. They count exactly; the draw stands for the others."""
        for done, size in pairwise([start, *sizes.tolist()]):
            nearest.add(picks[done:size], np.arange(done, size))
            similarity = nearest.similarity[self.texts] * self.readable
            left = similarity[np.isin(self.rows, rows[:size], invert=True)]
            mean = float((left if len(left) else similarity).mean())
            yield (size + (self.population - size) * mean) / self.population


def explain(snapshot: Snapshot, rows: Rows, pool: Pool, progress: Progress) -> tuple[Explanation, Map]:
    """`rows` are the picks. Those after the selector's own are copies or empty."""
    size, drawn = len(rows), pool.indices[:MAX_MEASURED]
    indices, texts = np.unique(np.concatenate([drawn, pool.picked, pool.task.labeled]), return_inverse=True)
    vectors = directions(pool.represented.features.vectors[indices] * (indices >= 0)[:, None])
    texts, picks, labeled = np.split(texts, np.cumsum([len(drawn), len(pool.picked)]))
    draw = _Draw(pool.drawn[:MAX_MEASURED], texts, drawn >= 0, pool.open_count)

    nearest = Nearest(vectors, progress)
    nearest.add(labeled, np.full(len(labeled), _LABELED))
    coverage, needs = _beside_random(draw, nearest, picks, rows)

    others = np.isin(draw.rows, rows, invert=True)
    owners = np.where(draw.readable, nearest.owner[texts], NOBODY)
    counts = np.bincount(owners[others] - _LABELED, minlength=size - _LABELED)
    by_labeled, unmatched, *others_of = _apportion(counts, draw.population - size).tolist()
    ids = snapshot.ids_at(rows)
    explanation = Explanation(
        statement=_statement(size, size + sum(others_of), draw, needs),
        measured_on=len(drawn),
        estimated=len(drawn) < draw.population,
        covered_by_labeled=by_labeled,
        unmatched=unmatched,
        random_needs=needs,
        coverage=coverage,
        picks=[Pick(id=id_, stands_for=1 + count) for id_, count in zip(ids, others_of, strict=True)],
    )

    picks = picks[:MAP_PICKS]
    shown = np.flatnonzero(others & np.asarray(vectors.any(1))[texts])[:MAP_DOCUMENTS]
    points = lay_out(vectors[np.concatenate([picks, texts[shown]])]).astype(float).round(4).tolist()
    documents = zip(snapshot.ids_at(draw.rows[shown]), owners[shown], points[len(picks) :], strict=True)
    return explanation, Map(
        picks=[
            PickPoint(id=pick.id, stands_for=pick.stands_for, x=x, y=y)
            for pick, (x, y) in zip(explanation.picks, points[: len(picks)], strict=False)
        ],
        documents=[
            DocumentPoint(id=id_, pick=ids[owner] if owner >= 0 else None, x=x, y=y)
            for id_, owner, (x, y) in documents
        ],
    )


def _beside_random(
    draw: _Draw, nearest: Nearest, picks: Rows, rows: Rows
) -> tuple[list[CoveragePoint], int | None]:
    """Coverage by budget, and the random picks that match the last. Leaves all picks in `nearest`."""
    random, last = nearest.copy(), min(len(picks), len(draw.rows))
    sizes = _steps(1, last, 30)
    ours = [*draw.curve(nearest, picks, rows, sizes)]
    nearest.add(picks[last:], np.arange(last, len(picks)))
    theirs = [*draw.curve(random, draw.texts, draw.rows, sizes)]
    more = _steps(last, min(10 * last, len(draw.rows)), 50)[1:]
    further = draw.curve(random, draw.texts, draw.rows, more, last)
    tried = zip([*sizes, *more], chain(theirs, further), strict=True)
    return [
        CoveragePoint(size=size, selected=round(selected, 4), random=round(by_chance, 4))
        for size, selected, by_chance in zip(sizes, ours, theirs, strict=True)
    ], next((int(size) for size, reached in tried if reached >= ours[-1] - 1e-6), None)


def _steps(first: int, last: int, count: int) -> Rows:
    return np.unique(np.geomspace(first, last, count).round().astype(np.int64))


def _apportion(counts: Rows, total: int) -> Rows:
    """Whole numbers in proportion to `counts` that add up to `total`, by largest remainder."""
    shares, remainders = np.divmod(counts * total, max(counts.sum(), 1))
    shares[np.argsort(-remainders, kind="stable")[: total - shares.sum()]] += 1
    return shares


def _statement(size: int, covered: int, draw: _Draw, needs: int | None) -> str:
    about = "about " if len(draw.rows) < draw.population != covered else ""
    picks = "The pick stands" if size == 1 else f"The {size:,} picks stand"
    statement = f"{picks} for {about}{covered:,} of {draw.population:,} documents."
    if needs:
        statement += f" A random draw needs about {needs:,} to resemble the documents as closely."
    return statement
