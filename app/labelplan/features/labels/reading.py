"""Labels from a JSON body or a coding overlay."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from labelplan.features.labels.codes import UNKNOWN, WORDS, Code, Labels, codes_of_values
from labelplan.features.labels.pairs import Known, Pairs, read_pairs
from labelplan.features.labels.schemas import LabelsRequest, OverlayOptions
from labelplan.loadfiles import headers
from labelplan.loadfiles.limits import Limits
from labelplan.loadfiles.tables import open_table
from labelplan.tables.base import Json
from labelplan.tables.reviews import Review

__all__ = ["Known", "Received", "read_json", "read_overlay"]

_OWN_HEADERS = {"value", "label"}
_USUAL_HEADERS = {
    *("code", "coding", "tag", "designation", "decision", "reviewdecision", "codingvalue"),
    *("responsive", "responsiveness", "responsivedesignation", "relevant", "relevance"),
}
_YES_OR_NO = {"positive": ["yes", "y", "true", "1"], "negative": ["no", "n", "false", "0"], "neutral": []}
_EMPTY_STEMS = {"", "revie", "docum", "email"}


@dataclass(frozen=True)
class Received:
    labels: Labels
    """They are in the order given, and UNCODED only under `blank_clears`."""
    blank: int
    repeated: int
    file: Json | None = None


def read_json(request: LabelsRequest, review: Review, known: Known) -> Received:
    ids = pa.array([label.id for label in request.labels], pa.string())
    values = pa.array([label.value for label in request.labels], pa.string())
    return _decode(Pairs("label", ids, values, "id", "value"), review, known, request.blank_clears)


def read_overlay(
    path: Path,
    filename: str,
    options: OverlayOptions,
    limits: Limits,
    review: Review,
    known: Known,
    progress: Callable[[int, int], None],
) -> Received:
    with open_table(path, filename, options, limits, [options.id_column]) as table:
        recognise = partial(_coding_columns, review)
        pairs = read_pairs(
            table, "label", options.id_column, "value_column", options.value_column, recognise, progress
        )
    return replace(_decode(pairs, review, known, options.blank_clears), file={"name": filename} | pairs.file)


def _decode(pairs: Pairs, review: Review, known: Known, blank_clears: bool) -> Received:
    codes = codes_of_values(review.coding, pairs.values)
    values = [value for word in WORDS for value in (word, *review.coding[word])]
    fix = f"The review's coding values are {headers.listing(values)}."
    is_counted = pairs.check(known, codes, codes > Code.UNCODED, codes == UNKNOWN, "is unknown", fix)
    distinct = Labels(pairs.ids, codes).keep(is_counted)
    labels = distinct if blank_clears else distinct.keep(distinct.codes != Code.UNCODED)
    return Received(labels, blank=len(distinct) - len(labels), repeated=len(codes) - len(distinct))


def _coding_columns(review: Review, columns: dict[str, pa.Array]) -> list[str]:
    """An export may answer several questions in the same words, so a usual name wins only without a rival."""
    names = list(columns)
    if own := headers.named(names, {headers.key(review.name)}) or headers.named(names, _OWN_HEADERS):
        return own
    coded = [name for name, cells in columns.items() if _holds(review.coding, cells)]
    usual = headers.named(names, _USUAL_HEADERS)
    if not usual and all(_holds(_YES_OR_NO, columns[name]) for name in coded):
        return []
    # `Privileged` is a rival in a review called `Privilege log`.
    stems = {headers.key(word)[:5] for word in review.name.split()} - _EMPTY_STEMS
    return [name for name in names if name in usual or name in coded or headers.key(name)[:5] in stems]


def _holds(coding: Json, cells: pa.Array) -> bool:
    codes = codes_of_values(coding, cells[:1000])
    return bool((codes > Code.UNCODED).sum() > 9 * (codes == UNKNOWN).sum())
