"""Which column of a file holds the scores, and whether higher is plainly better in it."""

import re

import numpy as np
import pyarrow as pa

from labelplan.features.labels.columns import holds_codes
from labelplan.features.labels.schemas import USUAL_CODING
from labelplan.features.scores.lookup import Scores
from labelplan.features.scores.numbers import read_numbers
from labelplan.loadfiles import headers

_SCORE = re.compile("score|rank|prediction|prob(a|$)|likelihood")
_CLASS = re.compile("(label|class|pred|predicted|prediction)$")
_POSITION = re.compile("rank|position|order|place")
_REVERSED = re.compile(r"(non|not|ir)(respons|relevan)|neg(ative|$)|distance|(prob|proba|class|^p)0$")
_CELLS_TRIED = 1000


def could_hold(name: str, cells: pa.Array) -> bool:
    """Besides the scores, this keeps the columns that would cast doubt on them."""
    key = headers.key(name)
    first = cells[:_CELLS_TRIED]
    return bool(_SCORE.search(key) or _CLASS.search(key)) or _is_coding(first) or _are_fractions(first)


def choose(columns: dict[str, pa.Array]) -> list[str]:
    """Returns the one column that is plainly the scores; else none, or the rivals."""
    chosen = [name for name in columns if _SCORE.search(headers.key(name))]
    if len(chosen) != 1:
        return chosen
    values = _given(read_numbers(columns[chosen[0]])[0])
    others = {name: cells for name, cells in columns.items() if name not in chosen}
    if np.isin(values, (-1, 0, 1)).all():
        return chosen + [name for name, cells in others.items() if _are_fractions(cells)]
    # Beside a predicted class, a score may be the confidence in that class, which is never under a half.
    like_confidence = values.min() >= (0.5 if values.max() <= 1 else 50) and values.max() <= 100
    classes = [name for name in others if _CLASS.search(headers.key(name))]
    coded = [name for name, cells in others.items() if like_confidence and _is_coding(cells)]
    return chosen + (classes or coded)


def may_be_reversed(name: str) -> bool:
    """Whether it is named like the chance of not being relevant."""
    return bool(_REVERSED.search(headers.key(name)))


def are_positions(name: str, scores: Scores) -> bool:
    """Taken for scores, positions in a ranking would put the worst first. They may have gaps and ties."""
    given = np.sort(_given(scores))
    distinct = len(np.unique(given))
    # Two that tie for second place are both 2, or both 2.5.
    if distinct <= 2 or given[0] < 0 or (given % 0.5).any():
        return False
    key = headers.key(name)
    if _POSITION.search(key) or np.array_equal(given, np.searchsorted(given, given) + given[0].clip(max=1)):
        return True
    counts_up = given[0] <= 1 and given[-1] <= 1.25 * len(given)
    return distinct >= 0.9 * len(given) and bool(counts_up or not _SCORE.search(key))


def _given(values: Scores) -> Scores:
    return values[np.isfinite(values)]


def _is_coding(cells: pa.Array) -> bool:
    return holds_codes(USUAL_CODING.model_dump(), cells)


def _are_fractions(cells: pa.Array) -> bool:
    values = _given(read_numbers(cells)[0])
    return bool((values % 1).any() and np.abs(values).max() <= 100)
