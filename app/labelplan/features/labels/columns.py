"""Which column of an overlay holds the codes. An export may answer several questions in the same words."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.features.labels.codes import UNKNOWN, Code, codes_of_values
from labelplan.loadfiles import headers
from labelplan.tables.base import Json

_USUAL_HEADERS = {
    *("value", "label", "code", "coding", "tag", "designation", "decision", "reviewdecision", "codingvalue"),
    *("responsive", "isresponsive", "responsiveness", "responsivedesignation"),
    *("relevant", "isrelevant", "relevance", "included", "labelincluded", "asreviewlabel"),
}
_CODING_WORDS = re.compile("label|coding|code|decision|call|final|qc|respons|relevan")
_YES_OR_NO = {"positive": ["yes", "y", "true", "1"], "negative": ["no", "n", "false", "0"], "neutral": []}
_EMPTY_STEMS = {"", "revie", "docum", "email"}
_CELLS_TRIED = 1000


def holds_codes(coding: Json, cells: pa.Array) -> bool:
    """Nine in ten of the first filled cells must be coding values."""
    codes = codes_of_values(coding, cells.filter(pc.not_equal(cells, ""))[:_CELLS_TRIED])
    return bool((codes > Code.UNCODED).sum() > 9 * (codes == UNKNOWN).sum())


@dataclass(frozen=True)
class Question:
    """This is a review's name and coding values."""

    name: str
    coding: Json
    of_sample: bool
    """A search's results may all be relevant, but a random sample that says so is likelier a tagged list."""

    def could_hold(self, name: str, cells: pa.Array) -> bool:
        return headers.key(name) in _USUAL_HEADERS or self._resembles(name) or holds_codes(self.coding, cells)

    def choose(self, columns: dict[str, pa.Array]) -> list[str]:
        """Returns one column if it is plainly the coding and no rival disagrees; else none, or the rivals."""
        tags = [name for name, cells in columns.items() if _is_tag(cells)]
        plain = [name for name, cells in columns.items() if self._is_plain(name, cells, name in tags)]
        if not plain:
            return []
        rivals = [name for name in columns if name not in tags or self._resembles(name) or name in plain]
        if any(self._is_named(name) and name not in tags for name in plain):
            # Beside the review's own column, a `Privileged` of yes and no answers another question.
            rivals = [name for name in rivals if name in plain or _CODING_WORDS.search(headers.key(name))]
        codes = [codes_of_values(self.coding, columns[name]) for name in rivals]
        return plain[:1] if all(np.array_equal(codes[0], other) for other in codes) else rivals

    def _is_plain(self, name: str, cells: pa.Array, is_tag: bool) -> bool:
        key = headers.key(name)
        if is_tag:
            return not self.of_sample and key in _USUAL_HEADERS - {"tag"}
        if key in _USUAL_HEADERS or self._is_named(name) or (self._resembles(name) and name.isalpha()):
            return True
        return holds_codes(self.coding, cells) and not holds_codes(_YES_OR_NO, cells)

    def _is_named(self, name: str) -> bool:
        return headers.key(name) == headers.key(self.name)

    def _resembles(self, name: str) -> bool:
        """`Privileged` resembles a review called `Privilege log`."""
        stems = {headers.key(word)[:5] for word in self.name.split()} - _EMPTY_STEMS
        return self._is_named(name) or headers.key(name)[:5] in stems


def _is_tag(cells: pa.Array) -> bool:
    """Our downloads mark their documents with a column that says yes on every row."""
    return len(cells) > 1 and bool((codes_of_values(_YES_OR_NO, cells) == Code.POSITIVE).all())
