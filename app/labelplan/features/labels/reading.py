"""Labels from a JSON body or a coding overlay."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.features.labels.codes import (
    UNKNOWN,
    WORDS,
    Code,
    Labels,
    codes_of_values,
    is_among,
    spelling,
    tally,
)
from labelplan.features.labels.columns import Question
from labelplan.features.labels.pairs import Known, Pairs, read_columns
from labelplan.features.labels.schemas import LabelCounts, LabelOptions, LabelsRequest, OverlayOptions
from labelplan.loadfiles import headers
from labelplan.loadfiles.limits import Limits
from labelplan.loadfiles.rows import as_mask
from labelplan.loadfiles.tables import open_table
from labelplan.tables.base import Json
from labelplan.tables.reviews import Review

_LONGEST_NAME = 200


@dataclass(frozen=True)
class Received:
    labels: Labels
    """They are in the order given, and UNCODED only under `blank_clears`."""
    blank: int = 0
    repeated: int = 0
    removed: int = 0
    dry_run: bool = False
    file: Json | None = None
    values: frozenset[str] = frozenset()
    """These are the `spelling`s of the coding values that were read."""

    @property
    def read(self) -> LabelCounts:
        counts = tally(self.labels.codes).tolist()
        return LabelCounts(**{word: counts[code] for word, code in WORDS.items()})


def read_json(request: LabelsRequest, review: Review, known: Known) -> Received:
    ids = pa.array([label.id for label in request.labels], pa.string())
    values = pa.array([label.value for label in request.labels], pa.string())
    reviewers = pa.array([label.reviewer or "" for label in request.labels], pa.string())
    return _decode(Pairs("label", ids, values, "id", "value"), reviewers, request, review, known)


def read_overlay(
    path: Path,
    filename: str,
    options: OverlayOptions,
    limits: Limits,
    review: Review,
    known: Known,
    progress: Callable[[int, int], None],
) -> Received:
    question = Question(review.name, review.coding, known.is_sample)
    named = {"value_column": options.value_column, "reviewer_column": options.reviewer_column}
    with open_table(path, filename, options, limits, [options.id_column]) as table:
        columns = read_columns(table, options.id_column, named, question.could_hold, progress)
        pairs = columns.pairs("label", "value_column", question.choose)
    reviewers = pa.repeat("", len(pairs.ids))
    if column := columns.named.get("reviewer_column"):
        reviewers = columns.cells[column]
        for row in pairs.row_numbers[as_mask(pc.greater(pc.utf8_length(reviewers), _LONGEST_NAME))]:
            table.faults.add(row, f"A reviewer's name has at most {_LONGEST_NAME} characters.", column=column)
    return replace(_decode(pairs, reviewers, options, review, known), file={"name": filename} | pairs.file)


def _decode(
    pairs: Pairs, reviewers: pa.Array, options: LabelOptions, review: Review, known: Known
) -> Received:
    codes = codes_of_values(review.coding, pairs.values)
    values = [value for word in WORDS for value in (word, *review.coding[word])]
    fix = f"The review's coding values are {headers.listing(values)}."
    is_counted = pairs.check(known, codes, codes > Code.UNCODED, codes == UNKNOWN, "is unknown", fix)
    encoded = reviewers.dictionary_encode()
    names = [name.strip() or (options.reviewer or "").strip() for name in encoded.dictionary.to_pylist()]
    named = np.array(names, object)[encoded.indices.to_numpy()]
    distinct = Labels(pairs.ids, codes, np.full(len(codes), options.final), named).keep(is_counted)
    present = distinct.keep(is_among(distinct.ids, known.ids))
    labels = present if options.blank_clears else present.keep(present.codes != Code.UNCODED)
    used = frozenset(map(spelling, pairs.values.unique().to_pylist()))
    return Received(
        labels,
        blank=len(present) - len(labels),
        repeated=len(codes) - len(distinct),
        removed=len(distinct) - len(present),
        dry_run=options.dry_run,
        values=used,
    )
